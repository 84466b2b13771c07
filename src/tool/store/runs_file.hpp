// The CSV of --export-runs. Its reader is import/run_table_reader, since spreadsheets save it again.
#pragma once

#include <optional>
#include <string>

#include "compare/series.hpp"
#include "os/output.hpp"

namespace joules::store {

inline constexpr std::string_view parameter_prefix = "parameter_";

/// Between the warnings in one cell.
inline constexpr std::string_view warning_separator = " | ";

/// Each number is counted from 1, and is 0 where it is not known.
struct RunPlace {
  /// The series' place among all.
  std::size_t cell = 0;
  std::size_t round = 0;
  /// The run's place among all, in time.
  std::size_t order = 0;
  /// The trial ended in a failed run, which will get no row.
  bool lacks_a_failed_run = false;
};

/// Each row is written at once and in one piece, so that it survives a kill.
class RunsFile {
 public:
  /// An earlier file stays until the first row comes.
  RunsFile(std::string path, std::vector<std::string> parameter_names)
      : path_(std::move(path)), parameter_names_(std::move(parameter_names)) {}

  /// Throws Error.
  void add(const compare::Series& series, const RunPlace& place, const profile::Run& run);

 private:
  std::string path_;
  std::vector<std::string> parameter_names_;
  std::optional<os::OutputFile> file_;
  std::vector<std::string> header_;
};

}  // namespace joules::store
