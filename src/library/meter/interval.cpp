#include "meter/interval.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace joules::meter {

Intervals::Intervals(std::shared_ptr<Machine> machine)
    : machine_(std::move(machine)),
      at_start_(machine_->sensor_count()),
      latest_(machine_->sensor_count()),
      sums_(machine_->sensor_count()),
      timing_{.start_unix_ns = os::unix_ns()} {
  machine_->add_user();
}

Intervals::Intervals(const Intervals& other)
    : machine_(other.machine_),
      at_start_(other.at_start_),
      latest_(other.latest_),
      sums_(other.sums_),
      timing_(other.timing_),
      start_ns_(other.start_ns_),
      latest_ns_(other.latest_ns_),
      running_(other.running_) {
  machine_->add_user();
  if (running_) machine_->add_running();
}

Intervals::~Intervals() {
  if (running_) machine_->remove_running();
  machine_->remove_user();
}

std::int64_t Intervals::start() noexcept {
  running_ = true;
  machine_->add_running();
  start_ns_ = machine_->read(Machine::Moment::start, at_start_);
  if (timing_.intervals == 0) timing_.start_unix_ns = os::unix_ns() - (os::monotonic_ns() - start_ns_);
  return start_ns_;
}

std::int64_t Intervals::stop() noexcept {
  latest_ns_ = machine_->read(Machine::Moment::stop, latest_);
  machine_->remove_running();
  running_ = false;
  close_into(sums_, timing_);
  return latest_ns_;
}

std::int64_t Intervals::refresh(Machine::Moment moment) noexcept {
  machine_->ensure_poller();
  latest_ns_ = machine_->read(moment, latest_);
  return latest_ns_;
}

void Intervals::restart_at_latest() noexcept {
  std::copy(latest_.begin(), latest_.end(), at_start_.begin());
  start_ns_ = latest_ns_;
}

void Intervals::close_into(std::vector<Sum>& sums, Timing& timing) const noexcept {
  for (std::size_t sensor = 0; sensor < sums.size(); ++sensor)
    sums[sensor].add(at_start_[sensor], latest_[sensor]);
  timing.total_ns += latest_ns_ - start_ns_;
  ++timing.intervals;
}

Measurement Intervals::result(domain::Warnings warnings) const {
  std::vector<Sum> sums = sums_;
  Timing timing = timing_;
  if (running_ && latest_ns_ > start_ns_) close_into(sums, timing);
  return judge(*machine_, sums, timing, std::move(warnings));
}

}  // namespace joules::meter
