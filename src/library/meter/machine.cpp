#include "meter/machine.hpp"

#include <algorithm>
#include <utility>

#include "os/system.hpp"
#include "os/thread.hpp"

namespace joules::meter {
namespace {

constexpr std::int64_t slow_step_ns = 100'000'000;
// Checking the descriptors costs as much as a counter's read, so a meter in a tight loop does it only this
// often. A stream is checked every time, because a wrong read of one would take the program's bytes away.
constexpr std::int64_t descriptor_check_period_ns = 500'000;
constexpr std::int64_t least_suspension_ns = 100'000'000;

// The locks belong to the process, so that fork can take them all and the child finds none held.
struct Process {
  std::mutex registry_mutex;
  std::mutex slow_mutex;
  std::mutex fast_mutex;
  std::shared_ptr<Machine> machine;
  /// Guarded by fast_mutex. These are never closed, because the program may have reused their numbers.
  std::vector<std::unique_ptr<OpenFiles>> abandoned;
  std::atomic<unsigned> generation{1};
};

Process& process();

void lock_all() {
  process().registry_mutex.lock();
  process().slow_mutex.lock();
  process().fast_mutex.lock();
}

void unlock_all() {
  process().fast_mutex.unlock();
  process().slow_mutex.unlock();
  process().registry_mutex.unlock();
}

Process& process() {
  // Never destroyed: meters may be used by other static objects' destructors.
  static Process* const instance = [] {
    os::on_fork(lock_all, unlock_all, [] {
      ++process().generation;
      unlock_all();
    });
    return new Process;
  }();
  return *instance;
}

}  // namespace

std::shared_ptr<Machine> Machine::current() {
  source::Settings settings = source::Settings::from_environment();
  std::unique_lock lock(process().registry_mutex);
  std::shared_ptr<Machine>& shared = process().machine;
  const auto suits = [&](const source::Settings& wanted) {
    return shared && shared->settings() == wanted && shared->owns_descriptors();
  };
  if (suits(settings)) return shared;

  // Vendors' libraries may fork while they start or shut down, so neither happens under the lock.
  lock.unlock();
  auto other = std::make_shared<Machine>(std::move(settings));
  lock.lock();
  if (!suits(other->settings())) shared.swap(other);
  std::shared_ptr<Machine> machine = shared;
  lock.unlock();
  return machine;
}

Machine::Machine(source::Settings settings)
    : settings_(std::move(settings)),
      files_(std::make_unique<OpenFiles>(settings_)),
      context_(read_context(settings_, discovery())),
      asked_ns_(sensor_count()),
      poll_tick_ns_(slow_step_ns) {
  fast_.suspended_ns = slow_.suspended_ns = os::suspended_ns();
  fast_.mutex = &process().fast_mutex;
  slow_.mutex = &process().slow_mutex;
  for (const auto& sensor : discovery().sensors) {
    const Accumulator& accumulator = accumulators_.emplace_back(sensor->channel);
    if (!sensor->channel.problem.empty()) continue;
    Group& group = sensor->channel.slow ? slow_ : fast_;
    group.sensors.push_back(accumulators_.size() - 1);
    group.has_stream |= sensor->channel.is_stream;
    poll_tick_ns_ = std::min(poll_tick_ns_, accumulator.poll_period_ns());
  }
}

Machine::~Machine() {
  if (owns_descriptors()) return;
  const std::lock_guard lock(process().fast_mutex);
  process().abandoned.push_back(std::move(files_));
}

bool Machine::owns_descriptors() noexcept {
  if (!lost_descriptors_ && files_->marker.status().inode != files_->marker_inode) lost_descriptors_ = true;
  return !lost_descriptors_;
}

std::optional<source::CpuTime> Machine::read_cpu_time() noexcept {
  return owns_descriptors() ? files_->cpu_time.read() : std::nullopt;
}

std::int64_t Machine::read(Moment moment, std::span<Tally> tallies) noexcept {
  const bool has_slow = !slow_.sensors.empty() && moment != Moment::fast_only;
  if (has_slow && moment == Moment::start) read_slow_group(moment, tallies);
  const std::int64_t now_ns = read_group(fast_, moment, tallies);
  if (has_slow && moment != Moment::start) read_slow_group(moment, tallies);
  return now_ns;
}

void Machine::read_slow_group(Moment moment, std::span<Tally> tallies) noexcept {
  for (const std::size_t index : slow_.sensors) discovery().sensors[index]->watch();
  read_group(slow_, moment, tallies);
}

bool Machine::is_due(std::size_t sensor, Moment moment, std::int64_t now_ns) const noexcept {
  const std::int64_t age_ns = now_ns - asked_ns_[sensor];
  if (moment == Moment::poll) return age_ns >= accumulators_[sensor].poll_period_ns() - poll_tick_ns_ / 2;
  if (moment == Moment::start || moment == Moment::stop || !channel(sensor).slow) return true;
  return age_ns >= slow_step_ns && (moment == Moment::midway || channel(sensor).kind != Kind::gpu);
}

void Machine::check_for_suspension(Group& group) noexcept {
  const std::int64_t suspended_ns = os::suspended_ns();
  if (suspended_ns - group.suspended_ns >= least_suspension_ns) {
    for (const std::size_t index : group.sensors) accumulators_[index].note_suspended();
  }
  group.suspended_ns = std::max(group.suspended_ns, suspended_ns);
}

void Machine::ask(std::size_t index, Moment moment, std::int64_t now_ns) noexcept {
  asked_ns_[index] = now_ns;
  Accumulator& accumulator = accumulators_[index];
  source::Sensor& sensor = *discovery().sensors[index];
  source::Reading reading = sensor.read(now_ns);
  if (accumulator.is_decrease(reading)) reading = sensor.read(now_ns);
  accumulator.add(reading, now_ns);
  if (reading.error != 0 && moment == Moment::start) accumulator.forget_previous();
}

Tally Machine::read_one(std::size_t sensor) noexcept {
  discovery().sensors[sensor]->watch();
  const std::lock_guard lock(*slow_.mutex);
  check_for_suspension(slow_);
  ask(sensor, Moment::midway, os::monotonic_ns());
  return accumulators_[sensor].tally();
}

std::int64_t Machine::read_group(Group& group, Moment moment, std::span<Tally> tallies) noexcept {
  const std::lock_guard lock(*group.mutex);
  const std::int64_t now_ns = os::monotonic_ns();
  if (group.has_stream || now_ns - group.checked_ns >= descriptor_check_period_ns) {
    group.checked_ns = now_ns;
    owns_descriptors();
    check_for_suspension(group);
  }
  for (const std::size_t index : group.sensors) {
    Accumulator& accumulator = accumulators_[index];
    if (lost_descriptors_.load(std::memory_order_relaxed)) {
      accumulator.note_closed();
    } else if (is_due(index, moment, now_ns)) {
      ask(index, moment, now_ns);
    }
    if (!tallies.empty()) tallies[index] = accumulator.tally();
  }
  return now_ns;
}

std::optional<std::size_t> Machine::find_readable(
    const std::function<bool(const source::Channel&)>& test) const {
  for (std::size_t sensor = 0; sensor < sensor_count(); ++sensor) {
    if (channel(sensor).problem.empty() && test(channel(sensor))) return sensor;
  }
  return std::nullopt;
}

double Machine::resolution_seconds(std::size_t sensor) const {
  const std::lock_guard lock(*(discovery().sensors[sensor]->channel.slow ? slow_ : fast_).mutex);
  return accumulators_[sensor].resolution_seconds();
}

void Machine::add_user() {
  {
    const std::lock_guard lock(process().registry_mutex);
    ++users_;
  }
  ensure_poller();
}

void Machine::add_running() noexcept {
  running_.fetch_add(1, std::memory_order_relaxed);
  ensure_poller();
}

void Machine::ensure_poller() noexcept {
  const unsigned generation = process().generation.load(std::memory_order_relaxed);
  if (poller_generation_.load(std::memory_order_relaxed) == generation) return;
  if (poller_generation_.exchange(generation) == generation) return;
  // Without a poller, edges are still read, and a gap that could hide a wrap is still reported.
  os::start_background_thread([machine = shared_from_this()] { machine->poll_while_used(); });
}

void Machine::poll_while_used() noexcept {
  for (std::int64_t slept_ns = poll_tick_ns_;; slept_ns = slept_ns % os::second_ns + poll_tick_ns_) {
    os::sleep_ns(poll_tick_ns_);
    if (running_.load(std::memory_order_relaxed) > 0) read(Moment::poll, {});
    // After pthread_exit in main, a meter that is left must not keep the process alive.
    const bool is_alone = slept_ns >= os::second_ns && os::is_last_thread();
    const std::lock_guard lock(process().registry_mutex);
    if (users_ == 0 || is_alone) {
      poller_generation_ = 0;
      return;
    }
  }
}

}  // namespace joules::meter
