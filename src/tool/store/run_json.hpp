// A run as JSON and as CSV. Each reader throws Error, naming `file_name`, the cause and the fix.
#pragma once

#include <string>

#include "cluster/job.hpp"
#include "text/json_writer.hpp"

namespace joules::store {

/// The run's keys, into an open object. Its processes are left to write_parts(), since they can be many.
void write_run(text::JsonWriter& json, const profile::Run& run);
std::string run_json(const profile::Run& run);

/// One document with a run's keys: of kind `run` or `profile`, or a `measurement`, whose ledger is NaN.
profile::Run read_run(std::string_view json, const std::string& file_name);
/// The object that domain::write_rank() writes.
domain::Rank read_rank(std::string_view content, const std::string& file_name);
/// A rank's `regions` document as a run of one site and one domain; nothing unless a rank wrote it.
std::optional<cluster::RankRecording> read_region_table(const std::string& path);

/// Headings and their cells, each ready for text::csv_row().
struct CsvCells {
  std::vector<std::string> header;
  std::vector<std::string> row;

  void add(const std::string& heading, std::string cell);
};
void add_run_cells(CsvCells& cells, const profile::Run& run);
/// A header and one row.
std::string run_csv(const profile::Run& run);

}  // namespace joules::store
