#include "workflow/report_file.hpp"

#include "cluster/gpu_views.hpp"
#include "report/export/exports.hpp"
#include "report/page/pages.hpp"
#include "text/strings.hpp"

namespace joules::workflow {
namespace {

void write_trace(const std::string& path, const SavedResult& result, profile::Scope scope) {
  const profile::Flame flame = result.profile
                                   ? profile::make_flame(*result.profile, scope)
                                   : profile::make_flame(profile::whole_program(result.run), scope);
  const profile::Timeline timeline = result.timeline(report::trace_span_count);
  if (timeline.spans.empty())
    throw Error(text::quoted(path) + " needs timed readings, and this result has none; write .html instead");
  os::replace_file(path, report::trace_json(result, flame, timeline));
}

void write_stacks(const std::string& path, const cluster::Result& result, profile::Scope scope,
                  std::span<const report::ThreadCost> by_thread = {}) {
  const ReportFormat format = report_format_of(path);
  const profile::Flame flame = profile::make_flame(*result.profile, scope);
  if (format == ReportFormat::folded) {
    os::replace_file(path, [&](const os::WritePiece& write) { report::write_folded(flame, write); });
  } else if (format == ReportFormat::svg) {
    os::replace_file(path, report::flame_svg(result, flame, false));
  } else {
    os::replace_file(path, format == ReportFormat::pprof ? report::pprof(result, flame, by_thread)
                                                         : report::callgrind(result, flame));
  }
}

}  // namespace

ReportFormat report_format_of(const std::string& path) {
  constexpr std::pair<std::string_view, ReportFormat> extensions[] = {
      {".html", ReportFormat::html},        {".htm", ReportFormat::html},
      {".folded", ReportFormat::folded},    {".pb.gz", ReportFormat::pprof},
      {".trace.json", ReportFormat::trace}, {".callgrind", ReportFormat::callgrind},
      {".svg", ReportFormat::svg}};
  const std::string name = text::to_lower(text::base_name(path));
  for (const auto& [extension, format] : extensions) {
    if (name.ends_with(extension) || name == extension.substr(1)) return format;
  }
  if (name.starts_with("callgrind.out")) return ReportFormat::callgrind;
  throw Error("the name " + text::quoted(path) +
              " tells no format; end it in .html, .svg, .folded, .pb.gz, .trace.json or .callgrind, or use "
              "--export-json");
}

void require_function_energy(const SavedResult& result, const std::string& purpose) {
  if (!result.profile) {
    throw Error(purpose + " needs functions, and a " + (result.comparison ? "comparison" : "run") +
                " has none; name a folder that `joules profile` wrote");
  }
  if (std::isnan(result.run.ledger.program))
    throw Error(purpose + " needs energy, and this profile's is unavailable; see `joules doctor`");
}

void require_gpu_energy(const SavedResult& result) {
  if (result.narrowing) throw Error("GPU kernels cannot be narrowed; leave out --process and --thread");
  if (!result.gpu)
    throw Error("--scope gpu needs kernels; name a folder that `joules profile --gpu-kernels` wrote");
  if (!result.has_kernel_energy())
    throw Error("--scope gpu needs kernels with energy, and this profile has none; its warnings say why");
}

void write_report(const std::string& path, const SavedResult& result, const Contents& contents) {
  const ReportFormat format = report_format_of(path);
  const profile::Scope scope = contents.scope.value_or(profile::Scope::all);
  if (format == ReportFormat::html) {
    os::replace_file(path, result.comparison
                               ? report::comparison_page(*result.comparison)
                               : report::profile_page(result, result.timeline(report::page_span_count)));
  } else if (format == ReportFormat::trace) {
    write_trace(path, result, scope);
  } else if (contents.is_gpu_scope) {
    write_stacks(path, cluster::gpus_alone(result), scope);
  } else {
    require_function_energy(result, text::quoted(path));
    const bool with_gpus = !contents.scope && result.has_kernel_energy();
    const auto by_thread =
        format == ReportFormat::pprof ? result.costs_by_thread() : std::vector<report::ThreadCost>{};
    if (format == ReportFormat::svg) {
      os::replace_file(path,
                       report::flame_svg(result, profile::make_flame(*result.profile, scope), with_gpus));
    } else if (with_gpus) {
      write_stacks(path, cluster::cpu_with_gpus(result), scope, by_thread);
    } else {
      write_stacks(path, result, scope, by_thread);
    }
  }
}

void write_report(const std::string& path, const compare::ProfileChange& change, const Contents& contents) {
  const bool with_gpus = !contents.scope && change.gpu;
  std::optional<profile::Scope> scope;
  if (!contents.is_gpu_scope) scope = contents.scope.value_or(profile::Scope::all);
  switch (report_format_of(path)) {
    case ReportFormat::html:
      return os::replace_file(path, report::change_page(change));
    case ReportFormat::svg:
      return os::replace_file(path, report::flame_svg(change, scope, with_gpus));
    case ReportFormat::folded:
      return os::replace_file(path, [&](const os::WritePiece& write) {
        if (scope) report::write_folded(change.of(*scope), write);
        if (with_gpus) report::write_folded(*change.gpu, write);
      });
    default:
      throw Error(text::quoted(path) + " cannot hold a difference; write .html, .svg or .folded");
  }
}

}  // namespace joules::workflow
