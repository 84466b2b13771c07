#include "workflow/report_file.hpp"

#include "report/export/exports.hpp"
#include "report/page/pages.hpp"
#include "text/strings.hpp"

namespace joules::workflow {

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

void write_report(const std::string& path, const SavedResult& result, profile::Scope scope) {
  const ReportFormat format = report_format_of(path);
  if (format == ReportFormat::html) {
    os::replace_file(path, result.comparison
                               ? report::comparison_page(*result.comparison)
                               : report::profile_page(result, result.timeline(report::page_span_count)));
    return;
  }
  if (format != ReportFormat::trace) require_function_energy(result, text::quoted(path));
  const profile::Flame flame = result.profile
                                   ? profile::make_flame(*result.profile, scope)
                                   : profile::make_flame(profile::whole_program(result.run), scope);
  if (format == ReportFormat::trace) {
    const profile::Timeline timeline = result.timeline(report::trace_span_count);
    if (timeline.spans.empty())
      throw Error(text::quoted(path) +
                  " needs timed readings, and this result has none; write .html instead");
    os::replace_file(path, report::trace_json(result, flame, timeline));
  } else if (format == ReportFormat::folded) {
    os::replace_file(path, [&](const os::WritePiece& write) { report::write_folded(flame, write); });
  } else if (format == ReportFormat::svg) {
    os::replace_file(path, report::flame_svg(result, flame));
  } else {
    os::replace_file(path, format == ReportFormat::pprof
                               ? report::pprof(result, flame, result.costs_by_thread())
                               : report::callgrind(result, flame));
  }
}

void write_report(const std::string& path, const compare::ProfileChange& change, profile::Scope scope) {
  switch (report_format_of(path)) {
    case ReportFormat::html:
      return os::replace_file(path, report::change_page(change));
    case ReportFormat::svg:
      return os::replace_file(path, report::flame_svg(change.before, change.after, change.of(scope)));
    case ReportFormat::folded:
      return os::replace_file(
          path, [&](const os::WritePiece& write) { report::write_folded(change.of(scope), write); });
    default:
      throw Error(text::quoted(path) + " cannot hold a difference; write .html, .svg or .folded");
  }
}

}  // namespace joules::workflow
