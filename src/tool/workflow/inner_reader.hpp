#pragma once

#include <string>

#include "process/child.hpp"
#include "profile/run.hpp"

namespace joules::workflow {

/// The folder in which the processes of one launch save what their own meters measured.
class InnerReports {
 public:
  /// Names the folder in the command's environment. Throws Error.
  explicit InnerReports(process::Launch& launch);
  InnerReports(const InnerReports&) = delete;
  InnerReports& operator=(const InnerReports&) = delete;
  ~InnerReports();

  /// Replaces the run's measurement and ledger by the reports' sum. Throws Error if a good run saved none.
  void read_into(profile::Run& run) const;

 private:
  std::string folder_;
};

}  // namespace joules::workflow
