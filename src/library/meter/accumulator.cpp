#include "meter/accumulator.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace joules::meter {
namespace {

using os::millisecond_ns;
using source::Method;

constexpr double polled_for_watts = 1000;
// A counter may publish late, so a step can hold energy from before the last one was seen.
constexpr double least_grace_seconds = 0.25;

constexpr std::int64_t longest_gauge_gap_ns = 2 * os::second_ns;
constexpr std::int64_t long_standstill_ns = 500 * millisecond_ns;

std::int64_t find_shortest_wrap_ns(const source::Channel& channel) {
  if (channel.modulus == 0) return INT64_MAX;
  const double range_joules = static_cast<double>(channel.modulus) * channel.joules_per_count;
  return os::to_ns(std::min(range_joules / polled_for_watts, 1e9));
}

}  // namespace

Accumulator::Accumulator(const source::Channel& channel)
    : channel_(&channel),
      most_watts_(source::most_watts(channel)),
      shortest_wrap_ns_(find_shortest_wrap_ns(channel)) {}

void Accumulator::add(const source::Reading& reading, std::int64_t now_ns) noexcept {
  if (reading.error != 0) {
    tally_.error = reading.error;
    tally_.live = false;
    tally_.latest_gap = Gap::read_failed;
    // A counter goes on counting meanwhile, so its next good reading may still close the gap.
    if (channel_->method != Method::counter) {
      note_gap(Gap::read_failed);
      forget_previous();
    }
    return;
  }
  tally_.live = channel_->method != Method::gauge || is_possible_power(reading);
  if (!tally_.live) {
    note_gap(Gap::impossible_power);
    return forget_previous();
  }
  tally_.is_asleep = reading.is_asleep;
  if (reading.is_asleep) still_since_ns_ = now_ns;
  if (!reading.is_asleep) ++tally_.readings_awake;
  if (!has_previous_) {
    begin(reading, now_ns);
  } else if (channel_->method == Method::counter) {
    add_count(reading.count, now_ns);
  } else {
    add_power(reading.watts, now_ns);
  }
  if (reading.losses != losses_) note_gap(Gap::missed);
  if (is_possible(reading.watts)) {
    tally_.watts = reading.watts;
    if (channel_->method == Method::counter)
      cross_check_.add(reading.watts, tally_.joules, now_ns, channel_->resolution_seconds, tally_.agreement);
  }
  told_step_seconds_ = reading.step_seconds;
  losses_ = reading.losses;
  count_ = reading.count;
  read_ns_ = now_ns;
}

void Accumulator::begin(const source::Reading& reading, std::int64_t now_ns) noexcept {
  has_previous_ = true;
  moved_ns_ = still_since_ns_ = mark_ns_ = now_ns;
  mark_joules_ = tally_.joules;
  watts_ = channel_->method == Method::counter ? 0 : reading.watts;
  cross_check_.restart();
}

// A gauge that fails without an error often gives 0 W, which only a device that is switched off draws.
bool Accumulator::is_possible_power(const source::Reading& reading) const noexcept {
  const bool may_be_off = reading.is_asleep || channel_->may_rest || channel_->kind == Kind::part;
  return is_possible(reading.watts) || (reading.watts == 0 && may_be_off);
}

void Accumulator::add_count(std::uint64_t count, std::int64_t now_ns) noexcept {
  if (count != count_) {
    const bool fell = count < count_;
    const bool can_wrap = count_ <= channel_->modulus;
    const double joules =
        static_cast<double>(count - count_ + (fell ? channel_->modulus : 0)) * channel_->joules_per_count;
    const double seconds =
        os::to_seconds(now_ns - moved_ns_) + std::max(least_grace_seconds, 2 * resolution_seconds());
    if ((fell && !can_wrap) || joules > most_watts_ * seconds) {
      note_gap(fell ? Gap::reset : Gap::jump);
      moved_ns_ = still_since_ns_ = now_ns;
      return;
    }
    note_movement(joules, now_ns);
  } else if (is_frozen(now_ns - still_since_ns_)) {
    tally_.live = false;
    tally_.latest_gap = Gap::froze;
  }
  if (could_hide_a_wrap(now_ns - read_ns_)) note_gap(Gap::too_late);
}

