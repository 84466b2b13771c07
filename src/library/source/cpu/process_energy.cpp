#include "source/cpu/process_energy.hpp"

#include <algorithm>
#include <map>

namespace joules::source::process_energy {
namespace {

class RunningSum {
 public:
  explicit RunningSum(std::function<std::vector<Process>()> list_processes)
      : list_(std::move(list_processes)) {}

  Reading operator()(std::int64_t /*now_ns*/) {
    const std::vector<Process> processes = list_();
    if (processes.empty()) return {.error = 1};
    std::map<std::pair<int, std::uint64_t>, std::uint64_t> seen;
    std::uint64_t added_nanojoules = 0;
    std::uint64_t newest_start_time = newest_start_time_;
    for (const Process& process : processes) {
      const auto before = seen_.find({process.id, process.start_time});
      if (before != seen_.end()) {
        added_nanojoules += process.nanojoules - std::min(before->second, process.nanojoules);
      } else if (process.start_time > newest_start_time_) {
        // An old process that could not be seen before would bring the energy of its whole life.
        added_nanojoules += process.nanojoules;
      }
      seen[{process.id, process.start_time}] = process.nanojoules;
      newest_start_time = std::max(newest_start_time, process.start_time);
    }
    seen_ = std::move(seen);
    newest_start_time_ = newest_start_time;
    nanojoules_ += added_nanojoules;
    return {.count = nanojoules_};
  }

 private:
  std::function<std::vector<Process>()> list_;
  std::map<std::pair<int, std::uint64_t>, std::uint64_t> seen_;
  std::uint64_t newest_start_time_ = 0;
  std::uint64_t nanojoules_ = 0;
};

}  // namespace

Finding find_in(std::function<std::vector<Process>()> list_processes) {
  const Channel channel = named(
      domain::package, "0",
      {.resolution_seconds = 0.01,  // the scheduler's time slice
       .joules_per_count = 1e-9,
       .slow = true,
       .blind_spot = "it is the CPU energy that the kernel charges to this user's processes, without idle "
                     "power, other users, and what a process used after it was last seen"});
  auto sensor = make_sensor(channel, RunningSum(std::move(list_processes)), [](int /*error*/) {
    return std::string("the kernel lists no process's energy");
  });
  if (sensor->read(0).count == 0)
    return {.reason =
                "the kernel charges no energy to processes: that needs Apple silicon and macOS 13, outside a "
                "virtual machine"};
  Finding finding;
  finding.sensors.push_back(std::move(sensor));
  return finding;
}

}  // namespace joules::source::process_energy
