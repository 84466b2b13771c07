#include "joules/bench.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "domain/measurement.hpp"
#include "microbench/sampling.hpp"
#include "os/system.hpp"
#include "text/number.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules {

struct detail::BenchData {
  double joules_per_call = NAN;
  double seconds_per_call = NAN;
  Interval interval{NAN, NAN};
  double idle_watts = NAN;
  Measurement measurement;
};

namespace {

using microbench::Batches;
using microbench::Edge;
using microbench::EdgeFinder;
using microbench::SamplingPlan;
using os::millisecond_ns;

constexpr std::int64_t usual_budget_ns = 1400 * millisecond_ns;
constexpr std::int64_t least_steps_in_budget = 20;
constexpr std::int64_t usual_sample_ns = 20 * millisecond_ns;
constexpr std::int64_t queued_batch_ns = os::to_ns(domain::nvidia_gpu.step_seconds);
/// Long enough to hide the clock's cost, short enough to catch an edge of RAPL within 5 % of its step.
constexpr std::int64_t short_batch_ns = 50'000;
constexpr std::int64_t work_per_unit_of_reading = 20;

void check(const Options& options) {
  if (std::isnan(options.relative_margin) || options.relative_margin < 0 || options.relative_margin >= 1) {
    throw Error("Options::relative_margin is " + text::exact(options.relative_margin) +
                "; give a fraction from 0 to below 1, such as 0.01 for 1 %");
  }
  if (std::isnan(options.budget_seconds) || options.budget_seconds < 0 || options.budget_seconds > 1e6) {
    throw Error("Options::budget_seconds is " + text::exact(options.budget_seconds) +
                "; give up to a million seconds, or 0 for the default");
  }
}

// Running the code here also warms up caches and clocks. A power reading lags by its step.
void learn_speeds(Batches& batches, EdgeFinder& edges) {
  const std::int64_t warm_ns = os::monotonic_ns() + std::max(usual_sample_ns, edges.step_ns());
  for (bool is_learnt = false; !is_learnt;) {
    const bool is_warm = batches.run_one() >= warm_ns && batches.has_found_size();
    is_learnt = edges.learn_steps() && is_warm;
  }
}

SamplingPlan make_plan(const Options& options, std::int64_t step_ns, std::int64_t least_sample_ns) {
  const std::int64_t budget_ns = options.budget_seconds > 0
                                     ? os::to_ns(options.budget_seconds)
                                     : std::max(usual_budget_ns, least_steps_in_budget * step_ns);
  const auto groups = static_cast<std::int64_t>(stats::RatioEstimate::least_groups);
  const std::int64_t sample_ns =
      std::max({std::min(usual_sample_ns, budget_ns / groups), least_sample_ns, step_ns});
  // The wait for an edge begins a little early, so as not to miss the one that is due.
  return {.sample_ns = sample_ns - step_ns / 4,
          .budget_ns = std::max(budget_ns, 3 * step_ns),
          .patience_ns = 2 * step_ns + usual_sample_ns,
          .relative_margin = options.relative_margin};
}

double measure_idle_watts(EdgeFinder& edges, const SamplingPlan& plan) {
  const auto rest = [&] { os::sleep_ns(edges.step_ns() / 50); };
  edges.await_edge(plan.patience_ns, rest);  // this step still holds the last calls
  const Edge first = edges.await_edge(plan.patience_ns, rest);
  if (!first.is_step) return NAN;
  os::sleep_ns(2 * plan.sample_ns);
  const Edge last = edges.await_edge(plan.patience_ns, rest);
  return last.is_step && last.joules > first.joules
             ? (last.joules - first.joules) / os::to_seconds(last.ns - first.ns)
             : NAN;
}

detail::BenchData conclude(const microbench::Samples& samples, const Options& options) {
  const Measurement& measurement = samples.measurement;
  const double calls = samples.joules_per_call.denominator();
  const double joules = measurement.joules() / calls;
  const double margin = samples.joules_per_call.margin_95();
  // The readings' energy is in the result, and is not the code's.
  const double reading_joules = joules * samples.reading_seconds / measurement.seconds();

  domain::Warnings warnings = domain::warnings_of(measurement);
  if (options.relative_margin > 0 && margin > options.relative_margin * joules) {
    warnings.push_back({"wide_interval", "the time budget ran out while the 95 % interval was still ±" +
                                             text::percent(margin / joules) +
                                             "; close other programs, or raise Options::budget_seconds"});
  }
  if (measurement.quality() == Quality::estimated) {
    warnings.push_back({domain::time_shares_code,
                        "the energy is estimated from CPU time alone, so it ranks code just as timing it "
                        "would; the 95 % interval does not include the estimate's own error"});
  }
  return {.joules_per_call = joules,
          .seconds_per_call = measurement.seconds() / calls,
          .interval = {std::max(joules - margin - reading_joules, 0.0), joules + margin},
          .measurement = detail::Access::make(domain::domains_of(measurement), measurement.seconds(),
                                              warnings, domain::context_of(measurement))};
}

}  // namespace

