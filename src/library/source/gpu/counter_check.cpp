#include "source/gpu/counter_check.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "source/plausibility.hpp"
#include "text/units.hpp"

namespace joules::source {
namespace {

// Long enough for a power reading that is a one-second average to follow a change of load.
constexpr double longest_check_seconds = 1.5;
constexpr std::int64_t gauge_period_ns = 250'000'000;
// A GPU that is awake draws at least so much, and so much of its limit.
constexpr double least_gpu_watts = 1;
constexpr double least_share_of_limit = 0.01;

bool is_readable(const std::unique_ptr<Sensor>& sensor) { return sensor && sensor->channel.problem.empty(); }

class CounterCheck {
 public:
  explicit CounterCheck(const GpuSensors& gpu) : counter_(gpu.counter.get()), gauge_(gpu.gauge.get()) {
    if (!is_readable(gpu.counter) || !is_readable(gpu.gauge)) return;
    read_gauge(os::monotonic_ns());
    if (range_.most == 0) return;
    first_ns_ = start_ns_ = os::monotonic_ns();
    const Reading energy = counter_->read(start_ns_);
    start_count_ = count_ = energy.count;
    in_dispute_ = is_pending_ = energy.error == 0;
  }

  bool is_pending() const { return is_pending_; }

  void look_again() {
    const std::int64_t now_ns = os::monotonic_ns();
    read_gauge(now_ns);
    const Reading energy = counter_->read(now_ns);
    if (energy.error == 0 && energy.count != count_) add_step(energy.count, now_ns);
    is_pending_ = in_dispute_ && os::to_seconds(now_ns - first_ns_) < longest_check_seconds;
  }

  bool distrusts_counter() const {
    if (!in_dispute_) return false;
    const Channel& channel = counter_->channel;
    const double watts = joules_ / seconds_;
    return watts < std::max(least_gpu_watts, least_share_of_limit * channel.limit_watts) ||
           watts > most_watts(channel);
  }

  domain::Warnings warnings() const {
    if (!in_dispute_ && impossible_watts_ == 0) return {};
    const std::string& name = counter_->channel.name;
    if (!in_dispute_) {
      return {
          {"impossible_gauge:" + name, name + "'s power reading of " + text::watts(impossible_watts_) +
                                           " is more than it can draw, so only its energy counter is used"}};
    }
    if (!distrusts_counter()) return {dispute_warning(name, joules_, range_.most * seconds_)};
    return {{"distrusted_counter:" + name,
             name + "'s energy counter is not trusted: it counted " + text::joules(joules_) + " in " +
                 text::seconds(seconds_) + " while its power reading was " + text::watts(range_.most) +
                 ", so the energy is integrated from the power reading instead"}};
  }

 private:
  void read_gauge(std::int64_t now_ns) {
    const Reading power = gauge_->read(now_ns);
    if (power.error != 0 || power.watts <= 0) return;
    if (power.watts <= most_watts(gauge_->channel)) return range_.add(power.watts);
    impossible_watts_ = power.watts;
  }

  void add_step(std::uint64_t count, std::int64_t now_ns) {
    const Channel& channel = counter_->channel;
    const bool rose = count > count_;
    if (rose) {
      joules_ = static_cast<double>(count - start_count_) * channel.joules_per_count;
      // The first step holds energy from before the first reading.
      seconds_ = std::max(os::to_seconds(now_ns - start_ns_), channel.resolution_seconds);
      in_dispute_ = !range_.explains(joules_, seconds_, 0);
    }
    count_ = count;
    // From one step to another, the time is known better.
    if (rose && start_ns_ != first_ns_) return;
    start_ns_ = now_ns;
    start_count_ = count;
  }

  Sensor* counter_;
  Sensor* gauge_;
  bool is_pending_ = false;
  bool in_dispute_ = false;
  std::int64_t first_ns_ = 0;
  std::int64_t start_ns_ = 0;
  std::uint64_t start_count_ = 0;
  std::uint64_t count_ = 0;
  double seconds_ = longest_check_seconds;
  double joules_ = 0;
  WattsRange range_;
  double impossible_watts_ = 0;
};

// The counter's readings carry the gauge's now and then, so that the meter can go on comparing them.
std::unique_ptr<Sensor> counter_with_gauge(GpuSensors gpu) {
  if (!is_readable(gpu.counter) || !is_readable(gpu.gauge)) return std::move(gpu.counter);
  if (is_readable(gpu.averaging_gauge)) gpu.gauge = std::move(gpu.averaging_gauge);
  const auto both = std::make_shared<const GpuSensors>(std::move(gpu));
  const auto read = [both, due_ns = std::int64_t{0}](std::int64_t now_ns) mutable {
    Reading reading = both->counter->read(now_ns);
    if (now_ns < due_ns) return reading;
    due_ns = now_ns + gauge_period_ns;
    if (const Reading power = both->gauge->read(now_ns); power.error == 0) reading.watts = power.watts;
    return reading;
  };
  return make_sensor(both->counter->channel, read,
                     [both](int error) { return both->counter->explain(error); });
}

}  // namespace

Finding choose_trusted(std::vector<GpuSensors> gpus) {
  std::vector<CounterCheck> checks(gpus.begin(), gpus.end());
  while (std::any_of(checks.begin(), checks.end(), [](const auto& check) { return check.is_pending(); })) {
    os::sleep_ns(20'000'000);
    for (CounterCheck& check : checks) {
      if (check.is_pending()) check.look_again();
    }
  }

  Finding finding;
  for (std::size_t index = 0; index < gpus.size(); ++index) {
    GpuSensors& gpu = gpus[index];
    domain::append(finding.warnings, checks[index].warnings());
    const bool takes_gauge = checks[index].distrusts_counter() || !gpu.counter ||
                             (!is_readable(gpu.counter) && is_readable(gpu.gauge));
    finding.sensors.push_back(takes_gauge ? std::move(gpu.gauge) : counter_with_gauge(std::move(gpu)));
    const Channel& channel = finding.sensors.back()->channel;
    if (finding.reason.empty() && channel.belongs_to_job) finding.reason = channel.problem;
  }
  return finding;
}

domain::Warning dispute_warning(const std::string& name, double counted_joules, double gauged_joules) {
  return {"disputed_counter:" + name,
          name + "'s energy counter and its power reading disagree: it counted " +
              text::joules(counted_joules, 3) + " where the reading gives " + text::joules(gauged_joules, 3) +
              ". The counter is used; check it against a meter before you publish"};
}

}  // namespace joules::source
