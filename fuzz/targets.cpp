#include "targets.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

namespace fuzz {

bool run_target(std::string_view name, std::string_view input) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"counters", counters},
      {"power-file", power_file},
      {"settings", settings},
      {"names", names},
      {"run-table", run_table},
      {"energibridge", tool_runs},
      {"codecarbon", tool_runs},
      {"experiment-runner", tool_runs},
      {"perf-stat", tool_runs},
      {"google-benchmark", tool_runs},
      {"hyperfine", tool_runs},
      {"saved-json", saved_json},
      {"joularjx", joularjx},
      {"region-tables", region_tables},
      {"profile-bytes", profile_bytes},
      {"profile-fields", profile_fields},
      {"perf-records", perf_records},
      {"agent-slots", agent_slots},
      {"unwinder", unwinder},
      {"perf-map", perf_map},
      {"jitdump", jitdump},
      {"go-table", go_table}};
  check(targets.contains(name), "a target is named after a folder in fuzz/corpus");
  bool was_accepted = true;
  try {
    targets.at(name)(input);
  } catch (const joules::Error& refusal) {
    check(std::string_view(refusal.what()).size() < 10'000, "a refusal is short");
    was_accepted = false;
  }
  std::filesystem::remove_all(scratch_folder());
  return was_accepted;
}

void check(bool holds, const char* law) {
  if (holds) return;
  std::fprintf(stderr, "broken law: %s\n", law);
  std::abort();
}

std::vector<std::string_view> parts_of(std::string_view input, std::size_t count) {
  constexpr std::string_view separator = "%%\n";
  std::vector<std::string_view> parts;
  while (parts.size() < count) {
    parts.push_back(input.substr(0, input.find(separator)));
    input.remove_prefix(std::min(input.size(), parts.back().size() + separator.size()));
  }
  return parts;
}

const std::string& scratch_folder() {
  static const std::string folder = [] {
    std::string pattern = std::filesystem::temp_directory_path() / "joules-fuzz-XXXXXX";
    check(::mkdtemp(pattern.data()) != nullptr, "there is a temporary folder");
    static const std::string parent = pattern;
    std::atexit([] { std::filesystem::remove_all(parent); });
    return parent + "/input";
  }();
  return folder;
}

std::string write_scratch(const std::string& name, std::string_view content) {
  const std::filesystem::path path = scratch_folder() + "/" + name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

}  // namespace fuzz
