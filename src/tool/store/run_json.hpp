// A run as JSON, as CSV, and for the terminal.
#pragma once

#include <string>

#include "profile/run.hpp"
#include "text/json_writer.hpp"

namespace joules::format {

/// The run's keys, into an open object.
void write_run(text::JsonWriter& json, const profile::Run& run);
std::string run_json(const profile::Run& run);

/// A header and one row.
std::string run_csv(const profile::Run& run);

/// The command, the domains and the ledger, without the warnings.
std::string run_text(const profile::Run& run);
/// The same without the command.
std::string run_tables(const profile::Run& run);

}  // namespace joules::format
