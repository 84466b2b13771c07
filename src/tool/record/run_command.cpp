#include "record/run_command.hpp"

#include <algorithm>

#include "attribute/program_share.hpp"
#include "os/system.hpp"
#include "process/process_tree.hpp"
#include "process/work_file.hpp"
#include "record/machine_watch.hpp"

namespace joules::record {
namespace {

constexpr std::int64_t usual_slice_ns = 50'000'000;
constexpr std::int64_t checkpoint_period_ns = 1'000'000'000;
// Walking a tree of thousands of threads takes milliseconds: the period grows to keep that to 1 % of a CPU.
constexpr std::int64_t rest_per_unit_of_work = 100;

}  // namespace

profile::Run run_command(const Setup& setup, process::Launch launch, RunObserver* observer) {
  const domain::Context& context = setup.machine->context();
  std::optional<attribute::PowerWeights> fixed_weights;
  if (context.estimate)
    fixed_weights =
        meter::weights_of_estimate(*context.estimate, context.cpu.threads, setup.baseline_cpu_watts());
  attribute::ProgramShare share(setup.baseline_cpu_watts(), fixed_weights);

  const std::int64_t slice_period_ns = os::resolved_by_cpu_clock_ns(usual_slice_ns);
  launch.user = setup.options.user;
  const process::WorkFile work_file(launch);
  process::Child child(launch);
  process::ProcessTreeClock program_clock(child.pid());
  program_clock.advance();  // the fork is Joules' work
  if (observer != nullptr) observer->begin(child.pid(), MachineWatch::domain_names(*setup.machine));

  double program_cpu_seconds = 0;
  const auto record = [&](profile::Slice slice, double cpu_seconds) {
    slice.add_activity({.cpu_seconds = cpu_seconds});
    slice.window.running_seconds = std::min(cpu_seconds, slice.window.seconds);
    program_cpu_seconds += cpu_seconds;
    if (observer != nullptr) observer->add(slice);
    share.add(std::move(slice.window), slice.gpu_joules);
  };

  MachineWatch watch(setup.machine);
  const auto run_so_far = [&] {
    profile::Run run = setup.begin_run(watch.result());
    run.command = launch.arguments;
    run.program_cpu_seconds = program_cpu_seconds;
    return run;
  };
  child.release();
  std::int64_t checkpoint_ns = watch.start_ns();
  std::optional<process::ChildEnd> end;
  for (std::int64_t due_ns = watch.start_ns() + slice_period_ns; !(end = child.wait_until(due_ns));) {
    const std::int64_t now_ns = os::monotonic_ns();
    if (now_ns < due_ns) continue;
    const std::int64_t cpu_before_ns = os::process_cpu_ns();
    auto slice = watch.poll();
    if (slice) record(std::move(*slice), program_clock.advance());
    if (slice && observer != nullptr && now_ns - checkpoint_ns >= checkpoint_period_ns) {
      observer->checkpoint(run_so_far());
      checkpoint_ns = now_ns;
    }
    const std::int64_t work_ns = os::process_cpu_ns() - cpu_before_ns - os::cpu_clock_step_ns();
    due_ns = now_ns + std::clamp(rest_per_unit_of_work * work_ns, slice_period_ns, 20 * usual_slice_ns);
    due_ns = watch.aligned_ns(due_ns, slice_period_ns);
  }
  profile::Slice last = watch.finish();
  record(std::move(last), program_clock.finish(end->cpu_seconds));

  profile::Run run = run_so_far();
  run.exit_status = end->exit_status;
  run.set_ledger(share.finish());
  program_clock.add_warnings(run.warnings);
  if (std::isnan(run.work)) run.work = work_file.read(run.warnings);
  if (observer != nullptr) observer->end(run);
  return run;
}

}  // namespace joules::record
