#include "workflow/report_view.hpp"

#include "cluster/gpu_views.hpp"
#include "profile/lines.hpp"
#include "text/units.hpp"
#include "workflow/console.hpp"
#include "workflow/report_file.hpp"

namespace joules::workflow {
namespace {

using profile::Scope;

void warn_of_missing_call_lines(SavedResult& result) {
  constexpr double least_share = 0.01;
  const double share = profile::share_without_call_lines(result.profile.value());
  if (share < least_share) return;
  result.run.warnings.push_back(
      {"no_call_lines",
       text::percent(share) +
           " of the time does not say on which lines its calls were made, so those lines' totals are "
           "too low: an earlier version recorded it, or it has too many stacks; profile it anew, or for less "
           "long"});
}

std::string rows_text(const ReportRequest& request, Rows rows, SavedResult& result, std::size_t columns) {
  const std::size_t count = request.row_count;
  if (rows == Rows::process) {
    return result.run.processes ? report::processes_text(result, count, columns)
                                : throw Error(lack_of_table(result, "processes"));
  }
  if (rows == Rows::thread) {
    const bool has_threads = result.profile && result.profile->threads;
    return has_threads ? report::threads_text(result, count, columns)
                       : throw Error(lack_of_table(result, "threads"));
  }
  if (!result.profile)
    require_function_energy(result, std::string("--by ") + row_names.at(static_cast<std::size_t>(rows)));
  if (rows == Rows::module) return report::modules_text(result, count);
  if (rows == Rows::function) return report::functions_text(result, count, columns);
  warn_of_missing_call_lines(result);
  return report::lines_text(result, request.scope, count, columns);
}

std::string heading(const cluster::Result& result) {
  return text::joules(result.run.ledger.program, report::digits_of(result.run)) + " in " +
         report::command_title(result.run) + ": " + report::provenance(result) + "\n\n";
}

std::string tree_text(const ReportRequest& request, const cluster::Result& result, Scope scope,
                      const std::string& scope_name, std::size_t columns) {
  return "Call tree (" + scope_name + ") of " + report::command_title(result.run) + ": " +
         report::provenance(result) + "\n" +
         report::call_tree_text(profile::make_flame(*result.profile, scope), request.least_share, columns,
                                report::digits_of(result.run));
}

std::string gpu_view(const ReportRequest& request, const SavedResult& result, std::size_t columns) {
  const cluster::Result gpus = cluster::gpus_alone(result);
  if (request.as_tree) return tree_text(request, gpus, Scope::all, "gpu", columns);
  if (!request.source_name.empty())
    return heading(gpus) + report::source_text(gpus, request.source_name, std::nullopt, columns);
  if (request.by == Rows::line)
    return heading(gpus) + report::lines_text(gpus, std::nullopt, request.row_count, columns);
  if (request.by.value_or(Rows::function) != Rows::function)
    throw Error("GPU kernels are told apart only by function and by line; leave out --by, or --scope gpu");
  return report::gpu_text(result, request.row_count, columns);
}

}  // namespace

std::string terminal_view(const ReportRequest& request, SavedResult& result) {
  const std::size_t columns = report_columns(result_stream(request.json_path));
  const bool writes_files = !request.output_paths.empty() || !request.joularjx_folder.empty() ||
                            request.contents || request.opens_page;
  if (request.is_gpu_scope) return writes_files && !request.as_tree ? "" : gpu_view(request, result, columns);
  if (request.by) return heading(result) + rows_text(request, *request.by, result, columns);
  if (!request.source_name.empty()) {
    require_function_energy(result, "--source");
    warn_of_missing_call_lines(result);
    return heading(result) + report::source_text(result, request.source_name, request.scope, columns);
  }
  if (request.as_tree) {
    require_function_energy(result, "--tree");
    const Scope scope = request.scope.value_or(request.filters.empty() ? Scope::all : Scope::app);
    std::string tree = tree_text(request, result, scope, to_string(scope), columns);
    if (request.scope || !result.has_kernel_energy()) return tree;
    return tree + "\n" + tree_text(request, cluster::gpus_alone(result), Scope::all, "gpu", columns);
  }
  if (writes_files) return "";
  if (!result.comparison) return report::profile_text(result, request.row_count, columns);
  std::string out = report::comparison_text(*result.comparison, {});
  for (const std::string& line : report::gate_lines(*result.comparison)) out += line + "\n";
  return out;
}

}  // namespace joules::workflow
