#include <memory>

#include "cli/flags.hpp"
#include "import/joularjx_reader.hpp"
#include "report/caption.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/call_tree.hpp"
#include "report/terminal/comparison.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "workflow/console.hpp"
#include "workflow/report_file.hpp"

namespace joules::cli {
namespace {

using format::SavedResult;
using profile::Scope;

struct ReportFlags {
  std::vector<std::string> paths;
  std::string against_path;
  std::vector<std::string> filters;
  std::optional<Scope> scope;
  std::size_t row_count = 30;
  bool as_tree = false;
  double least_share = 0.01;
  std::vector<std::string> output_paths;
  std::string json_path;
  std::string joularjx_folder;

  void print(std::string_view text) const { (json_path == "/dev/stdout" ? print_err : print_out)(text); }
};

SavedResult open(const std::string& path, const ReportFlags& flags) {
  SavedResult result(path);
  if (!flags.filters.empty()) {
    if (!result.has_functions()) format::require_function_energy(result, "--filter");
    result.profile.filters = flags.filters;
  }
  for (std::string& warning : profile::filter_warnings(result.profile))
    result.profile.run.warnings.push_back(std::move(warning));
  return result;
}

// One failure loses no other file.
void attempt(Exports& exports, const std::function<std::string()>& write) {
  try {
    print_err("Wrote " + text::printable(write()) + "\n");
  } catch (const Error& error) {
    exports.fail(error.what());
  }
}

template <typename Subject>
Exports write_files(const ReportFlags& flags, Subject& subject) {
  Exports exports;
  for (const std::string& path : flags.output_paths) {
    attempt(exports, [&] {
      format::write_report(path, subject, flags.scope.value_or(Scope::all));
      return path;
    });
  }
  return exports;
}

int report_change(const ReportFlags& flags, const SavedResult& after) {
  if (flags.as_tree || !flags.joularjx_folder.empty())
    throw Error("--tree and --export-joularjx are for one profile; leave them out with --against");
  const SavedResult before = open(flags.against_path, flags);
  format::require_function_energy(before, "--against");
  format::require_function_energy(after, "--against");
  const format::ProfileChange change = format::compare_profiles(before.profile, after.profile);
  const auto scopes = flags.scope ? std::vector{*flags.scope} : std::vector{Scope::app, Scope::all};
  if (flags.output_paths.empty())
    flags.print(format::change_text(change, scopes, flags.row_count, report_columns()));
  print_warnings(change.warnings);
  Exports exports = write_files(flags, change);
  exports.write(flags.json_path, [&] { return format::change_json(change); });
  return exports.exit_status(0);
}

std::string terminal_view(const ReportFlags& flags, const SavedResult& result) {
  if (flags.as_tree) {
    format::require_function_energy(result, "--tree");
    const Scope scope = flags.scope.value_or(flags.filters.empty() ? Scope::all : Scope::app);
    return "Call tree (" + std::string(to_string(scope)) + ") of " +
           format::command_title(result.profile.run) + ": " + format::provenance(result.profile) + "\n" +
           format::call_tree_text(profile::make_flame(result.profile, scope), flags.least_share,
                                  report_columns());
  }
  if (!flags.output_paths.empty() || !flags.joularjx_folder.empty()) return "";
  if (!result.comparison) return format::profile_text(result.profile, flags.row_count, report_columns());
  std::string out = format::comparison_text(*result.comparison, {});
  for (const std::string& line : format::gate_lines(*result.comparison)) out += line + "\n";
  return out;
}

int report(const ReportFlags& flags) {
  if (flags.paths.size() != 1)
    throw Error(
        "name one saved result: `joules report joules-results`, or `joules report NEW --against OLD`");
  SavedResult result = open(flags.paths.front(), flags);
  if (!flags.against_path.empty()) return report_change(flags, result);

  flags.print(terminal_view(flags, result));
  print_warnings(result.comparison ? result.comparison->warnings : result.profile.run.warnings);
  Exports exports = write_files(flags, result);
  exports.write(flags.json_path, [&] {
    return result.comparison ? format::comparison_json(*result.comparison, {})
                             : format::profile_json(result.profile);
  });
  if (!flags.joularjx_folder.empty()) {
    attempt(exports, [&] {
      format::require_function_energy(result, "--export-joularjx");
      return format::write_joularjx_folder(flags.joularjx_folder, result.profile,
                                           result.timeline(format::trace_span_count));
    });
  }
  return exports.exit_status(0);
}

std::vector<Flag> report_flags(ReportFlags& flags) {
  using Value = const std::string&;
  return {{"-o,--output", "FILE",
           "Write .html, .svg, .folded, .pb.gz, .trace.json or .callgrind; may be repeated",
           [&](Value value) {
             format::report_format_of(value);
             os::check_replaceable(value);
             flags.output_paths.push_back(value);
           }},
          text_flag("--against", "PATH", "Show what changed since this earlier profile", flags.against_path),
          filter_flag(flags.filters),
          {"--scope", "all|app", "The functions in a tree, a difference or an export (all)",
           [&](Value value) {
             if (value != "all" && value != "app")
               throw Error("expected all or app, but got " + text::quoted(value));
             flags.scope = value == "all" ? Scope::all : Scope::app;
           }},
          {"--top", "N", "Show this many functions (30)",
           [&](Value value) {
             flags.row_count = text::parse_unsigned(value).value_or(0);
             if (flags.row_count == 0)
               throw Error("expected a whole number above 0, but got " + text::quoted(value));
           }},
          switch_flag("--tree", "Show the call tree", flags.as_tree),
          {"--min-percent", "P", "In the tree, add up the callees below this share of the energy (1)",
           [&](Value value) {
             const std::string number = value.substr(0, value.size() - (value.ends_with('%') ? 1 : 0));
             flags.least_share = text::parse_double(number) == 0 ? 0 : parse_positive(number) / 100;
           }},
          export_json_flag(flags.json_path),
          text_flag("--export-joularjx", "DIR", "Write a folder in here for JoularJX Reader",
                    flags.joularjx_folder)};
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<ReportFlags>();
  return {.name = "report",
          .summary = "Show, compare or export a saved result, or merge a job's ranks",
          .examples =
              "Examples:\n"
              "  joules report joules-results --tree\n"
              "  joules report joules-results -o report.html -o energy.pb.gz\n"
              "  joules report new-results --against old-results",
          .flags = report_flags(*flags),
          .operands =
              {"PATH",
               "A folder of Joules or JoularJX, FOLDER@JOB, a profile.joules, or the JSON of run or compare",
               &flags->paths},
          .run = [flags] { return report(*flags); }};
}

}  // namespace joules::cli
