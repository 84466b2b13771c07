#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

// A sensor that sees all of each step swings by a few percent, and one that sees a quarter by all.
constexpr double least_blind_swing = 0.4;
constexpr double most_sensor_disagreement = 0.05;

std::string mixes_table(const selftest::Trial& trial) {
  text::Table table("rrrrr");
  table.add_row({"calls of", "by Joules", "by time shares", "powers resolved", "intervals that held"});
  for (const selftest::Mix& mix : trial.mixes) {
    int resolved = 0;
    int covered = 0;
    for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel) {
      resolved += mix.is_resolved[kernel] ? 1 : 0;
      covered += trial.is_covered(mix, kernel) ? 1 : 0;
    }
    const std::string of_all = " of " + std::to_string(selftest::kernel_count);
    table.add_row({text::seconds(mix.call_seconds), text::percent(trial.misplaced(mix.joules)),
                   text::percent(trial.misplaced(mix.seconds)), std::to_string(resolved) + of_all,
                   std::to_string(covered) + of_all});
  }
  return table.render("  ");
}

std::string trial_text(const selftest::Trial& trial, const std::string& method) {
  if (!trial.kernels_differ()) {
    return "The kernels differ too little to tell how well a profile divides energy here.\n"
           "For these test loops, splitting by time alone would misplace only " +
           text::percent(trial.misplaced({1, 1, 1})) +
           " of the energy,\nand two measurements of their true power differ by " +
           text::percent(trial.truth_error()) + ".\n";
  }
  return "Energy that is misplaced when the kernels are mixed (" + method + ")\n" + mixes_table(trial) +
         "\nThe kernels are test loops that take turns, in calls of the length shown. Energy is misplaced\n"
         "if Joules's profile, or a split by time alone (time shares), gives it to the wrong kernel.\n"
         "The truth is each kernel's power alone. Two measurements of it differ by " +
         text::percent(trial.truth_error()) + " of the energy.\n";
}

std::vector<std::string> step_row(const selftest::CounterSteps& steps) {
  return {"step", text::seconds(steps.step_seconds),
          "± " + text::seconds(steps.jitter_seconds) + ", between two updates of the counter"};
}

std::string cpu_selftest_text(const selftest::CpuResult& result) {
  text::Table counter("lrl");
  counter.add_row(step_row(result.steps));
  counter.add_row({"noise", text::percent(result.noise),
                   "in windows of " + text::seconds(result.window_seconds) + ", under a steady load"});
  text::Table power("lrl");
  power.add_row({"idle", text::watts(result.idle_watts), ""});
  power.add_row({"first core's step", text::watts(result.wake_watts),
                 std::isnan(result.wake_watts) ? "measuring it needs two CPUs"
                                               : "the first busy core adds this much more than the second"});
  for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel)
    power.add_row({std::string(selftest::kernel_names[kernel]) + " kernel",
                   text::watts(result.kernel_watts()[kernel]), "alone on one thread"});
  return "The counter\n" + counter.render("  ") + "\nMeasured power of the CPU and DRAM\n" +
         power.render("  ") + "\n" + trial_text(result, result.sampler + " sampler");
}

std::string swing_words(double swing) {
  if (!std::isfinite(swing)) return "not known";
  return swing >= least_blind_swing ? "it sees only a part of each step, and can miss short kernels"
                                    : "it sees each step whole";
}

std::string gpu_selftest_text(const selftest::GpuResult& gpu) {
  text::Table loads("lrrrl");
  loads.add_row({"load", "counter", "power reading", "difference", ""});
  for (const auto& [name, load] : {std::pair<std::string, const selftest::GpuLoad*>("at rest", &gpu.rest),
                                   {"steady", &gpu.steady},
                                   {"square, " + text::seconds(gpu.square_period_seconds), &gpu.square}}) {
    const double difference = load->counter_watts / load->gauge_watts - 1;
    loads.add_row({name, text::watts(load->counter_watts), text::watts(load->gauge_watts),
                   text::percent(difference),
                   std::abs(difference) > most_sensor_disagreement ? "they disagree" : ""});
  }
  text::Table counter("lrl");
  counter.add_row(step_row(gpu.steps));
  counter.add_row(
      {"swing under the square load", text::percent(gpu.counter_swing()), swing_words(gpu.counter_swing())});
  counter.add_row(
      {"the power reading's swing", text::percent(gpu.gauge_swing()), swing_words(gpu.gauge_swing())});
  counter.add_row({"change when polled at 1 kHz", text::percent(gpu.polling_change()),
                   std::abs(gpu.polling_change()) > most_sensor_disagreement
                       ? "polling changes the count, so --gpu-kernels and other monitors do too"
                       : "polling does not change the count"});
  text::Table power("lr");
  for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel)
    power.add_row({std::string(selftest::gpu_kernel_names[kernel]) + " kernel",
                   text::watts(gpu.kernel_watts()[kernel])});
  return gpu.domain + ": " + text::printable(gpu.model) + "\n\nThe GPU's energy counter\n" +
         counter.render("  ") + "\n" + loads.render("  ") + "\nThe GPU's power with each kernel alone\n" +
         power.render("  ") + "\n" + trial_text(gpu, "timed from the host");
}

}  // namespace

std::string selftest_text(const selftest::Result& result) {
  return cpu_text(result.measurement) + "\n" + (result.cpu ? "\n" + cpu_selftest_text(*result.cpu) : "") +
         (result.gpu ? "\n" + gpu_selftest_text(*result.gpu) : "");
}

}  // namespace joules::report
