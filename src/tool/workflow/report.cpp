#include "os/system.hpp"
#include "report/export/exports.hpp"
#include "report/terminal/terminal.hpp"
#include "store/comparison_json.hpp"
#include "store/result_json.hpp"
#include "text/encoding.hpp"
#include "workflow/browser.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"
#include "workflow/csv_files.hpp"
#include "workflow/profile_warnings.hpp"
#include "workflow/report_file.hpp"
#include "workflow/report_view.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

SavedResult open(const std::string& path, double work, const ReportRequest& request,
                 const std::string& taken = "") {
  SavedResult result(path, taken);
  if (result.choice_count() > 1) {
    say("opened " + text::printable(text::shell_command({result.path()})) + ", the newest " +
        (taken.empty() ? "" : "other ") + "of the " + std::to_string(result.choice_count()) + " results in " +
        text::quoted(path));
  }
  if (!std::isnan(work)) {
    if (result.comparison)
      throw Error("--work is for a run or a profile; use `joules compare --from` with it");
    result.run.work = work;
  }
  if (!request.selection.is_empty()) result.narrow_to(request.selection);
  if (!request.filters.empty()) {
    if (!result.profile) require_function_energy(result, "--filter");
    result.profile->filters = request.filters;
    if (result.gpu) result.gpu->kernels.filters = request.filters;
  }
  if (request.is_gpu_scope) require_gpu_energy(result);
  if (result.profile) domain::append(result.run.warnings, profile_warnings(result));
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

// The page that -o names, or else a new one. It stays, since the browser reads it after Joules has ended.
// Browsers in a sandbox see no temporary folder, so it goes into the result's own if it can.
std::string page_to_open(const ReportRequest& request, const std::string& folder) {
  for (const std::string& path : request.output_paths) {
    if (report_format_of(path) == ReportFormat::html) return path;
  }
  std::string in_folder = folder + "/view.html";
  if (!folder.empty() && failure_of([&] { os::check_replaceable(in_folder); }).empty()) return in_folder;
  return os::TemporaryFile().path() + ".html";
}

template <typename Subject>
Exports write_files(const ReportRequest& request, Subject& subject, const std::string& folder) {
  std::vector<std::string> paths = request.output_paths;
  const std::string page = request.opens_page ? page_to_open(request, folder) : "";
  if (!page.empty() && std::count(paths.begin(), paths.end(), page) == 0) paths.push_back(page);
  Exports exports;
  for (const std::string& path : paths) {
    attempt(exports, [&] {
      write_report(path, subject, {request.scope, request.is_gpu_scope});
      if (path == page) open_in_browser(path);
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
  if (result.narrowing)
    throw Error(
        "--write fills the profile's own folder, which is for the whole program; leave out --process and "
        "--thread");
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
  if (request.by.value_or(Rows::function) != Rows::function || !request.source_name.empty())
    throw Error(
        "--against compares functions; leave out --by and --source, or narrow both with --process or "
        "--thread");
  const SavedResult before = open(request.against_path, request.against_work, request, after.path());
  require_function_energy(before, "--against");
  require_function_energy(after, "--against");
  const compare::ProfileChange change = compare::compare_profiles(before, after);
  std::vector<Scope> scopes =
      request.scope ? std::vector{*request.scope} : std::vector{Scope::app, Scope::all};
  if (request.is_gpu_scope) scopes.clear();
  if (request.output_paths.empty() && !request.opens_page)
    print_result(request.json_path, report::change_text(change, scopes, !request.scope, request.row_count,
                                                        report_columns(result_stream(request.json_path))));
  print_warnings(change.warnings);
  Exports exports = write_files(request, change, after.folder());
  exports.write(request.json_path, [&] { return store::change_json(change); });
  return exports.exit_status(0);
}

}  // namespace

int execute(const ReportRequest& request) {
  if (request.paths.size() > 1 ||
      (request.paths.empty() && !os::is_directory(store::default_parent_folder))) {
    throw Error(std::string(request.paths.empty() ? "there is no joules-results here; " : "") +
                "name one saved result: `joules report PATH`, or `joules report NEW --against OLD`");
  }
  if (int{request.as_tree} + int{request.by.has_value()} + int{!request.source_name.empty()} > 1)
    throw Error("--tree, --by and --source are views of their own; give one of them");
  if (request.against_path.empty() && !std::isnan(request.against_work))
    throw Error(
        "--against-work is the work of the profile that --against names; give that too, or use --work");
  SavedResult result = open(request.paths.empty() ? store::default_parent_folder : request.paths.front(),
                            request.work, request);
  if (!request.against_path.empty()) return report_change(request, result);

  print_result(request.json_path, terminal_view(request, result));
  result.comparison ? print_first_warnings(result.comparison->warnings) : print_warnings(result.run.warnings);
  Exports exports = write_files(request, result, result.folder());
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