void Accumulator::note_movement(double joules, std::int64_t now_ns) noexcept {
  const std::int64_t still_ns = std::max<std::int64_t>(0, read_ns_ - still_since_ns_);
  // After a pause, a slow counter catches up and a frozen one goes on from where it stood.
  if (is_frozen(still_ns) && joules < 0.05 * watts_ * os::to_seconds(still_ns)) {
    note_gap(Gap::froze);
  } else {
    pace_.add_step(still_ns, now_ns - still_since_ns_);
  }
  tally_.joules += joules;
  moved_ns_ = still_since_ns_ = now_ns;
  if (now_ns - mark_ns_ >= 20 * millisecond_ns) {
    tally_.watts = watts_ = (tally_.joules - mark_joules_) / os::to_seconds(now_ns - mark_ns_);
    mark_ns_ = now_ns;
    mark_joules_ = tally_.joules;
  }
}

void Accumulator::add_power(double watts, std::int64_t now_ns) noexcept {
  const std::int64_t elapsed_ns = now_ns - read_ns_;
  if (channel_->method == Method::model) {
    tally_.joules += watts * os::to_seconds(elapsed_ns);
  } else if (elapsed_ns <= longest_gauge_gap_ns) {
    tally_.joules += 0.5 * (watts_ + watts) * os::to_seconds(elapsed_ns);
  } else {
    note_gap(Gap::too_late);
  }
  watts_ = watts;
}

bool Accumulator::could_hide_a_wrap(std::int64_t elapsed_ns) const noexcept {
  if (elapsed_ns <= shortest_wrap_ns_) return false;
  // A range so small that ordinary scheduling delays exceed it at 1 kW is judged by the power just seen.
  return elapsed_ns > os::second_ns || 2 * watts_ * static_cast<double>(elapsed_ns) >
                                           polled_for_watts * static_cast<double>(shortest_wrap_ns_);
}

bool Accumulator::is_frozen(std::int64_t still_ns) const noexcept {
  // A part, such as an integrated GPU, may rest. A counter whose pace is unknown may step once a second.
  if (still_ns < long_standstill_ns || channel_->kind == Kind::part || channel_->may_rest) return false;
  if (!pace_.is_known()) return os::to_seconds(still_ns) > std::max(1.5, 3 * channel_->resolution_seconds);
  return os::to_seconds(still_ns) > 5 * resolution_seconds();
}

void Accumulator::note_gap(Gap gap) noexcept {
  ++tally_.gaps;
  tally_.latest_gap = gap;
  cross_check_.restart();
}

double Accumulator::resolution_seconds() const noexcept {
  // Until its pace is known, one long standstill of a counter that does move is enough to doubt it.
  const std::int64_t still_ns = read_ns_ - still_since_ns_;
  const bool is_doubted = pace_.has_moved() && !pace_.is_known() && still_ns >= long_standstill_ns;
  return std::max({channel_->resolution_seconds, told_step_seconds_, os::to_seconds(pace_.step_ns()),
                   is_doubted ? os::to_seconds(still_ns) : 0});
}

std::int64_t Accumulator::poll_period_ns() const noexcept {
  // A gauge forgets what it showed a step ago.
  if (channel_->method == Method::gauge)
    return std::clamp(os::to_ns(channel_->resolution_seconds), 50 * millisecond_ns, 100 * millisecond_ns);
  // Far oftener than a real counter wraps: that is what tells a reset from a wrap, and shows a freeze.
  return std::clamp(shortest_wrap_ns_, millisecond_ns, channel_->slow ? os::second_ns : 100 * millisecond_ns);
}

}  // namespace joules::meter
