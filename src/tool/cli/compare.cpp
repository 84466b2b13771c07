#include <random>

#include "cli/flags.hpp"
#include "process/quiet_streams.hpp"
#include "store/input_limits.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::cli {
namespace {

constexpr std::uint64_t most_runs = store::max_saved_runs;

struct CompareFlags : workflow::CompareRequest {
  /// The values of -L and of -P, as they came.
  std::vector<std::string> list_words;
  std::vector<std::string> scan_words;
  std::string scan_step = "1";
  std::optional<std::size_t> min_runs;
  std::optional<std::size_t> max_runs;
  std::optional<std::uint64_t> seed;
  bool shows_output = false;
  /// The last one given that only makes sense when commands are run.
  std::string live_flag;
};

// Without a percent sign, 0.05 could as well be meant as a fraction.
double parse_percentage(const std::string& value) {
  std::string_view digits = text::trim(value);
  const bool has_sign = digits.ends_with('%');
  if (has_sign) digits.remove_suffix(1);
  const auto number = text::parse_typed_double(digits);
  if (number && *number >= 0 && (has_sign || *number == 0 || *number >= 1)) return *number / 100;
  throw Error("expected a percentage, such as 5% or 0.5%, but got " + text::quoted(value));
}

// The first is the main one.
void parse_metrics(const std::string& list, compare::AnalysisOptions& options) {
  options.metric.reset();
  options.more_metrics.clear();
  for (const std::string_view word : text::split(list, ',')) {
    const std::string name = text::to_lower(text::trim(word));
    const std::optional<compare::Metric> metric = compare::metric_named(name);
    std::vector<std::string> known;
    for (const compare::MetricTraits& traits : compare::all_metrics) {
      known.emplace_back(traits.name);
      if (name == "all" || metric == traits.metric) options.more_metrics.push_back(traits.metric);
    }
    if (!metric && name != "all")
      throw Error("expected " + text::join(known, ", ") + " or all, but got " + text::quoted(word));
    if (!options.metric) options.metric = metric;
  }
}

Flag unit_flag(std::string names, const std::vector<std::pair<std::string, report::Unit>>& units,
               report::Unit& target) {
  std::vector<std::string> known;
  known.reserve(units.size());
  for (const auto& unit : units) known.push_back(unit.first);
  const std::string choices = text::join(known, ", ");
  return {std::move(names), "UNIT", "Show one of: " + choices,
          [units, choices, &target](const std::string& value) {
            for (const auto& [name, unit] : units) {
              if (value != name && value != unit.symbol) continue;
              target = unit;
              return;
            }
            throw Error("expected one of " + choices + ", but got " + text::quoted(value));
          }};
}

Flag list_flag(std::string names, std::string value_name, std::string help,
               std::vector<std::string>& target) {
  const auto value_count = static_cast<int>(text::words(value_name).size());
  return {std::move(names), std::move(value_name), std::move(help),
          [&target](const std::string& value) { target.push_back(value); }, value_count};
}

std::vector<Flag> live_flags(CompareFlags& flags) {
  workflow::Protocol& protocol = flags.protocol;
  compare::ContenderTemplates& templates = flags.templates;
  return {
      {"-r,--runs", "N", "Run each command N times (default: 10 to 100, to fill 3 s)",
       [&](const std::string& value) { flags.min_runs = flags.max_runs = parse_whole(value, 1, most_runs); }},
      {"-m,--min-runs", "N", "Run each at least N times",
       [&](const std::string& value) { flags.min_runs = parse_whole(value, 1, most_runs); }},
      {"-M,--max-runs", "N", "Run each at most N times",
       [&](const std::string& value) { flags.max_runs = parse_whole(value, 1, most_runs); }},
      {"-w,--warmup", "N", "First run each N times without counting",
       [&](const std::string& value) { protocol.warmup_runs = parse_whole(value, 0, most_runs); }},
      {"--cooldown", "TIME", "Rest between runs, such as 30s",
       [&](const std::string& value) { protocol.cooldown_seconds = parse_seconds(value); }},
      list_flag("-s,--setup", "CMD", "Run once, before the first run of any command", templates.setups),
      list_flag("-p,--prepare", "CMD", "Run before each run", templates.prepares),
      list_flag("-C,--conclude", "CMD", "Run after each run", templates.concludes),
      list_flag("-c,--cleanup", "CMD", "Run once, after the last run of all", templates.cleanups),
      list_flag("-L,--parameter-list", "VAR A,B,...", "Put each value in place of {VAR}", flags.list_words),
      list_flag("-P,--parameter-scan", "VAR MIN MAX", "Put each number in place of {VAR}", flags.scan_words),
      text_flag("-D,--parameter-step-size", "STEP", "The step of a scan (default: 1)", flags.scan_step),
      {"-S,--shell", "SHELL",
       "Run commands with this shell, or none (default: " + std::string(text::base_name(protocol.shell[0])) +
           ")",
       [&](const std::string& value) {
         if (value == "default") return;
         protocol.shell = compare::shell_named(value);
         if (value == "none") protocol.shell.clear();
       }},
      {"-N", "", "The same as --shell none", [&](const std::string&) { protocol.shell.clear(); }},
      text_flag("--input", "FILE", "Give each run this file as its stdin", protocol.input_path),
      list_flag("--output", "WHERE", "Send stdout to null (default), pipe, inherit or a file",
                templates.outputs),
      {"--show-output", "", "Let the commands write to stdout and stderr, as --output inherit does",
       [&](const std::string&) { flags.shows_output = true; }},
      switch_flag("-i,--ignore-failure", "Go on when a command fails, and count the run",
                  protocol.ignore_failure),
      switch_flag("--inner", "Compare what the programs' own EnergyTracker or Meter measured", flags.inner),
      {"--seed", "N", "Seed the random order of the runs, to repeat that order",
       [&](const std::string& value) { flags.seed = parse_whole(value, 0, UINT64_MAX); }}};
}

std::vector<Flag> analysis_flags(CompareFlags& flags) {
  return {
      switch_flag("--from", "Compare saved runs: a file, folder or quoted pattern for each side",
                  flags.from_files),
      switch_flag("--paired", "Pair run N of each side with run N of the reference", flags.analysis.paired),
      {"--column", "NAME=MEANING",
       "With --from, say what a CSV column holds and in which unit, as in Time=seconds:ms, Energy=package:J "
       "or size=factor",
       [&](const std::string& value) { flags.columns.push_back(import::parse_stated_column(value)); }},
      list_flag("--within", "NAME",
                "Compare only runs that agree in this parameter or column; may be repeated",
                flags.analysis.within),
      text_flag("--reference", "CMD",
                "Compare with this command, or with --from this file or side (default: the first)",
                flags.templates.reference),
      list_flag("-n,--command-name", "NAME", "Name each command in turn", flags.templates.names),
      {"--margin", "PERCENT", "Report a difference within this margin as `same` (default: 2%)",
       [&](const std::string& value) { flags.analysis.margin = parse_percentage(value); }},
      {"--metric", "NAME,...",
       "Some of program (default), total, package, dram, gpu, seconds, watts, external (a wall meter), net "
       "(total minus idle) and edp (energy times seconds), or all; "
       "--fail-above judges the first",
       [&](const std::string& value) { parse_metrics(value, flags.analysis); }},
      {"--fail-above", "PERCENT", "Exit with 1 if the metric rises by more than this, beyond noise",
       [&](const std::string& value) { flags.gate_limit = parse_percentage(value); }},
      unit_flag("--energy-unit",
                {{"uJ", {"µJ", 1e-6}},
                 {"mJ", {"mJ", 1e-3}},
                 {"J", {"J", 1}},
                 {"kJ", {"kJ", 1e3}},
                 {"Wh", {"Wh", 3600}}},
                flags.units.energy),
      unit_flag("-u,--time-unit",
                {{"microsecond", {"µs", 1e-6}}, {"millisecond", {"ms", 1e-3}}, {"second", {"s", 1}}},
                flags.units.time),
      export_json_flag(flags.json_path),
      output_flag("--export-csv", "Write a CSV row for each command and metric", flags.csv_path),
      output_flag("--export-markdown", "Write the tables and verdicts as Markdown", flags.markdown_path),
      output_flag("--export-latex", "Write a table for a paper", flags.latex_path),
      output_flag("--export-svg", "Write a figure with every run", flags.svg_path),
      output_flag("--export-runs", "Write a CSV row for each run as it ends", flags.runs_path)};
}

std::vector<Flag> compare_flags(CompareFlags& flags) {
  std::vector<Flag> all = live_flags(flags);
  all.push_back(pid_flag("--pid", flags.measure));
  add_measure_flags(all, flags.measure);
  for (Flag& flag : all) {
    if (flag.names == "--work") continue;
    flag.take = [&flags, take = flag.take,
                 name = std::string(text::split(flag.names, ',').back())](const std::string& value) {
      flags.live_flag = name;
      take(value);
    };
  }
  for (Flag& flag : analysis_flags(flags)) all.push_back(std::move(flag));
  return all;
}

// What several flags decide together.
const workflow::CompareRequest& resolved(CompareFlags& flags) {
  if (flags.from_files && !flags.live_flag.empty())
    throw Error(flags.live_flag + " is for running commands; leave it out with --from");
  if (!flags.from_files && !flags.columns.empty()) throw Error("--column is for saved runs; add --from");
  if (flags.shows_output && !flags.templates.outputs.empty())
    throw Error("--show-output is --output inherit; give one of them");
  if (flags.shows_output) flags.templates.outputs = {std::string(process::inherited_output)};
  std::vector<std::string>& within = flags.analysis.within;
  for (auto name = within.begin(); name != within.end(); ++name)
    within.erase(std::remove(name + 1, within.end(), *name), within.end());
  check_driver(flags.measure, flags.templates.commands);
  workflow::Protocol& protocol = flags.protocol;
  protocol.min_runs =
      flags.min_runs.value_or(std::min(protocol.min_runs, flags.max_runs.value_or(most_runs)));
  protocol.max_runs = flags.max_runs.value_or(std::max(protocol.max_runs, protocol.min_runs));
  if (protocol.min_runs > protocol.max_runs) throw Error("--min-runs is above --max-runs; lower it");
  protocol.is_min_runs_given = flags.min_runs.has_value();
  protocol.user = flags.measure.user;
  protocol.seed = flags.seed ? *flags.seed : std::random_device()();
  const std::vector<std::string>& lists = flags.list_words;
  const std::vector<std::string>& scans = flags.scan_words;
  if (lists.size() % 2 != 0 || scans.size() % 3 != 0)
    throw Error("a parameter lacks a value; write -L NAME A,B or -P NAME MIN MAX");
  for (std::size_t at = 0; at < lists.size(); at += 2)
    flags.templates.parameters.push_back(compare::list_parameter(lists[at], lists[at + 1]));
  for (std::size_t at = 0; at < scans.size(); at += 3) {
    flags.templates.parameters.push_back(
        compare::scan_parameter(scans[at], scans[at + 1], scans[at + 2], flags.scan_step));
  }
  return flags;
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<CompareFlags>();
  return {.name = "compare",
          .summary = "Tell whether one command uses less energy than another",
          .examples =
              "Examples:\n"
              "  joules compare -w 1 './old input' './new input'\n"
              "  joules compare -P threads 1 4 './program -j {threads}'\n"
              "  joules compare -L size 10,100 --within size './old {size}' './new {size}'\n"
              "  joules compare --fail-above 5% base/program head/program\n"
              "  joules compare --from old.csv new.csv",
          .flags = compare_flags(*flags),
          .operands = {"COMMAND", "Each command in quotes, or with --from its saved runs",
                       &flags->templates.commands},
          .run = [flags] { return workflow::execute(resolved(*flags)); },
          .command_line = &flags->command_line};
}

}  // namespace joules::cli
