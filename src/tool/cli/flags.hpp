// Flags that several commands share, and the parsing of their values.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "workflow/commands.hpp"

namespace joules::cli {

/// Each throws Error, naming what was expected.
double parse_positive(const std::string& value);
std::uint64_t parse_whole(const std::string& value, std::uint64_t least, std::uint64_t most);
/// True for the first.
bool parse_either(const std::string& value, const std::string& first, const std::string& second);
/// Such as 2, 1.5s, 200ms or 5min.
double parse_seconds(const std::string& value);

Flag switch_flag(std::string names, std::string help, bool& target);
Flag text_flag(std::string names, std::string value_name, std::string help, std::string& target);
/// Checks at once that the file can be written, so that no long run is lost. "-" is standard output.
Flag output_flag(std::string names, std::string help, std::string& path);
Flag export_json_flag(std::string& path);
Flag filter_flag(std::vector<std::string>& filters);
/// `names` has --pid in it.
Flag pid_flag(std::string names, record::MeasureOptions& options);
/// Throws Error if the command is a further process id, as `--pid $(pidof NAME)` leaves one.
void check_driver(const record::MeasureOptions& options, const std::vector<std::string>& command);
/// --baseline, --work, --require-measured, --as-caller and --carbon-intensity.
void add_measure_flags(std::vector<Flag>& flags, record::MeasureOptions& options);

/// The list of --write, whose files have no bound.
store::FolderContents parse_folder_contents(const std::string& list);

}  // namespace joules::cli
