#include "microbench/edges.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace joules::microbench {
namespace {

// Two whole steps lie between three.
constexpr int steps_to_learn_from = 3;
constexpr std::int64_t longest_step_ns = 1'600'000'000;

}  // namespace

EdgeFinder::EdgeFinder(const std::shared_ptr<meter::Machine>& machine)
    : intervals_(machine), read_ns_(intervals_.start()) {
  for (std::size_t index = 0; index < machine->sensor_count(); ++index) {
    const source::Channel& channel = machine->channel(index);
    if (channel.in_total && channel.problem.empty())
      in_total_.push_back({.sensor = index, .moved_ns = read_ns_});
  }
  choose_pacer();
}

bool EdgeFinder::has_slow_sensor() const {
  return intervals_.machine().find_readable(&source::Channel::slow).has_value();
}

bool EdgeFinder::learn_steps() {
  read();
  bool is_learnt = true;
  for (Pace& pace : in_total_) {
    if (intervals_.machine().channel(pace.sensor).method != source::Method::counter) continue;
    const double joules = intervals_.interval_joules(pace.sensor);
    if (joules != pace.joules) pace = {pace.sensor, joules, pace.steps + 1, read_ns_};
    is_learnt &= pace.steps >= steps_to_learn_from || read_ns_ - pace.moved_ns > longest_step_ns;
  }
  if (is_learnt) choose_pacer();
  return is_learnt;
}

void EdgeFinder::choose_pacer() {
  const meter::Machine& machine = intervals_.machine();
  pacer_.reset();
  step_ns_ = 0;
  std::int64_t pacer_step_ns = 0;
  for (const Pace& pace : in_total_) {
    const source::Channel& channel = machine.channel(pace.sensor);
    const bool is_counter = channel.method == source::Method::counter;
    if (is_counter && reads_ > 0 && pace.steps == 0) continue;
    const std::int64_t step_ns = os::to_ns(machine.resolution_seconds(pace.sensor));
    step_ns_ = std::max(step_ns_, step_ns);
    if (is_counter && step_ns > pacer_step_ns) {
      pacer_ = pace.sensor;
      pacer_step_ns = step_ns;
    }
  }
}

std::int64_t EdgeFinder::read() {
  read_ns_ = intervals_.refresh(meter::Machine::Moment::stop);
  read_cost_ns_ = std::min(read_cost_ns_, os::monotonic_ns() - read_ns_);
  ++reads_;
  return read_ns_;
}

Edge EdgeFinder::restart() {
  intervals_.restart_at_latest();
  return latest_edge(true);
}

Edge EdgeFinder::latest_edge(bool is_step) const {
  Edge edge{.ns = read_ns_, .is_step = is_step};
  for (const Pace& pace : in_total_) edge.joules += intervals_.interval_joules(pace.sensor);
  return edge;
}

}  // namespace joules::microbench
