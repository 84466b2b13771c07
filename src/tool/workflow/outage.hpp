#pragma once

#include <functional>
#include <string>

namespace joules::workflow {

/// Runs the step, and returns the message of its Error, or nothing if it worked.
std::string failure_of(const std::function<void()>& step);

/// For files that are written again every second, and so can outlast a disk that is full for a while.
class Outage {
 public:
  /// The first failure is printed at once, followed by `consequence`, unless that is empty.
  explicit Outage(std::string consequence) : consequence_(std::move(consequence)) {}

  /// Returns failure_of(write).
  std::string attempt(const std::function<void()>& write);

 private:
  std::string consequence_;
};

}  // namespace joules::workflow
