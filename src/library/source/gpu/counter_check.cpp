#include "source/gpu/counter_check.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "text/units.hpp"

namespace joules::source {
namespace {

constexpr double tolerated_factor = 10;
// Long enough for a power reading that is a one-second average to follow a change of load.
constexpr double longest_check_seconds = 1.5;

bool is_readable(const std::unique_ptr<Sensor>& sensor) { return sensor && sensor->channel.problem.empty(); }

class CounterCheck {
 public:
  explicit CounterCheck(const GpuSensors& gpu) : counter_(gpu.counter.get()), gauge_(gpu.gauge.get()) {
    if (!is_readable(gpu.counter) || !is_readable(gpu.gauge)) return;
    const Reading power = gauge_->read(os::monotonic_ns());
    if (power.error != 0 || power.watts <= 0) return;
    least_watts_ = most_watts_ = power.watts;
    start_ns_ = os::monotonic_ns();
    const Reading energy = counter_->read(start_ns_);
    first_count_ = energy.count;
    in_doubt_ = energy.error == 0;
  }

  bool in_doubt() const { return in_doubt_; }
  bool is_pending() const { return in_doubt_ && seconds_ < longest_check_seconds; }

  void look_again() {
    const std::int64_t now_ns = os::monotonic_ns();
    seconds_ = os::to_seconds(now_ns - start_ns_);
    if (const Reading power = gauge_->read(now_ns); power.error == 0) {
      least_watts_ = std::min(least_watts_, power.watts);
      most_watts_ = std::max(most_watts_, power.watts);
    }
    const Reading energy = counter_->read(now_ns);
    if (energy.error != 0 || energy.count <= first_count_) return;
    joules_ = static_cast<double>(energy.count - first_count_) * counter_->channel.joules_per_count;
    // The first step holds energy from before the first reading.
    const double seconds = std::max(seconds_, counter_->channel.resolution_seconds);
    in_doubt_ = joules_ < least_watts_ * seconds / tolerated_factor ||
                joules_ > most_watts_ * seconds * tolerated_factor;
  }

  domain::Warning warning() const {
    return {"distrusted_counter:" + counter_->channel.name,
            counter_->channel.name + "'s energy counter is not trusted: it counted " + text::joules(joules_) +
                " in " + text::seconds(seconds_) + " at a reading of " + text::watts(most_watts_) +
                ", so that reading is integrated instead"};
  }

 private:
  Sensor* counter_;
  Sensor* gauge_;
  bool in_doubt_ = false;
  std::int64_t start_ns_ = 0;
  std::uint64_t first_count_ = 0;
  double seconds_ = 0;
  double joules_ = 0;
  double least_watts_ = 0;
  double most_watts_ = 0;
};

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
    auto& [counter, gauge] = gpus[index];
    if (checks[index].in_doubt()) finding.warnings.push_back(checks[index].warning());
    const bool takes_gauge =
        checks[index].in_doubt() || !counter || (!is_readable(counter) && is_readable(gauge));
    finding.sensors.push_back(std::move(takes_gauge ? gauge : counter));
    if (finding.reason.empty()) finding.reason = finding.sensors.back()->channel.problem;
  }
  return finding;
}

}  // namespace joules::source
