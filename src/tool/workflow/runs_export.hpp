#pragma once

#include <set>

#include "store/runs_file.hpp"
#include "workflow/console.hpp"
#include "workflow/outage.hpp"

namespace joules::workflow {

/// The file of --export-runs. If it fails, the comparison goes on without it.
class RunsExport {
 public:
  /// `all` are contenders or series.
  RunsExport(const std::string& path, const auto& all, Exports& exports) : exports_(exports) {
    std::set<std::string> names;
    for (const auto& each : all) {
      for (const auto& parameter : each.parameters) names.insert(parameter.first);
    }
    if (!path.empty()) file_.emplace(path, std::vector(names.begin(), names.end()));
  }

  void add(const compare::Series& series, const store::RunPlace& place, const profile::Run& run) {
    const std::string failure = file_ ? failure_of([&] { file_->add(series, place, run); }) : "";
    if (failure.empty()) return;
    exports_.fail(failure);
    file_.reset();
  }

 private:
  Exports& exports_;
  std::optional<store::RunsFile> file_;
};

}  // namespace joules::workflow
