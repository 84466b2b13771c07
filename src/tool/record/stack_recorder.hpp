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
  explicit StackRecorder(profile::CallTable& calls) : calls_(calls) {}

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
  struct Step {
    const symbols::Location* location;
    profile::Site site;
  };

  const KnownLocation& know(const symbols::Location& location);
  profile::Site descend(profile::Site caller, const symbols::Location& location);
  std::uint32_t record_shortened(const unwind::Stack& stack);
  std::uint32_t pseudo_frame(std::uint32_t caller_stack, const char* name);

  profile::CallTable& calls_;
  std::unordered_map<const symbols::Location*, KnownLocation> locations_;
  /// The previous complete stack from its root, most of which the next one shares.
  std::vector<Step> previous_;
  bool has_overflowed_ = false;
};

}  // namespace joules::record
