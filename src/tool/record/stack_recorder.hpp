#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "profile/call_table.hpp"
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
  /// The site of time that has no stack, such as "[kernel]".
  std::uint32_t alone(const char* name);
  /// Whether the table filled up, so that later new stacks were cut to two frames.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct KnownLocation {
    std::vector<std::uint32_t> functions;
    profile::SourceLine line;
    profile::SourceLine application_line;
    bool has_application = false;
  };
  /// The outer frames of a stack, by a hash of their addresses, and the site that they lead to.
  struct Prefix {
    std::uint64_t hash = 0;
    profile::Site site;
  };

  const KnownLocation& know(const symbols::Location& location);
  profile::Site descend(profile::Site caller, const symbols::Location& location);
  std::uint32_t record_shortened(const unwind::Stack& stack);
  std::uint32_t pseudo_frame(std::uint32_t caller_stack, const char* name);

  profile::CallTable& calls_;
  std::unordered_map<const symbols::Location*, KnownLocation> locations_;
  /// A stack shares most of its frames with a recent one, of its own thread or of another.
  std::vector<Prefix> recent_prefixes_;
  std::vector<std::uint64_t> hashes_;
  bool has_overflowed_ = false;
};

}  // namespace joules::record
