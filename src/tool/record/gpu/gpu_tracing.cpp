#include "record/gpu/gpu_tracing.hpp"

#include <unistd.h>

#include <numeric>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "record/gpu/step_finder.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

constexpr int listening_wait_ms = 50;
// Two flushes of the tracer, or a few steps of a sensor.
constexpr std::int64_t longest_finish_ns = 500'000'000;
constexpr std::int64_t longest_last_step_ns = 150'000'000;
// The kernels of a GPU without a sensor get windows of this length.
constexpr std::int64_t unmetered_step_ns = 500'000'000;
// An RTX 3090 with a context rests at 36 % of its limit.
constexpr double most_rest_share_of_limit = 0.45;

std::string other_injection() { return os::environment(sample::cuda_injection_variable).value_or(""); }

std::vector<std::string> uuids_of(const meter::Machine& machine, const std::vector<std::size_t>& sensors) {
  std::vector<std::string> uuids;
  uuids.reserve(sensors.size());
  for (const std::size_t sensor : sensors) uuids.push_back(machine.channel(sensor).uuid);
  return uuids;
}

}  // namespace

std::vector<std::size_t> nvidia_sensors(const meter::Machine& machine) {
  std::vector<std::size_t> sensors;
  for (std::size_t sensor = 0; sensor < machine.sensor_count(); ++sensor) {
    const source::Channel& channel = machine.channel(sensor);
    if (channel.name.starts_with(domain::nvidia_gpu.stem) && channel.problem.empty() &&
        channel.belongs_to_job)
      sensors.push_back(sensor);
  }
  return sensors;
}

std::vector<double> read_nvidia_watts(meter::Machine& machine) {
  std::vector<double> watts;
  for (const std::size_t sensor : nvidia_sensors(machine)) watts.push_back(machine.read_one(sensor).watts);
  return watts;
}

GpuTracing::GpuTracing(std::shared_ptr<meter::Machine> machine, process::Launch& launch)
    : machine_(std::move(machine)), collector_(uuids_of(*machine_, sensors_)) {
  if (other_injection().empty())
    channel_.emplace(launch.environment, launch.user ? launch.user->id : ::geteuid());
}

void GpuTracing::open() {
  listening_ = std::async(std::launch::async, [this] { listen(); });
}

std::vector<attribute::GpuPool> GpuTracing::pools() const {
  std::vector<attribute::GpuPool> pools(sensors_.size() + 1);
  for (std::size_t pool = 0; pool < sensors_.size(); ++pool) {
    const source::Channel& channel = machine_->channel(sensors_[pool]);
    pools[pool] = {channel.name, channel.uuid, start_watts_[pool]};
  }
  return pools;
}

void GpuTracing::listen() {
  const auto hear = [&](std::uint64_t connection, std::span<sample::CudaEvent> events) {
    const std::lock_guard lock(mutex_);
    collector_.add(connection, events, os::monotonic_ns());
  };
  while (!is_stopping_) {
    if (channel_) channel_->receive(listening_wait_ms, hear);
    if (!channel_) ::usleep(1000 * listening_wait_ms);
    const std::lock_guard lock(mutex_);
    collector_.close_steps(os::monotonic_ns(), false);
  }
  // A process that has just ended may not have been heard yet.
  const std::int64_t deadline_ns = os::monotonic_ns() + longest_finish_ns;
  while (channel_ && channel_->receive(0, hear) && os::monotonic_ns() < deadline_ns) {
  }
}

void GpuTracing::start(std::int64_t start_ns) {
  // No GPU is asked anew here, so these are the readings that the meter began with.
  std::vector<meter::Tally> tallies(machine_->sensor_count());
  machine_->read(meter::Machine::Moment::cpu_only, tallies);
  const std::lock_guard lock(mutex_);
  collector_.start(start_ns_ = start_ns);
  timing_ = std::async(std::launch::async, [this, tallies] { time_steps(tallies); });
}

