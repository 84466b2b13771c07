#include "sim/gpu_trace.hpp"

#include "attribute/kernel_binner.hpp"
#include "profile/gpu_profile.hpp"

namespace sim {
namespace {

constexpr std::uint16_t neighbour_account = gpu_account_count - 1;
constexpr double start_up_seconds = 0.4;

std::int64_t whole_ns(double seconds) { return std::llround(seconds * 1e9); }

// Returns what it adds.
double add_neighbour(const GpuScene& scene, std::mt19937& random, GpuCard& card) {
  std::uniform_real_distribution around_one(0.5, 1.5);
  double joules = 0;
  for (double at = 1 + around_one(random); at + 1.5 < scene.mix.seconds; at += 2 * around_one(random)) {
    const double start_seconds = std::exchange(at, at + around_one(random));
    card.add({whole_ns(start_seconds), whole_ns(at), static_cast<float>(scene.neighbour_watts),
              neighbour_account});
    joules += scene.neighbour_watts * (at - start_seconds);
  }
  return joules;
}

}  // namespace

GpuOutcome play_in_memory(const GpuScene& scene) {
  using namespace joules;
  std::mt19937 random(scene.mix.seed);
  const std::int64_t first_step_ns = -static_cast<std::int64_t>(random() % 100'000'000);
  // Real sensors show the load of 0 to 5 ms earlier.
  CardSpec spec = scene.card;
  spec.delay_seconds = std::uniform_real_distribution(0.0, 0.005)(random);
  GpuCard card(spec, first_step_ns, scene.mix.seed);
  // A neighbour takes no part of the power at rest from the kernels, so their truth is that without it.
  GpuCard alone = card;
  GpuOutcome outcome;
  if (scene.neighbour_watts > 0) outcome.neighbour_joules = add_neighbour(scene, random, card);

  card.add({first_step_ns, whole_ns(scene.seconds_without_context),
            static_cast<float>(-0.4 * spec.rest_watts), neighbour_account});

  profile::GpuProfile gpu;
  profile::CallTable& calls = gpu.kernels.calls;
  for (std::size_t kernel = 0; kernel < scene.mix.watts.size(); ++kernel)
    calls.add_site({calls.add_frame(0, calls.add_function({.name = std::to_string(kernel)}), false)});
  attribute::KernelBinner binner;
  for (const PlannedKernel& each : plan_kernels(scene.mix)) {
    const std::int64_t start_ns =
        whole_ns(scene.seconds_without_context + start_up_seconds + each.start_seconds);
    const GpuWork work{start_ns, start_ns + whole_ns(each.seconds),
                       static_cast<float>(scene.mix.watts[each.kernel] - scene.card.rest_watts),
                       static_cast<std::uint16_t>(each.kernel)};
    card.add(work);
    alone.add(work);
    binner.add({work.start_ns, work.end_ns, work.account});
  }

  // A poll every 4 ms finds each step to within half of that, and the usual delay is taken off.
  attribute::GpuPool& pool = gpu.pools.emplace_back(attribute::GpuPool{.start_watts = 0.6 * spec.rest_watts});
  std::uniform_int_distribution<std::int64_t> poll_error_ns(-2'000'000, 2'000'000);
  profile::Run run;
  for (attribute::SensorStep step{.end_ns = first_step_ns, .doubt_ns = 5'000'000};
       binner.waiting_count() > 0;) {
    const double before_joules = card.counter_joules();
    step.start_ns = std::exchange(step.end_ns, card.next_step_ns() - 2'500'000 + poll_error_ns(random));
    alone.advance(card.next_step_ns());
    card.advance(card.next_step_ns());
    run.ledger.gpu += step.joules = card.counter_joules() - before_joules;
    pool.windows.push_back(binner.close(step));
  }
  gpu.set_costs(run);

  outcome.gpu_joules = run.ledger.gpu;
  outcome.unexplained_joules = gpu.shares->unexplained_joules;
  for (const domain::Warning& warning : gpu_warnings(gpu)) outcome.warning_codes.push_back(warning.code);
  for (const profile::GpuRow& row : gpu.rows()) {
    if (!row.is_kernel) continue;
    outcome.functions.push_back({alone.true_joules(std::stoul(row.name)), row.joules, row.seconds,
                                 row.margin_joules, row.power == profile::Power::resolved});
  }
  return outcome;
}

}  // namespace sim
