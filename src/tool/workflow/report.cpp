#include "os/system.hpp"
#include "report/caption.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/terminal.hpp"
#include "store/comparison_json.hpp"
#include "store/result_json.hpp"
#include "text/encoding.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/csv_files.hpp"
#include "workflow/report_file.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

SavedResult open(const std::string& path, const ReportRequest& request) {
  SavedResult result(path);
  if (!request.filters.empty()) {
    if (!result.profile) require_function_energy(result, "--filter");
    result.profile->filters = request.filters;
  }
  if (!result.profile) return result;
  domain::append(result.run.warnings, profile::filter_warnings(*result.profile));
  domain::append(result.run.warnings, profile::doubt_warnings(*result.profile));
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
Exports write_files(const ReportRequest& request, Subject& subject) {
  Exports exports;
  for (const std::string& path : request.output_paths) {
    attempt(exports, [&] {
      write_report(path, subject, request.scope.value_or(Scope::all));
      return path;
    });
  }
  return exports;
}

// Returns the folder.
std::string write_csv_files(const ReportRequest& request, const SavedResult& result) {
  if (!result.profile || result.folder().empty())
    throw Error("--write needs the profile.joules of one profile or one rank; name its folder");
  if (!request.filters.empty())
    throw Error("--write fills the profile's own folder, whose `app` has its own filter; leave out --filter");
  TotalFiles files(result, result.folder(), *request.contents);
  const std::int64_t last_second_ns = os::to_ns(result.run.measurement.seconds()) - os::second_ns;
  record::Recent last_second;
  result.replay([&](const attribute::Window& window, const attribute::WindowShares& shares) {
    files.add(window, shares);
    if (window.end_ns > last_second_ns) last_second.add(window, shares);
  });
  files.finish(true);
  last_second.mark_if_unread(result.run);
  LiveFiles live_files(result.folder(), *request.contents, false);
  live_files.begin(result);
  live_files.checkpoint(result, last_second);
  for (const std::string& error : {files.failure(), live_files.latest_error()}) {
    if (!error.empty()) throw Error(error);
  }
  return result.folder();
}

int report_change(const ReportRequest& request, const SavedResult& after) {
  if (request.as_tree || !request.joularjx_folder.empty() || request.contents)
    throw Error("--tree, --write and --export-joularjx are for one profile; leave them out with --against");
  const SavedResult before = open(request.against_path, request);
  require_function_energy(before, "--against");
  require_function_energy(after, "--against");
  const compare::ProfileChange change = compare::compare_profiles(before, after);
  const auto scopes = request.scope ? std::vector{*request.scope} : std::vector{Scope::app, Scope::all};
  if (request.output_paths.empty())
    print_result(request.json_path, report::change_text(change, scopes, request.row_count, report_columns()));
  print_warnings(change.warnings);
  Exports exports = write_files(request, change);
  exports.write(request.json_path, [&] { return store::change_json(change); });
  return exports.exit_status(0);
}

std::string terminal_view(const ReportRequest& request, const SavedResult& result) {
  if (request.as_tree) {
    require_function_energy(result, "--tree");
    const Scope scope = request.scope.value_or(request.filters.empty() ? Scope::all : Scope::app);
    return "Call tree (" + std::string(to_string(scope)) + ") of " + report::command_title(result.run) +
           ": " + report::provenance(result) + "\n" +
           report::call_tree_text(profile::make_flame(*result.profile, scope), request.least_share,
                                  report_columns(), report::digits_of(result.run));
  }
  if (!request.output_paths.empty() || !request.joularjx_folder.empty() || request.contents) return "";
  if (!result.comparison) return report::profile_text(result, request.row_count, report_columns());
  std::string out = report::comparison_text(*result.comparison, {});
  for (const std::string& line : report::gate_lines(*result.comparison)) out += line + "\n";
  return out;
}

}  // namespace

int execute(const ReportRequest& request) {
  if (request.paths.size() != 1)
    throw Error(
        "name one saved result: `joules report joules-results`, or `joules report NEW --against OLD`");
  SavedResult result = open(request.paths.front(), request);
  if (!request.against_path.empty()) return report_change(request, result);

  print_result(request.json_path, terminal_view(request, result));
  print_warnings(result.comparison ? result.comparison->warnings : result.run.warnings);
  Exports exports = write_files(request, result);
  exports.write(request.json_path, [&] {
    return result.comparison ? store::comparison_json(*result.comparison, {}) : store::result_json(result);
  });
  if (request.contents) attempt(exports, [&] { return write_csv_files(request, result); });
  if (!request.joularjx_folder.empty()) {
    attempt(exports, [&] {
      require_function_energy(result, "--export-joularjx");
      return report::write_joularjx_folder(request.joularjx_folder, result,
                                           result.timeline(report::trace_span_count));
    });
  }
  return exports.exit_status(0);
}

}  // namespace joules::workflow
