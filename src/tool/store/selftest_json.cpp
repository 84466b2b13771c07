#include "domain/measurement.hpp"
#include "store/result_json.hpp"

namespace joules::store {
namespace {

using KernelNames = std::array<const char*, selftest::kernel_count>;

void write_steps(text::JsonWriter& json, const selftest::CounterSteps& steps) {
  json.key("step_seconds").number(steps.step_seconds);
  json.key("step_jitter_seconds").number(steps.jitter_seconds);
}

void write_trial(text::JsonWriter& json, const selftest::Trial& trial, const KernelNames& names,
                 const char* time_key) {
  json.key("kernels").begin_array();
  for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel)
    json.begin_object()
        .key("name")
        .string(names[kernel])
        .key("watts")
        .number(trial.kernel_watts()[kernel])
        .end();
  json.end();
  json.key("truth_error").number(trial.truth_error());
  json.key("kernels_differ").boolean(trial.kernels_differ());
  json.key("mixes").begin_array();
  for (const selftest::Mix& mix : trial.mixes) {
    json.begin_object().key("call_seconds").number(mix.call_seconds);
    json.key("misplaced").number(trial.misplaced(mix.joules));
    json.key("misplaced_by_time").number(trial.misplaced(mix.seconds));
    json.key("kernels").begin_array();
    for (std::size_t kernel = 0; kernel < selftest::kernel_count; ++kernel) {
      json.begin_object().key("name").string(names[kernel]);
      json.key("joules").number(mix.joules[kernel]);
      json.key("margin_joules").number(mix.margin_joules[kernel]);
      json.key(time_key).number(mix.seconds[kernel]);
      json.key("power_resolved").boolean(mix.is_resolved[kernel]).end();
    }
    json.end().end();
  }
  json.end();
}

void write_cpu_selftest(text::JsonWriter& json, const selftest::CpuResult& cpu) {
  json.key("sampler").string_or_null(cpu.sampler);
  write_steps(json, cpu.steps);
  json.key("window_seconds").number(cpu.window_seconds);
  json.key("window_noise").number(cpu.noise);
  json.key("idle_watts").number(cpu.idle_watts);
  json.key("wake_watts").number(cpu.wake_watts);
  write_trial(json, cpu, selftest::kernel_names, "cpu_seconds");
}

void write_gpu_selftest(text::JsonWriter& json, const selftest::GpuResult& gpu) {
  json.begin_object().key("domain").string(gpu.domain).key("model").string(gpu.model);
  write_steps(json, gpu.steps);
  json.key("idle_watts").number(gpu.rest.counter_watts);
  json.key("square_period_seconds").number(gpu.square_period_seconds);
  json.key("counter_swing").number(gpu.counter_swing()).key("gauge_swing").number(gpu.gauge_swing());
  json.key("polling_change").number(gpu.polling_change());
  write_trial(json, gpu, selftest::gpu_kernel_names, "seconds");
  json.key("loads").begin_array();
  for (const auto& [name, load] :
       {std::pair("rest", &gpu.rest), std::pair("steady", &gpu.steady), std::pair("square", &gpu.square),
        std::pair("polled", &gpu.polled), std::pair("unpolled", &gpu.unpolled)}) {
    json.begin_object().key("name").string(name).key("counter_watts").number(load->counter_watts);
    json.key("gauge_watts").number(load->gauge_watts).key("readings").begin_array();
    for (const selftest::GpuReading& reading : load->readings)
      json.numbers({reading.seconds, reading.counter_joules, reading.gauge_watts});
    json.end().end();
  }
  json.end().end();
}

}  // namespace

std::string selftest_json(const selftest::Result& result) {
  // The file is meant to be sent to strangers.
  domain::Context context = domain::context_of(result.measurement);
  context.host.clear();
  text::JsonWriter json;
  domain::begin_document(json, "selftest", result.warnings, context);
  selftest::CpuResult untested;
  untested.rounds_watts.fill({NAN, NAN, NAN});
  write_cpu_selftest(json, result.cpu.value_or(untested));
  json.key("gpu");
  if (result.gpu) write_gpu_selftest(json, *result.gpu);
  if (!result.gpu) json.null();
  json.key("probe").begin_object();
  domain::write_measurement(json, result.measurement);
  return json.end().end().take();
}

}  // namespace joules::store
