#pragma once

#include <optional>

#include "os/output.hpp"
#include "process/child.hpp"
#include "profile/run.hpp"

namespace joules::process {

/// The file named by JOULES_WORK, in which a command may say how many units of work it did.
class WorkFile {
 public:
  /// Names the file in the command's environment. Without a temporary folder the command runs without it.
  explicit WorkFile(Launch& launch);
  /// Sets the run's work to the sum of the file's lines, unless --work gave it.
  void read_into(profile::Run& run) const;

 private:
  std::optional<os::TemporaryFile> file_;
};

}  // namespace joules::process
