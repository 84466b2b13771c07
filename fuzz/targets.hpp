// A target hands bytes to a parser, and on to all that uses its result. It may refuse them with an Error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflow/saved_result.hpp"

namespace fuzz {

void counters(std::string_view input);
void power_file(std::string_view input);
void settings(std::string_view input);
void names(std::string_view input);
void run_table(std::string_view input);
/// One target for each tool, which differ in their corpus.
void tool_runs(std::string_view input);
void saved_json(std::string_view input);
void joularjx(std::string_view input);
void region_tables(std::string_view input);
void profile_bytes(std::string_view input);
void profile_fields(std::string_view input);
void perf_records(std::string_view input);
void agent_slots(std::string_view input);
void unwinder(std::string_view input);
void perf_map(std::string_view input);
void jitdump(std::string_view input);
void go_table(std::string_view input);

/// By the name of its folder in corpus/. Returns false if it refused the input. Ends the program on a fault.
bool run_target(std::string_view name, std::string_view input);

void check(bool holds, const char* law);
void check_json(const std::string& text);
/// Every view and export that `joules report` has.
void report_all(joules::workflow::SavedResult& result);

/// Several files in one input lie between lines of "%%". There are always `count`.
std::vector<std::string_view> parts_of(std::string_view input, std::size_t count);
/// This process's own, and emptied before each input.
const std::string& scratch_folder();
/// Makes its folders, and returns its path.
std::string write_scratch(const std::string& name, std::string_view content);

}  // namespace fuzz
