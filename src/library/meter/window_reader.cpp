#include "meter/window_reader.hpp"

#include <algorithm>
#include <utility>

#include "os/system.hpp"

namespace joules::meter {
namespace {

constexpr std::int64_t longest_window_ns = 1'200'000'000;

}  // namespace

WindowReader::WindowReader(const std::shared_ptr<Machine>& machine, double cpu_time_period_seconds)
    : intervals_(machine),
      cpu_time_reader_(machine->settings()),
      taken_joules_(machine->sensor_count()),
      start_ns_(intervals_.start()),
      taken_ns_(start_ns_),
      read_ns_(start_ns_),
      cpu_time_(cpu_time_reader_.read().value_or(source::CpuTime{})),
      cpu_time_period_seconds_(cpu_time_period_seconds) {}

bool WindowReader::advance(Machine::Moment moment) {
  read_ns_ = intervals_.refresh(moment);
  return read_ns_ - taken_ns_ >= longest_window_ns || cpu_counters_moved();
}

bool WindowReader::cpu_counters_moved() const {
  const source::Sensors& sensors = intervals_.machine().discovery().sensors;
  for (std::size_t index = 0; index < sensors.size(); ++index) {
    const source::Channel& channel = sensors[index]->channel;
    if (!channel.in_total || !channel.problem.empty() || channel.kind == Kind::gpu ||
        channel.kind == Kind::dram)
      continue;
    if (intervals_.interval_joules(index) == taken_joules_[index]) return false;
    if (channel.method == source::Method::gauge &&
        os::to_seconds(read_ns_ - taken_ns_) < channel.resolution_seconds)
      return false;
  }
  return true;
}

WindowReader::Reading WindowReader::take() {
  Reading reading{.start_ns = std::exchange(taken_ns_, read_ns_),
                  .end_ns = read_ns_,
                  .sensor_joules = std::vector<double>(taken_joules_.size())};
  attribute::Window& window = reading.window;
  window.seconds = os::to_seconds(reading.end_ns - reading.start_ns);

  const source::Sensors& sensors = intervals_.machine().discovery().sensors;
  for (std::size_t index = 0; index < sensors.size(); ++index) {
    const source::Channel& channel = sensors[index]->channel;
    if (!channel.problem.empty()) continue;
    const double joules = intervals_.interval_joules(index) - taken_joules_[index];
    taken_joules_[index] = intervals_.interval_joules(index);
    reading.sensor_joules[index] = joules;
    if (channel.in_total) (channel.kind == Kind::gpu ? reading.gpu_joules : window.joules) += joules;
  }
  cpu_time_age_seconds_ += window.seconds;
  if (cpu_time_age_seconds_ >= cpu_time_period_seconds_ || !intervals_.running()) {
    window.other_cpu_seconds = take_busy_seconds(std::exchange(cpu_time_age_seconds_, 0));
  }
  return reading;
}

double WindowReader::take_busy_seconds(double elapsed_seconds) {
  const auto now = cpu_time_reader_.read();
  if (!now) return 0;
  const source::CpuTime before = std::exchange(cpu_time_, *now);
  if (cpu_time_reader_.is_idle_time_exact())
    return intervals_.machine().context().cpu.threads * elapsed_seconds -
           (now->idle_seconds - before.idle_seconds);
  return now->busy_seconds - before.busy_seconds;
}

attribute::PowerWeights weights_of_estimate(const domain::PowerModel& model, int threads,
                                            double baseline_watts) {
  const double cpu_watts = std::max(0.0, model.watts_at(1.0 / threads) - model.watts_at(0));
  return {.static_watts = model.watts_at(0),
          .baseline_watts = baseline_watts,
          .mean_watts = cpu_watts,
          .other_watts = cpu_watts};
}

}  // namespace joules::meter