void GpuTracing::time_steps(const std::vector<meter::Tally>& at_start) {
  process::ask_for_prompt_wakeups();
  std::vector<StepFinder> finders;
  finders.reserve(sensors_.size());
  for (const std::size_t sensor : sensors_)
    finders.emplace_back(start_ns_, at_start[sensor].joules,
                         machine_->channel(sensor).method == source::Method::gauge);
  // The collector may be busy for longer than a step's edge can wait.
  std::vector<std::pair<std::size_t, attribute::SensorStep>> found;
  for (std::int64_t unmetered_ns = start_ns_;;) {
    const bool is_last = is_stopping_;
    std::int64_t due_ns = os::monotonic_ns() + listening_wait_ms * std::int64_t{1'000'000};
    for (std::size_t pool = 0; pool < finders.size(); ++pool) {
      if (const std::int64_t before_ns = os::monotonic_ns(); before_ns >= finders[pool].due_ns()) {
        const double joules = machine_->read_one(sensors_[pool]).joules;
        if (const auto step = finders[pool].add(std::midpoint(before_ns, os::monotonic_ns()), joules))
          found.emplace_back(pool, *step);
      }
      due_ns = std::min(due_ns, finders[pool].due_ns());
    }
    if (const std::int64_t now_ns = os::monotonic_ns(); is_last || now_ns - unmetered_ns >= unmetered_step_ns)
      found.emplace_back(finders.size(), attribute::SensorStep{std::exchange(unmetered_ns, now_ns), now_ns});
    std::unique_lock lock(mutex_, std::defer_lock);
    if (is_last) lock.lock();
    if (!found.empty() && (is_last || lock.try_lock())) {
      for (const auto& [pool, step] : std::exchange(found, {})) {
        collector_.add(pool, step);
        if (pool < finders.size()) stepped_until_ns_[pool] = step.end_ns;
      }
      lock.unlock();
    }
    if (is_last) return;
    os::sleep_real_ns(std::max<std::int64_t>(0, due_ns - os::monotonic_ns()));
  }
}

void GpuTracing::stop_threads() {
  is_stopping_ = true;
  for (std::future<void>* thread : {&listening_, &timing_}) {
    if (thread->valid()) thread->wait();
  }
}

void GpuTracing::wait_until(const std::function<bool()>& is_done, std::int64_t longest_ns) {
  const std::int64_t deadline_ns = os::monotonic_ns() + longest_ns;
  for (std::unique_lock lock(mutex_); !is_done() && os::monotonic_ns() < deadline_ns; lock.lock()) {
    lock.unlock();
    os::sleep_real_ns(2'000'000);
  }
}

void GpuTracing::await_last_step() {
  wait_until([&] { return !collector_.awaits_a_step(); }, longest_last_step_ns);
}

void GpuTracing::finish(std::int64_t end_ns) {
  const auto has_ended = [&](std::int64_t ns) { return ns - start_ns_ >= end_ns; };
  wait_until(
      [&] {
        return has_ended(collector_.complete_until_ns(os::monotonic_ns())) &&
               std::all_of(stepped_until_ns_.begin(), stepped_until_ns_.end(), has_ended);
      },
      longest_finish_ns);
  stop_threads();
  listening_.get();
  timing_.get();
  channel_.reset();
  collector_.close_steps(os::monotonic_ns(), true);
}

KernelDelivery GpuTracing::take() {
  const std::lock_guard lock(mutex_);
  return collector_.take();
}

domain::Warnings GpuTracing::warnings() const {
  domain::Warnings warnings = collector_.warnings();
  if (!other_injection().empty()) {
    warnings = {
        {"no_gpu_kernels", std::string("there are no GPU kernels: CUDA allows only one tracer, and ") +
                               sample::cuda_injection_variable + " names another tool's, " +
                               text::quoted(other_injection()) + "; unset it"}};
  }
  for (std::size_t pool = 0; pool < sensors_.size(); ++pool) {
    const source::Channel& gpu = machine_->channel(sensors_[pool]);
    if (gpu.enforced_watts <= 0 || start_watts_[pool] <= most_rest_share_of_limit * gpu.enforced_watts)
      continue;
    warnings.push_back(
        {"gpu_in_use:" + gpu.name,
         gpu.name + " drew " + text::watts(start_watts_[pool]) +
             " before the program began; if another process works on it all the time, that is mistaken for "
             "power at rest, and is included in the kernels' joules; see `nvidia-smi`"});
  }
  return warnings;
}

}  // namespace joules::record
