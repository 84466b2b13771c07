#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "process/proc.hpp"
#include "process/strangers.hpp"
#include "text/number.hpp"

namespace joules::process {
namespace {

constexpr std::int64_t rest_per_look = 1000;
constexpr std::size_t most_ended_neighbours = 20;
constexpr double least_neighbour_seconds = 0.01;
constexpr int most_ancestors = 1000;

}  // namespace

Stranger identify(int pid) {
  const std::string id = std::to_string(pid);
  if (!is_running(pid)) throw Error("there is no running process " + id + "; find its id with `pgrep NAME`");
  const auto reading = read_process(pid);
  if (!reading)
    throw Error(id + " is a thread; name its process, which is the Tgid in /proc/" + id + "/status");
  const std::vector<std::string> arguments = read_command_line(pid);
  return {pid, reading->parent, whole_name(reading->name, arguments), arguments};
}

bool is_gone(int pid) { return !is_running(pid); }

struct NeighbourWatch::State {
  struct Watched {
    Stranger process;
    std::int64_t cpu_ns = 0;
    bool is_ours = false;
  };

  void describe(Watched& each) const {
    auto reading = read_process(each.process.pid);
    if (!reading) return;
    each.process.name = whole_name(reading->name, read_command_line(reading->pid));
    for (int steps = 0; reading && steps < most_ancestors && !each.is_ours; ++steps) {
      each.process.is_launched = reading->pid == ::getpid();
      if (each.process.is_launched) break;
      each.is_ours = std::count(own_pids.begin(), own_pids.end(), reading->pid) > 0;
      reading = reading->parent > 0 ? read_process(reading->parent) : std::nullopt;
    }
  }

  static bool is_neighbour(const Watched& each) { return !each.is_ours && !each.process.name.empty(); }

  void look(bool is_first) {
    const std::int64_t began_ns = os::monotonic_ns();
    std::map<int, Watched> gone = std::exchange(watched, {});
    for (const std::string& entry : os::list_directory("/proc")) {
      const auto pid = static_cast<int>(text::parse_unsigned(entry).value_or(0));
      const auto cpu_ns = pid > 0 && pid != ::getpid() ? read_cpu_ns(pid) : std::nullopt;
      if (!cpu_ns) continue;
      // A clock that runs back is that of a new process.
      if (const auto known = gone.find(pid); known != gone.end() && known->second.cpu_ns <= *cpu_ns)
        watched.insert(gone.extract(known));
      Watched& each = watched.try_emplace(pid, Watched{{pid}, is_first ? *cpu_ns : 0}).first->second;
      const double gain_seconds = os::to_seconds(*cpu_ns - std::exchange(each.cpu_ns, *cpu_ns));
      each.process.cpu_seconds += gain_seconds;
      // It is named once it has run for a while, and anew whenever most of its time is new.
      const bool is_due = each.process.name.empty() || 2 * gain_seconds > each.process.cpu_seconds;
      if (is_due && !each.is_ours && each.process.cpu_seconds >= least_neighbour_seconds) describe(each);
    }
    for (const auto& [pid, each] : gone) {
      if (is_neighbour(each)) ended.push_back(each.process);
    }
    std::sort(ended.begin(), ended.end(),
              [](const Stranger& a, const Stranger& b) { return a.cpu_seconds > b.cpu_seconds; });
    ended.resize(std::min(ended.size(), most_ended_neighbours));
    next_look_ns = began_ns + rest_per_look * (os::monotonic_ns() - began_ns);
  }

  std::vector<int> own_pids;
  std::map<int, Watched> watched;
  std::vector<Stranger> ended;
  std::int64_t next_look_ns = 0;
};

NeighbourWatch::NeighbourWatch(const std::vector<int>& program_pids)
    : state_(std::make_unique<State>(State{program_pids})) {
  state_->look(true);
}

NeighbourWatch::~NeighbourWatch() = default;

void NeighbourWatch::look() {
  if (os::monotonic_ns() >= state_->next_look_ns) state_->look(false);
}

std::vector<Stranger> NeighbourWatch::finish() {
  state_->look(false);
  std::vector<Stranger> all = state_->ended;
  for (const auto& [pid, each] : state_->watched) {
    if (State::is_neighbour(each)) all.push_back(each.process);
  }
  return all;
}

}  // namespace joules::process
