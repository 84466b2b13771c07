#include "record/stack_recorder.hpp"

#include <algorithm>

#include "text/cpp_name.hpp"

namespace joules::record {
namespace {

// With these, the table stays under about 90 MB however long the program runs.
constexpr std::size_t max_stack_nodes = 1'000'000;
constexpr std::size_t max_sites = 300'000;
// From here on it does without the lines of calls, and without the kernel's own stacks.
constexpr std::size_t crowded_nodes = 700'000;
constexpr std::size_t crowded_sites = 100'000;
constexpr std::size_t most_kernel_frames = 127;
constexpr std::size_t longest_recursion_cycle = 64;
constexpr std::size_t recent_prefix_count = 1 << 14;

// Each step is one to one, so two stacks meet only by a chance of one in 2^64.
std::uint64_t extend_hash(std::uint64_t hash, const symbols::Location* location) {
  hash = (hash ^ reinterpret_cast<std::uintptr_t>(location)) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32U;
}

profile::Function to_profile_function(const symbols::Function& function, profile::CallTable& calls) {
  return {function.name,
          calls.add_path(function.module),
          {calls.add_path(function.file), static_cast<std::uint32_t>(function.line)},
          function.is_application,
          function.is_local,
          function.is_implicit};
}

}  // namespace

StackRecorder::StackRecorder(profile::CallTable& calls)
    : calls_(calls), recent_prefixes_(recent_prefix_count) {}

std::uint32_t StackRecorder::number_of(const symbols::Function& function, profile::CallTable& calls) {
  if (!function.is_placeholder) return calls.add_function(to_profile_function(function, calls));
  const auto [known, is_new] = placeholders_.try_emplace(&function);
  if (is_new) known->second = calls.add_placeholder(to_profile_function(function, calls));
  return known->second;
}

std::map<std::uint32_t, profile::Function> StackRecorder::renamings(
    const std::vector<symbols::LateName>& names, profile::CallTable& calls) {
  std::map<std::uint32_t, profile::Function> functions;
  for (const auto& [unnamed, named] : names)
    functions[number_of(*unnamed, calls)] = to_profile_function(*named, calls);
  return functions;
}

const StackRecorder::KnownLocation& StackRecorder::know(const symbols::Location& location) {
  const auto [entry, is_new] = locations_.try_emplace(&location);
  KnownLocation& known = entry->second;
  if (!is_new) return known;
  for (const symbols::Frame& frame : location) {
    const std::uint32_t function = number_of(*frame.function, calls_);
    known.frames.push_back({function, {calls_.add_path(frame.file), static_cast<std::uint32_t>(frame.line)}});
    if (frame.function->is_application) known.application_line = known.frames.back().line;
    known.has_application |= frame.function->is_application;
  }
  return known;
}

bool StackRecorder::is_crowded() const {
  return calls_.sites().size() >= crowded_sites ||
         std::max(calls_.stacks().size(), calls_.call_lines().size()) >= crowded_nodes;
}

// How many frames further out the stack's caller last called the same function; 0 if it did not.
std::size_t StackRecorder::distance_to_same_call(std::uint32_t stack) {
  const profile::Trie& stacks = calls_.stacks();
  const auto call_of = [&](std::uint32_t node) {
    return std::pair(calls_.function_of(stacks.parent(node)), calls_.function_of(node));
  };
  while (same_call_distances_.size() <= stack) {
    const auto next = static_cast<std::uint32_t>(same_call_distances_.size());
    std::uint8_t& found = same_call_distances_.emplace_back();
    std::uint32_t outer = stacks.parent(next);
    for (std::uint8_t distance = 1;
         found == 0 && distance <= longest_recursion_cycle && stacks.parent(outer) != profile::Trie::root;
         ++distance) {
      if (call_of(std::exchange(outer, stacks.parent(outer))) == call_of(next)) found = distance;
    }
  }
  return same_call_distances_[stack];
}

bool StackRecorder::is_among_callers(profile::SourceLine line, std::uint32_t callers) const {
  for (std::size_t steps = 0; callers != profile::Trie::root && steps < 2 * longest_recursion_cycle;
       ++steps) {
    if (calls_.call_line_of(std::exchange(callers, calls_.call_lines().parent(callers))) == line) return true;
  }
  return false;
}

// A recursion with two calls of itself would have 2^depth ways down. A line's total needs it on the stack
// only once, so a call from a line that is there already takes the line of the same call further out.
void StackRecorder::enter(profile::Site& site, const profile::PlacedFrame& frame, bool is_inlined) {
  const bool has_caller = site.stack != profile::Trie::root;
  site.stack = calls_.add_frame(site.stack, frame.function, is_inlined);
  profile::SourceLine line = std::exchange(site.line, frame.line);
  if (!has_caller || is_crowded()) {
    site.callers = profile::Trie::root;
    return;
  }
  if (std::size_t distance = distance_to_same_call(site.stack);
      distance > 0 && is_among_callers(line, site.callers)) {
    std::uint32_t same_call = site.callers;
    while (--distance > 0) same_call = calls_.call_lines().parent(same_call);
    line = calls_.call_line_of(same_call);
  }
  site.callers = calls_.add_call_line(site.callers, line);
}

profile::Site StackRecorder::descend(profile::Site caller, const symbols::Location& location) {
  const KnownLocation& known = know(location);
  if (known.has_application) caller.application_line = known.application_line;
  for (std::size_t i = 0; i < known.frames.size(); ++i) enter(caller, known.frames[i], i > 0);
  return caller;
}

profile::Site StackRecorder::pseudo_frame(profile::Site caller, const char* name) {
  enter(caller, {calls_.add_function({.name = name})}, false);
  return caller;
}

std::uint32_t StackRecorder::record(const unwind::Stack& stack) {
  has_overflowed_ = calls_.stacks().size() >= max_stack_nodes || calls_.sites().size() >= max_sites;
  if (has_overflowed_) return record_shortened(stack);
  profile::Site site = stack.is_complete ? profile::Site{} : pseudo_frame({}, "[truncated]");
  if (stack.locations.empty()) return calls_.add_site(pseudo_frame(site, text::unknown_name));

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
  profile::Site site = pseudo_frame({}, "[too many stacks]");
  if (stack.locations.empty()) return calls_.add_site(site);
  const auto application =
      std::find_if(stack.locations.begin(), stack.locations.end(),
                   [&](const auto* location) { return know(*location).has_application; });
  if (application != stack.locations.begin() && application != stack.locations.end())
    site = descend(site, **application);
  return calls_.add_site(descend(site, *stack.locations.front()));
}

std::uint32_t StackRecorder::kernel_below(std::uint32_t site) {
  return calls_.add_site(pseudo_frame(calls_.sites()[site], text::kernel_name));
}

std::uint32_t StackRecorder::record_below(std::uint32_t kernel_site, const unwind::Stack& stack) {
  if (has_overflowed_) return kernel_site;
  profile::Site site = calls_.sites()[kernel_site];
  for (std::size_t frame =
           std::min<std::size_t>(stack.locations.size(), is_crowded() ? 1 : most_kernel_frames);
       frame-- > 0;)
    site = descend(site, *stack.locations[frame]);
  return calls_.add_site(site);
}

std::uint32_t StackRecorder::alone(const char* name) { return calls_.add_site(pseudo_frame({}, name)); }

}  // namespace joules::record
