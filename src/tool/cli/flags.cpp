#include "cli/flags.hpp"

#include "os/output.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "workflow/console.hpp"

namespace joules::cli {

double parse_positive(const std::string& value) {
  const auto number = text::parse_typed_double(value);
  if (!number || *number <= 0)
    throw Error("expected a number above 0, such as 1000 or 2.5, but got " + text::quoted(value));
  return *number;
}

std::uint64_t parse_whole(const std::string& value, std::uint64_t least, std::uint64_t most) {
  const auto number = text::parse_unsigned(value);
  if (number && *number >= least && *number <= most) return *number;
  throw Error("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
              ", but got " + text::quoted(value));
}

bool parse_either(const std::string& value, const std::string& first, const std::string& second) {
  if (value == first || value == second) return value == first;
  throw Error("expected " + first + " or " + second + ", but got " + text::quoted(value));
}

double parse_seconds(const std::string& value) {
  constexpr std::pair<std::string_view, double> units[] = {{"ms", 1e-3}, {"s", 1},    {"min", 60},
                                                           {"m", 60},    {"h", 3600}, {"", 1}};
  for (const auto& [suffix, seconds] : units) {
    if (!value.ends_with(suffix)) continue;
    const auto number =
        text::parse_typed_double(std::string_view(value).substr(0, value.size() - suffix.size()));
    if (number && *number >= 0 && *number * seconds < 1e9) return *number * seconds;
  }
  throw Error("expected a time, such as 2, 1.5s, 200ms or 5min, but got " + text::quoted(value));
}

Flag switch_flag(std::string names, std::string help, bool& target) {
  return {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }};
}

Flag text_flag(std::string names, std::string value_name, std::string help, std::string& target) {
  return {std::move(names), std::move(value_name), std::move(help), [&target](const std::string& value) {
            if (value.empty()) throw Error("its value is empty");
            target = value;
          }};
}

Flag output_flag(std::string names, std::string help, std::string& path) {
  return {std::move(names), "FILE", std::move(help), [&path](const std::string& value) {
            path = value == "-" ? workflow::standard_output_path : value;
            os::check_replaceable(path);
          }};
}

Flag export_json_flag(std::string& path) {
  return output_flag("--export-json", "Write the result as JSON", path);
}

store::FolderContents parse_folder_contents(const std::string& list) {
  store::FolderContents contents{{false}, {false}, false, false, false};
  for (const std::string_view word : text::split(list, ',')) {
    const std::string_view name = text::trim(word);
    if (name != "all" && name != "methods" && name != "runtime" && name != "calltree" &&
        name != "evolution") {
      throw Error("expected all, or some of methods, calltree, runtime and evolution, but got " +
                  text::quoted(name));
    }
    if (name == "all" || name == "runtime")
      contents.runtime_methods.enabled = contents.runtime_call_trees.enabled = true;
    contents.call_trees |= name == "all" || name == "calltree";
    contents.evolution |= name == "all" || name == "evolution";
  }
  return contents;
}

Flag filter_flag(std::vector<std::string>& filters) {
  return {"--filter", "PREFIX",
          "Count functions whose names start with this as the application (app); may be repeated",
          [&filters](const std::string& value) {
            if (value.empty()) throw Error("its value is empty");
            filters.push_back(value);
          }};
}

Flag pid_flag(std::string names, record::MeasureOptions& options) {
  return {
      std::move(names), "PID",
      "Measure this running process; a COMMAND then only drives it, as a load generator does; may be "
      "repeated",
      [&pids = options.pids](const std::string& value) {
        const std::string list = text::replace_all(value, ",", " ");
        if (text::words(list).empty()) throw Error("it names no process; is the program running?");
        for (const std::string_view word : text::words(list)) {
          const std::uint64_t pid = text::parse_unsigned(word).value_or(0);
          if (pid == 0 || pid > INT32_MAX)
            throw Error("expected process ids, such as 1234 or 1234,1235, but got " + text::quoted(value));
          if (std::count(pids.begin(), pids.end(), pid) == 0) pids.push_back(static_cast<int>(pid));
        }
      }};
}

void check_driver(const record::MeasureOptions& options, const std::vector<std::string>& command) {
  if (options.pids.empty() || command.empty() || !text::parse_unsigned(command.front())) return;
  throw Error(
      text::quoted(command.front()) +
      " would be run as a command; join process ids with commas, or quote them: --pid \"$(pidof NAME)\"");
}

void add_measure_flags(std::vector<Flag>& flags, record::MeasureOptions& options) {
  flags.push_back(switch_flag("--baseline",
                              "Measure idle power for 2 s first, and also give the energy with it subtracted",
                              options.baseline));
  flags.push_back({"--work", "N",
                   "Also give results per unit of work; the command does N units, such as requests",
                   [&options](const std::string& value) { options.work = parse_positive(value); }});
  flags.push_back(switch_flag(
      "--require-measured",
      "Refuse to start unless every part of the total (CPU, DRAM, GPU) is measured, not estimated",
      options.require_measured));
  flags.push_back({"--as-caller", "", "Under sudo, run the command as the user who called sudo, not as root",
                   [&options](const std::string&) { options.user = process::find_caller(); }});
  flags.push_back({"--carbon-intensity", "G_PER_KWH", "Also give grams of CO2, at this many grams per kWh",
                   [&options](const std::string& value) {
                     options.carbon_grams_per_kwh =
                         text::parse_double(value) == 0 ? 0 : parse_positive(value);
                   }});
}

}  // namespace joules::cli
