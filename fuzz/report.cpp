// Whatever `joules report` and `joules compare --from` open, but for profile.joules.
#include <cmath>

#include "cluster/gpu_views.hpp"
#include "compare/analysis.hpp"
#include "compare/gate.hpp"
#include "import/saved_runs.hpp"
#include "profile/lines.hpp"
#include "profile/modules.hpp"
#include "profile/view.hpp"
#include "report/export/exports.hpp"
#include "report/page/pages.hpp"
#include "report/terminal/terminal.hpp"
#include "store/comparison_json.hpp"
#include "store/result_json.hpp"
#include "support/json.hpp"
#include "targets.hpp"
#include "text/strings.hpp"
#include "workflow/outage.hpp"

namespace fuzz {
namespace {

using namespace joules;

void report_comparison(const compare::Comparison& comparison) {
  for (const compare::Contrast& contrast : comparison.contrasts)
    check(std::isnan(contrast.p_value) || (contrast.p_value >= 0 && contrast.p_value <= 1),
          "p is a probability");
  check_json(store::comparison_json(comparison, {}));
  report::comparison_text(comparison, {});
  report::comparison_markdown(comparison, {});
  report::comparison_csv(comparison);
  report::comparison_latex(comparison, {});
  const std::string figure = report::comparison_svg(comparison, {});
  check(!text::contains(figure, "=\"N/A\""), "every place in a figure is a number");
  report::comparison_page(comparison);
}

void check_gate(compare::Comparison comparison) {
  if (!workflow::failure_of([&] { comparison.gate = compare::judge_gate(comparison, 0.05); }).empty()) return;
  for (const compare::Series& series : comparison.trial.series) {
    check(series.failed_run_count() == 0 || comparison.gate->outcome == compare::GateOutcome::failed,
          "a failed run fails the gate");
  }
  report_comparison(comparison);
}

void compare_file(const std::string& path) {
  compare::Trial trial = import::read_saved_runs({{path, path}});
  for (const bool paired : {false, true}) {
    if (!paired || trial.series.size() == 2) report_comparison(compare::analyse(trial, {.paired = paired}));
  }
  compare::AnalysisOptions study;
  for (const compare::MetricTraits& traits : compare::all_metrics)
    study.more_metrics.push_back(traits.metric);
  if (!trial.series[0].parameters.empty()) study.within = {trial.series[0].parameters.begin()->first};
  compare::arrange(trial.series, study.within, "");
  check_gate(compare::analyse(std::move(trial), study));
}

void check_sums(const cluster::Result& result) {
  const double program_joules = result.run.ledger.program;
  check(std::isnan(program_joules) == (result.run.program_quality() == Quality::unavailable),
        "only what is unavailable has no number");
  double joules = 0;
  for (const profile::FunctionCost& row : profile::View(*result.profile, profile::Scope::all).functions()) {
    check(!(row.self.joules < 0), "no function gives energy back");
    joules += row.self.joules;
  }
  check(!(std::abs(joules - program_joules) > 1e-9 * program_joules), "functions add up to the program");
}

void report_parts(const workflow::SavedResult& result) {
  const auto check_rows = [&](const auto& rows) {
    double joules = 0;
    for (const auto& row : rows) joules += row.cost.joules;
    check(!(std::abs(joules - result.run.ledger.program) > 1e-9 * joules), "parts add up to the program");
  };
  if (!result.tasks.is_empty()) check_rows(result.run.processes.value());
  if (!result.profile) return;
  if (result.profile->threads) check_rows(*result.profile->threads);
  if (!result.profile->costs.empty()) check_rows(profile::module_rows(*result.profile));
  for (const profile::LineRow& row : profile::line_rows(*result.profile, profile::Scope::all))
    check(!(row.total.joules > (1 + 1e-9) * result.run.ledger.program), "no line has more than the program");
}

void check_kernels(const workflow::SavedResult& result) {
  double joules = 0;
  for (const profile::GpuRow& row : result.gpu->rows()) joules += row.joules;
  const double gpu_joules = result.run.ledger.gpu;
  check(!(gpu_joules > 0) || std::abs(joules - gpu_joules) <= 1e-9 * joules, "kernels add up to the GPUs");
  profile::make_flame(*cluster::cpu_with_gpus(result).profile, profile::Scope::all);
}

void export_functions(const workflow::SavedResult& result, const profile::Timeline& timeline) {
  for (const profile::Scope scope : {profile::Scope::all, profile::Scope::app}) {
    const profile::Flame flame = profile::make_flame(*result.profile, scope);
    check(
        std::abs(flame.total().joules() - result.run.ledger.program) <= 1e-6 + 1e-9 * flame.total().joules(),
        "an export adds up to the program");
    if (scope == profile::Scope::app) break;
    report::write_folded(flame, [](std::string_view /*piece*/) {});
    report::call_tree_text(flame, 0, 100, 4);
    report::flame_svg(result, flame, result.has_kernel_energy());
    report::pprof(result, flame, result.costs_by_thread());
    report::callgrind(result, flame);
    if (!timeline.spans.empty()) check_json(report::trace_json(result, flame, timeline));
  }
  check_json(store::change_json(compare::compare_profiles(result, result)));
  // It has a row for each second, which is slow for a long run, and up to a limit no fault.
  const bool is_slow = !timeline.spans.empty() && timeline.spans.back().end_ns > 100'000'000'000;
  if (result.run.ledger.program >= 1e-6 && !is_slow)
    report::write_joularjx_folder(scratch_folder() + "/exported", result, timeline);
}

}  // namespace

void check_json(const std::string& text) { test::Json::parse(text); }

void report_all(workflow::SavedResult& result) {
  if (result.comparison) return report_comparison(*result.comparison);
  if (result.profile && !result.profile->costs.empty()) check_sums(result);
  if (result.has_kernel_energy()) check_kernels(result);
  report_parts(result);
  check_json(store::result_json(result));
  report::profile_text(result, 30, 100);
  const profile::Timeline timeline = result.timeline(8);
  report::profile_page(result, timeline);
  if (result.profile && !std::isnan(result.run.ledger.program)) export_functions(result, timeline);
  if (result.tasks.is_empty() || result.narrowing) return;
  result.narrow_to({.processes = {result.tasks.processes[result.tasks.threads.back().process].name}});
  report_parts(result);
  report::profile_page(result, result.timeline(8));
}

void run_table(std::string_view input) { compare_file(write_scratch("runs.csv", input)); }

void tool_runs(std::string_view input) { compare_file(write_scratch("runs", input)); }

void saved_json(std::string_view input) {
  const std::string path = write_scratch("saved.json", input);
  workflow::SavedResult result(path);
  report_all(result);
  compare_file(path);
}

void joularjx(std::string_view input) {
  const auto parts = parts_of(input, 4);
  write_scratch("12-1700000000000/all/total/methods/m.csv", parts[0]);
  write_scratch("12-1700000000000/all/total/calltrees/c.csv", parts[1]);
  write_scratch("12-1700000000000/app/total/methods/m.csv", parts[2]);
  write_scratch("12-1700000000000/all/evolution/joularJX-12-app.Main.work-evolution.csv", parts[3]);
  workflow::SavedResult result(scratch_folder());
  report_all(result);
  compare_file(scratch_folder());
}

void region_tables(std::string_view input) {
  int number = 0;
  for (const std::string_view table : parts_of(input, 3))
    write_scratch("regions-" + std::to_string(number++) + ".json", table);
  workflow::SavedResult result(scratch_folder());
  report_all(result);
}

}  // namespace fuzz
