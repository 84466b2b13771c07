#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "profile/view.hpp"
#include "unwind/unwinder.hpp"

namespace joules::record {

/// Enters unwound stacks into a profile's table.
class StackRecorder {
 public:
  explicit StackRecorder(profile::CallTable& calls);

  /// The site of a stack. One that is not complete goes under [truncated].
  std::uint32_t record(const unwind::Stack& stack);
  /// The site of kernel time below another site.
  std::uint32_t kernel_below(std::uint32_t site);
  /// The site of the kernel's functions below that one. In a crowded table, only their leaf is kept.
  std::uint32_t record_below(std::uint32_t kernel_site, const unwind::Stack& stack);
  /// The site of time that has no stack, such as "[kernel]".
  std::uint32_t alone(const char* name);
  /// What CallTable::rename() takes. `calls` is the table, which may have moved since.
  std::map<std::uint32_t, profile::Function> renamings(const std::vector<symbols::LateName>& names,
                                                       profile::CallTable& calls);
  /// Whether the table filled up, so that later new stacks were cut to two frames.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct KnownLocation {
    std::vector<profile::PlacedFrame> frames;
    profile::SourceLine application_line;
    bool has_application = false;
  };
  /// The outer frames of a stack, by a hash of their addresses, and the site that they lead to.
  struct Prefix {
    std::uint64_t hash = 0;
    profile::Site site;
  };

  std::uint32_t number_of(const symbols::Function& function, profile::CallTable& calls);
  const KnownLocation& know(const symbols::Location& location);
  profile::Site descend(profile::Site caller, const symbols::Location& location);
  std::uint32_t record_shortened(const unwind::Stack& stack);
  profile::Site pseudo_frame(profile::Site caller, const char* name);
  void enter(profile::Site& site, const profile::PlacedFrame& frame, bool is_inlined);
  std::size_t distance_to_same_call(std::uint32_t stack);
  bool is_among_callers(profile::SourceLine line, std::uint32_t callers) const;
  bool is_crowded() const;

  profile::CallTable& calls_;
  std::unordered_map<const symbols::Location*, KnownLocation> locations_;
  std::unordered_map<const symbols::Function*, std::uint32_t> placeholders_;
  /// A stack shares most of its frames with a recent one, of its own thread or of another.
  std::vector<Prefix> recent_prefixes_;
  std::vector<std::uint64_t> hashes_;
  /// For each stack, see distance_to_same_call().
  std::vector<std::uint8_t> same_call_distances_;
  bool has_overflowed_ = false;
};

}  // namespace joules::record
