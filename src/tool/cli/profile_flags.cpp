#include "cli/profile_flags.hpp"

#include "cli/flags.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "workflow/console.hpp"

namespace joules::cli {
namespace {

constexpr const char* default_config_path = "config.properties";
constexpr double max_frequency_hz = 10'000;

format::FolderContents parse_contents(const std::string& list) {
  format::FolderContents contents{{false}, {false}, false, false};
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

double parse_frequency(const std::string& value) {
  const double hz = parse_positive(value);
  if (hz < 1 || hz > max_frequency_hz)
    throw Error("expected from 1 to 10000 samples a second, but got " + text::quoted(value));
  return hz;
}

int parse_pid(const std::string& value) {
  const auto pid = text::parse_unsigned(value).value_or(0);
  if (pid == 0 || pid > INT32_MAX) throw Error("expected one process id, but got " + text::quoted(value));
  return static_cast<int>(pid);
}

std::string either(const std::string& value, const std::string& first, const std::string& second) {
  if (value != first && value != second)
    throw Error("expected " + first + " or " + second + ", but got " + text::quoted(value));
  return value;
}

format::JoularJxConfig read_configuration(const std::string& named_path,
                                          const format::FolderContents& defaults, bool is_silent) {
  if (named_path.empty() && !os::File::open(default_config_path)) return {.contents = defaults};
  const std::string path = named_path.empty() ? default_config_path : named_path;
  format::JoularJxConfig config = format::read_joularjx_config(path, defaults);
  if (named_path.empty() && !config.has_known_key) return {.contents = defaults};  // some other program's
  if (!is_silent) say("using the settings in " + path);
  return config;
}

}  // namespace

std::vector<Flag> profile_flags(ProfileFlags& flags) {
  using Value = const std::string&;
  experiment::ProfileOptions& options = flags.options;
  std::vector<Flag> list = {
      text_flag("-o,--output", "DIR", "Put the results' folder in here (joules-results)",
                flags.parent_folder),
      {"--pid", "PID", "Profile a running process, until it ends or Ctrl-C",
       [&](Value value) { options.pid = parse_pid(value); }},
      {"--delay", "TIME", "Begin after this long",
       [&](Value value) { options.delay_seconds = parse_seconds(value); }},
      {"--duration", "TIME", "Stop after this long; the program runs on",
       [&](Value value) { options.duration_seconds = parse_seconds(value); }},
      {"-F,--frequency", "HZ", "Samples for each second of a thread's CPU time (503)",
       [&](Value value) { flags.frequency_hz = parse_frequency(value); }},
      filter_flag(options.filters),
      text_flag("--config", "FILE", "Take settings from JoularJX's config.properties; flags win",
                flags.config_path),
      {"--attribution", "fit|time", "Fit each function's power, or divide energy by CPU time (fit)",
       [&](Value value) {
         options.attribution =
             either(value, "fit", "time") == "fit" ? profile::Attribution::fit : profile::Attribution::time;
       }},
      {"--sampler", "perf|signal", "Use this sampler (perf where it is allowed)",
       [&](Value value) { options.sampler = either(value, "perf", "signal"); }},
      {"--debug-dir", "DIR", "Also look here for separate debug files; may be repeated",
       [&](Value value) { options.debug_folders.push_back(value); }},
      {"--write", "LIST", "CSV files to write: methods, calltree, runtime, evolution (all)",
       [&](Value value) { flags.contents = parse_contents(value); }},
      {"-q,--quiet", "", "Print only warnings and errors",
       [&](Value) { flags.verbosity = format::Verbosity::warnings; }}};
  add_measure_flags(list, flags.measure);
  list.push_back(export_json_flag(flags.json_path));
  return list;
}

void apply_configuration(ProfileFlags& flags, const std::optional<meter::Rank>& rank) {
  const bool is_silent = rank && rank->number != 0;
  // Thousands of ranks that each rewrite files every second would bring a shared file system down.
  const format::FolderContents defaults =
      rank ? parse_contents("methods,calltree") : format::FolderContents{};
  const format::JoularJxConfig config = read_configuration(flags.config_path, defaults, is_silent);
  if (is_silent) flags.verbosity = format::Verbosity::errors;
  if (flags.options.filters.empty()) flags.options.filters = config.filters;
  flags.options.frequency_hz =
      flags.frequency_hz.value_or(config.frequency_hz.value_or(flags.options.frequency_hz));
  flags.contents = flags.contents.value_or(config.contents);
  flags.verbosity = flags.verbosity.value_or(config.verbosity);
  flags.measure.power_file = config.power_file;
  if (flags.verbosity != format::Verbosity::errors) print_warnings(config.warnings);
}

}  // namespace joules::cli
