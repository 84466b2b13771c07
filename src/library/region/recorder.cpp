#include "region/recorder.hpp"

#include <algorithm>
#include <utility>

#include "domain/measurement.hpp"

namespace joules::region {
namespace {

constexpr std::int64_t usual_period_ns = 10'000'000;
// Looking at thousands of threads takes milliseconds: the period grows to keep that to 2 % of a CPU.
constexpr std::int64_t rest_per_unit_of_work = 50;
// In a window with less work than this, a sharp end is not worth the wake-ups.
constexpr std::int64_t idle_cpu_ns = 500'000;
constexpr std::int64_t nap_ns = 100'000;
constexpr int most_naps = 12;
constexpr std::size_t max_held_windows = 100;

bool is_slow_and_divided(const source::Channel& channel) {
  return channel.slow && channel.in_total && domain::pool_of(channel.kind) == domain::Pool::cpu;
}

bool is_quick_counter(const source::Channel& channel) {
  return channel.in_total && channel.method == source::Method::counter && channel.kind != Kind::dram &&
         os::to_ns(channel.resolution_seconds) <= most_naps * nap_ns;
}

}  // namespace

bool RegionRecorder::start() {
  if (started_) return false;
  const std::lock_guard lock(mutex_);
  if (started_) return false;
  try {
    machine_ = meter::Machine::current();
    attributor_.emplace(attribute::choose_method(machine_->context(), NAN, attribute::Attribution::fit),
                        attribute::keep_twenty_seconds, [this] { return registry_.name_of_path(); });
    if (machine_->find_readable(is_slow_and_divided)) moment_ = meter::Machine::Moment::midway;
    quick_counter_ = machine_->find_readable(is_quick_counter);
    reader_.emplace(machine_);
    machine_->remove_user();  // the machine's poller is to live only as long as this one
    process_cpu_ns_ = os::process_cpu_ns();
  } catch (const Error& error) {
    problem_ = error.what();
  }
  started_ = true;
  return true;
}

void RegionRecorder::ensure_poller() {
  if (has_poller_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  if (!reader_ || os::start_background_thread([this] { poll_while_needed(); })) return;
  machine_->add_user();
  reader_.reset();
  problem_ = meter::no_thread_reason;
}

void RegionRecorder::poll_while_needed() noexcept {
  const InsideRecorder inside;
  const os::ThreadProbe self;
  const auto cpu_ns = [&] { return self.cpu_ns().value_or(0); };
  const std::int64_t period_ns = os::resolved_by_cpu_clock_ns(usual_period_ns);
  machine_->add_user();
  for (std::int64_t rest_ns = period_ns, counted_ns = 0;;) {
    os::sleep_ns(rest_ns);
    const std::lock_guard lock(mutex_);
    try {
      const std::int64_t before_ns = cpu_ns();
      await_step();
      const std::int64_t now_ns = cpu_ns();
      poller_cpu_ns_ += now_ns - std::exchange(counted_ns, now_ns);
      look(true);
      const std::int64_t work_ns = cpu_ns() - before_ns - os::cpu_clock_step_ns();
      rest_ns = std::clamp(rest_per_unit_of_work * work_ns, period_ns, 50 * usual_period_ns);
      release_windows(max_held_windows);
      if (poller_may_end()) break;
    } catch (const std::bad_alloc&) {
      ran_out_of_memory = true;
    }
  }
  machine_->remove_user();
}

// The poller must not be what keeps the process alive.
bool RegionRecorder::poller_may_end() {
  if (registry_.has_threads() || !os::main_thread_has_ended()) return false;
  has_poller_ = false;
  // A thread that arrived meanwhile may have seen the old value.
  return !registry_.has_threads() || has_poller_.exchange(true);
}

// A reading is up to a step old, which blurs one window into the next. Just after a step it is fresh.
void RegionRecorder::await_step() {
  if (!quick_counter_ || os::process_cpu_ns() - process_cpu_ns_ < idle_cpu_ns) return;
  const auto read_joules = [&] {
    reader_->advance(moment_);
    return reader_->intervals().interval_joules(*quick_counter_);
  };
  const double before = read_joules();
  for (int naps = 0; naps < most_naps; ++naps) {
    os::sleep_ns(nap_ns);
    if (read_joules() != before) return;
  }
}

void RegionRecorder::look(bool note_sleep) {
  const bool window_ends = reader_ && reader_->advance(moment_);
  registry_.look_at_threads(note_sleep);
  if (window_ends) hold_window();
}

void RegionRecorder::hold_window() {
  HeldWindow held{.usage = registry_.take_usage()};
  const std::int64_t process_ns = os::process_cpu_ns();
  held.window = reader_->take();
  held.window.profiler_cpu_seconds = os::to_seconds(std::exchange(poller_cpu_ns_, 0));

  // Threads that never entered a region are what the process's clock has beyond the others'.
  double rest_seconds = os::to_seconds(process_ns - std::exchange(process_cpu_ns_, process_ns)) -
                        held.window.profiler_cpu_seconds - overcounted_cpu_seconds_;
  for (const ThreadUsage& thread_usage : held.usage.threads) rest_seconds -= thread_usage.cpu_seconds;
  for (const auto& [path, cpu_seconds] : held.usage.ended_cpu_seconds_of_path) rest_seconds -= cpu_seconds;
  held.unmarked_cpu_seconds = std::max(0.0, rest_seconds);
  overcounted_cpu_seconds_ = std::max(0.0, -rest_seconds);
  held_.push_back(std::move(held));
}

void RegionRecorder::release_windows(std::size_t kept) {
  while (held_.size() > kept) {
    HeldWindow held = std::move(held_.front());
    held_.pop_front();
    attribute::Window& window = held.window;
    held.usage.ended_cpu_seconds_of_path[RegionPaths::outside] += held.unmarked_cpu_seconds;
    window.activities = registry_.to_activities(held.usage);
    const double cpu_seconds = window.program_cpu_seconds();
    window.running_seconds = std::min(window.seconds(), cpu_seconds);
    window.other_cpu_seconds -= cpu_seconds + window.profiler_cpu_seconds;
    history_.add(window);
    attributor_->add(std::move(window));
  }
}

Measurement RegionRecorder::cpu_measurement() const {
  if (!reader_) return detail::Access::make({}, 0, {{"no_readings", problem_}}, {.version = JOULES_VERSION});
  const Measurement cpu = domain::pool_in(reader_->intervals().result(), domain::Pool::cpu);
  domain::Warnings warnings = machine_->discovery().warnings;
  for (const Domain& each : cpu.domains()) {
    if (each.quality() != Quality::measured && each.quality() != Quality::estimated)
      warnings.push_back(domain::quality_warning(each.name(), each.quality(), each.reason()));
  }
  if (cpu.domains().empty())
    warnings.push_back(
        {"no_cpu_source",
         "the CPU's energy is missing, as no source covers the CPU; `joules doctor` says why"});
  return domain::pool_in(cpu, domain::Pool::cpu, std::move(warnings));
}

domain::Warnings RegionRecorder::misuse_warnings() const {
  domain::Warnings warnings;
  if (left_out_of_order)
    warnings.push_back({"region_order",
                        "a region was left before one inside it, so the inner one was ended too; end regions "
                        "in the reverse order of their start"});
  if (left_in_another_thread) {
    warnings.push_back({"region_thread",
                        "a region was left in another thread than it was entered in, and so stayed open "
                        "there; end regions before a co_await"});
  }
  if (ran_out_of_memory)
    warnings.push_back({"out_of_memory", "memory ran out, and some regions were not recorded"});
  return warnings;
}

RegionTableData RegionRecorder::table() {
  const InsideRecorder inside;
  const std::lock_guard lock(mutex_);
  if (!started_) return {};
  look(false);
  release_windows(0);
  // A copy is finished, so that the recent windows can still gain from a later fit.
  const attribute::Ledger ledger =
      reader_ ? attribute::Attributor(*attributor_).finish().ledger() : attribute::Ledger{};
  return make_region_table(registry_.totals(), ledger, history_, cpu_measurement(), misuse_warnings());
}

}  // namespace joules::region
