#include "meter/window_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "os/system.hpp"

namespace joules::meter {
namespace {

constexpr std::int64_t longest_window_ns = 1'200'000'000;

}  // namespace

std::vector<std::string> readable_domain_names(const Machine& machine) {
  std::set<std::string> names;
  for (const auto& sensor : machine.discovery().sensors) {
    if (sensor->channel.problem.empty()) names.insert(sensor->channel.name);
  }
  return {names.begin(), names.end()};
}

WindowReader::WindowReader(const std::shared_ptr<Machine>& machine, double cpu_time_period_seconds)
    : intervals_(machine),
      domain_names_(readable_domain_names(*machine)),
      taken_joules_(machine->sensor_count()),
      start_ns_(intervals_.start()),
      taken_ns_(start_ns_),
      read_ns_(start_ns_),
      cpu_time_(machine->read_cpu_time().value_or(source::CpuTime{})),
      cpu_time_period_seconds_(cpu_time_period_seconds) {}

bool WindowReader::advance(Machine::Moment moment) {
  read_ns_ = intervals_.refresh(moment);
  return read_ns_ - taken_ns_ >= longest_window_ns || cpu_counters_moved();
}

bool WindowReader::cpu_counters_moved() const {
  for (std::size_t index = 0; index < taken_joules_.size(); ++index) {
    const source::Channel& channel = intervals_.machine().channel(index);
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

attribute::Window WindowReader::take() {
  attribute::Window window{.start_ns = std::exchange(taken_ns_, read_ns_) - start_ns_,
                           .end_ns = read_ns_ - start_ns_,
                           .domain_joules = std::vector<double>(domain_names_.size())};

  for (std::size_t index = 0; index < taken_joules_.size(); ++index) {
    const source::Channel& channel = intervals_.machine().channel(index);
    if (!channel.problem.empty()) continue;
    const double joules = intervals_.interval_joules(index) - taken_joules_[index];
    taken_joules_[index] = intervals_.interval_joules(index);
    const auto name = std::lower_bound(domain_names_.begin(), domain_names_.end(), channel.name);
    window.domain_joules[name - domain_names_.begin()] += intervals_.is_live(index) ? joules : NAN;
    if (channel.in_total)
      (domain::pool_of(channel.kind) == domain::Pool::cpu ? window.joules : window.gpu_joules) += joules;
  }
  cpu_time_age_seconds_ += window.seconds();
  if (cpu_time_age_seconds_ >= cpu_time_period_seconds_ || !intervals_.running()) {
    window.other_cpu_seconds = take_busy_seconds(std::exchange(cpu_time_age_seconds_, 0));
  }
  return window;
}

double WindowReader::take_busy_seconds(double elapsed_seconds) {
  const auto now = intervals_.machine().read_cpu_time();
  if (!now) return 0;
  const source::CpuTime before = std::exchange(cpu_time_, *now);
  if (intervals_.machine().is_idle_time_exact())
    return intervals_.machine().context().cpu.threads * elapsed_seconds -
           (now->idle_seconds - before.idle_seconds);
  return now->busy_seconds - before.busy_seconds;
}

}  // namespace joules::meter
