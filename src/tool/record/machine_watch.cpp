#include "record/machine_watch.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "os/system.hpp"

namespace joules::record {

MachineWatch::MachineWatch(const std::shared_ptr<meter::Machine>& machine)
    : domain_names_(domain_names(*machine)),
      reader_(machine, attribute::least_block_seconds),
      own_cpu_ns_(os::process_cpu_ns()) {
  for (const auto& sensor : machine->discovery().sensors) {
    domain_of_sensor_.push_back(std::find(domain_names_.begin(), domain_names_.end(), sensor->channel.name) -
                                domain_names_.begin());
  }
}

std::vector<std::string> MachineWatch::domain_names(const meter::Machine& machine) {
  std::set<std::string> names;
  for (const auto& sensor : machine.discovery().sensors) {
    if (sensor->channel.problem.empty()) names.insert(sensor->channel.name);
  }
  return {names.begin(), names.end()};
}

std::optional<profile::Slice> MachineWatch::poll() {
  if (!reader_.advance(meter::Machine::Moment::midway)) return std::nullopt;
  return close_slice();
}

profile::Slice MachineWatch::finish() {
  reader_.stop();
  return close_slice();
}

profile::Slice MachineWatch::close_slice() {
  meter::WindowReader::Reading reading = reader_.take();
  profile::Slice slice{.start_ns = reading.start_ns - start_ns(),
                       .end_ns = reading.end_ns - start_ns(),
                       .domain_joules = std::vector<double>(domain_names_.size()),
                       .gpu_joules = reading.gpu_joules,
                       .window = std::move(reading.window)};
  const meter::Intervals& intervals = reader_.intervals();
  const source::Sensors& sensors = intervals.machine().discovery().sensors;
  for (std::size_t index = 0; index < sensors.size(); ++index) {
    if (!sensors[index]->channel.problem.empty()) continue;
    slice.domain_joules[domain_of_sensor_[index]] +=
        intervals.is_live(index) ? reading.sensor_joules[index] : NAN;
  }

  const std::int64_t own_cpu_ns = os::process_cpu_ns();
  slice.window.profiler_cpu_seconds = os::to_seconds(own_cpu_ns - std::exchange(own_cpu_ns_, own_cpu_ns));
  slice.window.other_cpu_seconds -= slice.window.profiler_cpu_seconds;
  return slice;
}

}  // namespace joules::record
