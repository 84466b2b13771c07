#pragma once

#include <optional>

#include "domain/warning.hpp"
#include "os/output.hpp"
#include "process/child.hpp"

namespace joules::process {

/// The file named by JOULES_WORK, in which a command may say how many units of work it did.
class WorkFile {
 public:
  /// Names the file in the command's environment. Without a temporary folder the command runs without it.
  explicit WorkFile(Launch& launch);
  /// The sum of the file's lines. NaN if it is empty, or with a warning if it is of no use.
  double read(domain::Warnings& warnings) const;

 private:
  std::optional<os::TemporaryFile> file_;
};

}  // namespace joules::process
