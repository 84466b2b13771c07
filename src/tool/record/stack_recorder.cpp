#include "record/stack_recorder.hpp"

#include <algorithm>

namespace joules::record {
namespace {

// With these, the table stays under about 60 MB however long the program runs.
constexpr std::size_t max_stack_nodes = 1'000'000;
constexpr std::size_t max_sites = 200'000;

constexpr std::size_t recent_prefix_count = 1 << 14;

// Each step is one to one, so two stacks meet only by a chance of one in 2^64.
std::uint64_t extend_hash(std::uint64_t hash, const symbols::Location* location) {
  hash = (hash ^ reinterpret_cast<std::uintptr_t>(location)) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32U;
}

}  // namespace

StackRecorder::StackRecorder(profile::CallTable& calls)
    : calls_(calls), recent_prefixes_(recent_prefix_count) {}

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
  profile::Site site{stack.is_complete ? profile::Trie::root
                                       : pseudo_frame(profile::Trie::root, "[truncated]")};
  if (stack.locations.empty()) return calls_.add_site({pseudo_frame(site.stack, "[unknown]")});

  // Like the locations, the hashes begin with the leaf: each covers its frame and all outer ones.
  hashes_.resize(stack.locations.size());
  std::uint64_t hash = 1 + site.stack;
  for (std::size_t frame = hashes_.size(); frame-- > 0;)
    hashes_[frame] = hash = extend_hash(hash, stack.locations[frame]);
  const auto prefix_at = [&](std::size_t frame) -> Prefix& {
    return recent_prefixes_[hashes_[frame] % recent_prefix_count];
  };
  std::size_t frame = 0;
  while (frame < hashes_.size() && prefix_at(frame).hash != hashes_[frame]) ++frame;
  if (frame < hashes_.size()) site = prefix_at(frame).site;
  while (frame-- > 0) {
    site = descend(site, *stack.locations[frame]);
    prefix_at(frame) = {hashes_[frame], site};
  }
  return calls_.add_site(site);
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
