#include "record/gpu/gpu_hint.hpp"

#include "domain/measurement.hpp"
#include "record/gpu/gpu_tracing.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr double least_times_rest = 1.5;
// A desktop's GPU doubles its few watts whenever a window moves.
constexpr double least_watts_above_rest = 15;

}  // namespace

GpuHint::GpuHint(meter::Machine& machine) {
  const std::vector<std::size_t> sensors = nvidia_sensors(machine);
  const std::vector<double> watts = read_nvidia_watts(machine);
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    if (watts[i] > 0) rest_watts_.emplace_back(machine.channel(sensors[i]).name, watts[i]);
  }
}

domain::Warnings GpuHint::warnings(const profile::Run& run) const {
  for (const auto& [name, rest_watts] : rest_watts_) {
    const detail::DomainData* gpu = domain::find_domain(run.measurement, name);
    if (gpu == nullptr || gpu->quality >= Quality::unresolved) continue;
    const double watts = gpu->joules / run.measurement.seconds();
    if (watts < std::max(least_times_rest * rest_watts, rest_watts + least_watts_above_rest)) continue;
    return {{"busy_gpu", name + " drew " + text::watts(watts) + ", against " + text::watts(rest_watts) +
                             " before the program, and GPU energy is not included in any function's row; "
                             "profile with --gpu-kernels to see it by kernel"}};
  }
  return {};
}

}  // namespace joules::record
