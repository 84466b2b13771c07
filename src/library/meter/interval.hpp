#pragma once

#include <memory>
#include <vector>

#include "joules/joules.hpp"
#include "meter/judge.hpp"
#include "meter/machine.hpp"

namespace joules::meter {

/// A sum of start-to-stop intervals on one Machine. Meter adds locking and the options to it.
class Intervals {
 public:
  explicit Intervals(std::shared_ptr<Machine> machine);
  Intervals(const Intervals& other);
  Intervals& operator=(const Intervals&) = delete;
  ~Intervals();

  Machine& machine() const { return *machine_; }
  bool running() const { return running_; }

  /// These two never allocate. Each returns the time of its reading, and requires the opposite state.
  std::int64_t start() noexcept;
  std::int64_t stop() noexcept;
  /// Reads while running, and returns the time of the reading.
  std::int64_t refresh(Machine::Moment moment) noexcept;
  /// Moves the start of the running interval to the latest reading.
  void restart_at_latest() noexcept;

  /// One sensor's energy in the present or last interval, as of the latest reading.
  double interval_joules(std::size_t sensor) const {
    return latest_[sensor].joules - at_start_[sensor].joules;
  }
  bool is_live(std::size_t sensor) const { return latest_[sensor].live; }
  /// The measurement up to the latest reading.
  Measurement result(domain::Warnings warnings = {}) const;

 private:
  void close_into(std::vector<Sum>& sums, Timing& timing) const noexcept;

  std::shared_ptr<Machine> machine_;
  std::vector<Tally> at_start_;
  std::vector<Tally> latest_;
  std::vector<Sum> sums_;
  Timing timing_;
  std::int64_t start_ns_ = 0;
  std::int64_t latest_ns_ = 0;
  bool running_ = false;
};

}  // namespace joules::meter