inline namespace v1 {

BenchResult bench_batches(const std::function<void(std::uint64_t)>& repeat, const Options& options) {
  check(options);
  const std::shared_ptr<meter::Machine> machine = meter::Machine::current();
  if (options.require_measured) meter::require_measured(*machine);
  const auto edges = std::make_shared<EdgeFinder>(machine);
  const bool needs_watcher = options.sync || edges->has_slow_sensor();

  Batches batches(repeat, options.sync);
  batches.aim_at(options.sync ? queued_batch_ns : needs_watcher ? millisecond_ns : short_batch_ns);
  learn_speeds(batches, *edges);

  // Calls are interpolated within a batch, so a watcher's sample must span one.
  const std::int64_t long_call_ns =
      batches.latest_batch_ns() > 2 * queued_batch_ns ? batches.latest_batch_ns() : 0;
  const SamplingPlan plan =
      make_plan(options, edges->step_ns(), needs_watcher ? std::max(queued_batch_ns, long_call_ns) : 0);
  if (!needs_watcher) {
    batches.aim_at(
        std::max({short_batch_ns, edges->step_ns() / 200, work_per_unit_of_reading * edges->read_cost_ns()}));
  }
  detail::BenchData data = conclude(needs_watcher ? microbench::sample_beside_batches(batches, edges, plan)
                                                  : microbench::sample_between_batches(batches, *edges, plan),
                                    options);
  data.idle_watts = measure_idle_watts(*edges, plan);
  return detail::Access::wrap<BenchResult>(std::move(data));
}

double BenchResult::joules_per_call() const noexcept { return data_->joules_per_call; }
double BenchResult::seconds_per_call() const noexcept { return data_->seconds_per_call; }
Interval BenchResult::interval() const noexcept { return data_->interval; }
double BenchResult::idle_watts() const noexcept { return data_->idle_watts; }
const Measurement& BenchResult::measurement() const noexcept { return data_->measurement; }

std::ostream& operator<<(std::ostream& out, const BenchResult& result) {
  const Measurement& measurement = result.measurement();
  const int digits = domain::digits_for(measurement.quality());
  text::Table table("lrl");
  table.add_row({"energy per call", text::joules(result.joules_per_call(), digits),
                 std::string(to_string(measurement.quality())) + "; 95 % interval " +
                     text::joules(result.interval().low, digits) + " to " +
                     text::joules(result.interval().high, digits)});
  table.add_row({"time per call", text::seconds(result.seconds_per_call())});
  table.add_row({"power", text::watts(measurement.watts(), digits),
                 "idle " + text::watts(result.idle_watts(), digits)});
  return out << table.render() + domain::warning_lines(domain::warnings_of(measurement));
}

}  // namespace v1
}  // namespace joules
