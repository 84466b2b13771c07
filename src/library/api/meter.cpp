#include <mutex>

#include "joules/joules.hpp"
#include "meter/inner_report.hpp"
#include "meter/interval.hpp"

namespace joules {
inline namespace v1 {

struct Meter::State {
  struct Values {
    meter::Intervals intervals;
    std::function<void()> sync;
    bool started_twice = false;
    bool stopped_twice = false;
  };

  explicit State(const Values& initial) : values(initial) {}
  Values copy() {
    const std::lock_guard lock(mutex);
    return values;
  }

  std::mutex mutex;
  Values values;
  meter::InnerInterval inner_interval;
};

Meter::Meter() : Meter(Options{}) {}

Meter::Meter(const Options& options) {
  auto machine = meter::Machine::current();
  if (options.require_measured) meter::require_measured(*machine);
  state_ = std::make_unique<State>(State::Values{meter::Intervals(std::move(machine)), options.sync});
}

Meter::Meter(const Meter& other) : state_(std::make_unique<State>(other.state_->copy())) {}

Meter& Meter::operator=(const Meter& other) {
  if (this != &other) state_ = std::make_unique<State>(other.state_->copy());
  return *this;
}

Meter::~Meter() = default;

void Meter::start() {
  State::Values& values = state_->values;
  if (values.sync) values.sync();
  const std::lock_guard lock(state_->mutex);
  if (values.intervals.running()) {
    values.started_twice = true;
  } else {
    values.intervals.start();
    state_->inner_interval.open();
  }
}

void Meter::stop() {
  State::Values& values = state_->values;
  if (values.sync) values.sync();
  const std::lock_guard lock(state_->mutex);
  if (values.intervals.running()) {
    state_->inner_interval.close();
    values.intervals.stop();
  } else {
    values.stopped_twice = true;
  }
}

Measurement Meter::result() const {
  State::Values& values = state_->values;
  const std::lock_guard lock(state_->mutex);
  domain::Warnings warnings;
  if (values.started_twice)
    warnings.push_back({"started_twice", "start() was called on a running meter, and ignored"});
  if (values.stopped_twice)
    warnings.push_back({"stopped_twice", "stop() was called on a meter that was not running, and ignored"});
  if (values.intervals.running()) values.intervals.refresh(meter::Machine::Moment::stop);
  state_->inner_interval.save();
  return values.intervals.result(std::move(warnings));
}

}  // namespace v1
}  // namespace joules
