#include "record/stack_recorder.hpp"

#include <algorithm>

namespace joules::record {
namespace {

// With these, the table stays under about 60 MB however long the program runs.
constexpr std::size_t max_stack_nodes = 1'000'000;
constexpr std::size_t max_sites = 200'000;

}  // namespace

const StackRecorder::KnownLocation& StackRecorder::know(const symbols::Location& location) {
  const auto [entry, is_new] = locations_.try_emplace(&location);
  KnownLocation& known = entry->second;
  if (!is_new) return known;
  const auto line_of = [&](std::string_view file, int line) {
    return profile::SourceLine{calls_.add_path(file), static_cast<std::uint32_t>(line)};
  };
  for (const symbols::Frame& frame : location) {
    const symbols::Function& function = *frame.function;
    known.functions.push_back(calls_.add_function({function.name, calls_.add_path(function.module),
                                                   line_of(function.file, function.line),
                                                   function.is_application, function.is_local}));
    known.line = line_of(frame.file, frame.line);
    if (function.is_application) known.application_line = known.line;
    known.has_application |= function.is_application;
  }
  return known;
}

profile::Site StackRecorder::descend(profile::Site caller, const symbols::Location& location) {
  const KnownLocation& known = know(location);
  profile::Site site{caller.stack, known.line,
                     known.has_application ? known.application_line : caller.application_line};
  for (std::size_t i = 0; i < known.functions.size(); ++i)
    site.stack = calls_.add_frame(site.stack, known.functions[i], i > 0);
  return site;
}

std::uint32_t StackRecorder::pseudo_frame(std::uint32_t caller_stack, const char* name) {
  return calls_.add_frame(caller_stack, calls_.add_function({.name = name}), false);
}

std::uint32_t StackRecorder::record(const unwind::Stack& stack) {
  has_overflowed_ = calls_.stacks().size() >= max_stack_nodes || calls_.sites().size() >= max_sites;
  if (has_overflowed_) return record_shortened(stack);
  if (!stack.is_complete) {
    profile::Site site{pseudo_frame(profile::Trie::root, "[truncated]")};
    if (stack.locations.empty()) site.stack = pseudo_frame(site.stack, "[unknown]");
    for (std::size_t depth = stack.locations.size(); depth > 0; --depth)
      site = descend(site, *stack.locations[depth - 1]);
    return calls_.add_site(site);
  }
  const auto is_same = [](const Step& step, const symbols::Location* location) {
    return step.location == location;
  };
  auto [shared_end, location] = std::mismatch(previous_.begin(), previous_.end(), stack.locations.rbegin(),
                                              stack.locations.rend(), is_same);
  previous_.erase(shared_end, previous_.end());
  for (; location != stack.locations.rend(); ++location) {
    previous_.push_back(
        {*location, descend(previous_.empty() ? profile::Site{} : previous_.back().site, **location)});
  }
  return calls_.add_site(previous_.back().site);
}

// The leaf and the innermost frame of the application, which keep both views' methods right.
std::uint32_t StackRecorder::record_shortened(const unwind::Stack& stack) {
  profile::Site site{pseudo_frame(profile::Trie::root, "[too many stacks]")};
  if (stack.locations.empty()) return calls_.add_site(site);
  const auto application =
      std::find_if(stack.locations.begin(), stack.locations.end(),
                   [&](const auto* location) { return know(*location).has_application; });
  if (application != stack.locations.begin() && application != stack.locations.end())
    site = descend(site, **application);
  return calls_.add_site(descend(site, *stack.locations.front()));
}

std::uint32_t StackRecorder::kernel_below(std::uint32_t site) {
  const profile::Site caller = calls_.sites()[site];
  return calls_.add_site({pseudo_frame(caller.stack, "[kernel]"), {}, caller.application_line});
}

std::uint32_t StackRecorder::alone(const char* name) {
  return calls_.add_site({pseudo_frame(profile::Trie::root, name)});
}

}  // namespace joules::record
