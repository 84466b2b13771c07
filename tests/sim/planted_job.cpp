#include "sim/planted_job.hpp"

#include <algorithm>
#include <map>

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "store/profile_log.hpp"

namespace sim {
namespace {

using namespace joules;

constexpr std::int64_t planted_epoch_ns = 1'700'000'000'000'000'000;
constexpr std::int64_t planted_uptime_ns = 1'000'000'000'000;

// Calls `use(phase, seconds)` for each part of the interval in which the process is on a CPU.
template <typename Use>
void for_each_phase(const PlantedProcess& process, double from, double to, Use use) {
  from = std::max(from - process.start_seconds, 0.0);
  to = std::min(to - process.start_seconds, process.seconds);
  double cycle = 0;
  for (const PlantedPhase& phase : process.phases) cycle += phase.seconds;
  double at = cycle > 0 ? std::floor(from / cycle) * cycle : to;
  for (std::size_t index = 0; at < to; index = (index + 1) % process.phases.size()) {
    const PlantedPhase& phase = process.phases[index];
    const double seconds = std::min(to, at + phase.seconds) - std::max(from, at);
    if (seconds > 1e-12 && !phase.stack.empty()) use(index, seconds);
    at += phase.seconds;
  }
}

struct Draw {
  double joules = 0;
  double cpu_seconds = 0;
};

Draw draw_between(const PlantedNode& node, double from, double to) {
  Draw draw{node.idle_watts * (to - from)};
  const auto add = [&](const PlantedProcess& process) {
    for_each_phase(process, from, to, [&](std::size_t phase, double seconds) {
      draw.joules += process.phases[phase].watts * seconds;
      draw.cpu_seconds += seconds;
    });
  };
  std::for_each(node.ranks.begin(), node.ranks.end(), add);
  std::for_each(node.neighbours.begin(), node.neighbours.end(), add);
  return draw;
}

/// By their start and end in nanoseconds, since most are the same for all of a node's ranks.
using KnownDraws = std::map<std::pair<std::int64_t, std::int64_t>, Draw>;

class RankWriter {
 public:
  RankWriter(const PlantedJob& job, const PlantedNode& node, const PlantedRank& rank, KnownDraws& draws)
      : job_(job), node_(node), rank_(rank), draws_(draws) {
    domains_.push_back({.name = "package-0", .kind = Kind::package, .source = node.source, .in_total = true});
    for (int gpu = 0; gpu < std::ssize(node.gpu_watts); ++gpu) {
      const bool is_own = std::count(rank.gpus.begin(), rank.gpus.end(), gpu) > 0;
      if (rank.is_fenced && !is_own) continue;
      domains_.push_back({.name = "nvidia_gpu_" + std::to_string(gpu_watts_.size()),
                          .kind = Kind::gpu,
                          .source = "nvml",
                          .uuid = "GPU-" + node.host + std::to_string(gpu),
                          .in_total = is_own});
      gpu_watts_.push_back(node.gpu_watts[gpu]);
    }
    for (detail::DomainData& domain : domains_) {
      domain.joules = node.is_unavailable ? NAN : 0;
      domain.quality = node.is_unavailable ? Quality::unavailable : Quality::measured;
      recording_.domain_names.push_back(domain.name);
    }
    recording_.start_unix_ns =
        planted_epoch_ns + os::to_ns(node.clock_ahead_seconds + rank.clock_step_seconds + rank.start_seconds);
    if (job.is_sampled) recording_.profile = {{"perf", 1'000'000}};
    for (const PlantedPhase& phase : rank.phases) sites_.push_back(add_site(phase));
  }

  void write(const std::string& parent) {
    const std::string folder = parent + "/planted-" + job_.name + "-rank" + std::to_string(rank_.number) +
                               "-" + std::to_string(recording_.start_unix_ns / 1'000'000);
    os::make_directories(folder);
    store::ProfileLogWriter log(
        folder + "/" + store::profile_log_name,
        domain::Rank{"Slurm", job_.name, rank_.number, job_.rank_count, node_.host, node_.allotted_cpus,
                     recording_.start_unix_ns, planted_uptime_ns + os::to_ns(rank_.start_seconds)});
    const std::int64_t length_ns = std::llround(rank_.seconds * 1e9);
    const std::int64_t window_ns = job_.is_sampled ? 10'000'000 : 50'000'000;
    const std::int64_t lead_ns = job_.reads_in_step ? std::llround(rank_.start_seconds * 1e9) % window_ns : 0;
    for (std::int64_t start_ns = 0, end_ns = 0; start_ns < length_ns; start_ns = end_ns) {
      end_ns = std::min(length_ns, start_ns + window_ns - (start_ns == 0 ? lead_ns : 0));
      if (os::to_seconds(end_ns) > rank_.killed_after_seconds) return;
      log.add(recording_, make_window(start_ns, end_ns));
      if ((end_ns + lead_ns) % 1'000'000'000 == 0) log.checkpoint(up_to(end_ns));
    }
    up_to(length_ns).run.exit_status = rank_.exit_status;
    recording_.run.was_killed = rank_.was_killed;
    // Without weights, a report has to fit them, which is the slower way.
    log.finish(recording_, false);
  }

 private:
  std::uint32_t add_site(const PlantedPhase& phase) {
    if (!job_.is_sampled) return 0;
    profile::CallTable& calls = recording_.profile->calls;
    std::uint32_t stack = profile::Trie::root;
    for (const std::string& name : !phase.stack.empty() ? phase.stack : std::vector<std::string>{"planted"})
      stack = calls.add_frame(stack, calls.add_function({.name = name, .is_application = true}), false);
    return calls.add_site({stack});
  }

  attribute::Window make_window(std::int64_t start_ns, std::int64_t end_ns) {
    const double from = rank_.start_seconds + os::to_seconds(start_ns);
    const double to = rank_.start_seconds + os::to_seconds(end_ns);
    const auto [known, is_new] = draws_.try_emplace({std::llround(from * 1e9), std::llround(to * 1e9)});
    if (is_new) known->second = draw_between(node_, from, to);
    const Draw& draw = known->second;
    attribute::Window window{.start_ns = start_ns,
                             .end_ns = end_ns,
                             .joules = node_.is_unavailable ? 0 : draw.joules,
                             .other_cpu_seconds = draw.cpu_seconds,
                             .domain_joules = {node_.is_unavailable ? NAN : draw.joules}};
    const double gpu_steps = std::floor(to * 10 + 1e-9) - std::floor(from * 10 + 1e-9);
    for (const double watts : gpu_watts_) window.domain_joules.push_back(watts * 0.1 * gpu_steps);
    for (std::size_t i = 0; i < domains_.size(); ++i) domains_[i].joules += window.domain_joules[i];
    for_each_phase(rank_, from, to, [&](std::size_t phase, double seconds) {
      window.add_activity({.cpu_seconds = seconds, .site = sites_[phase]});
      window.running_seconds += seconds;
    });
    if (job_.is_sampled) recording_.profile->sampling.total += std::llround(window.running_seconds * 1e3);
    return window;
  }

  profile::Recording& up_to(std::int64_t end_ns) {
    recording_.run = {.command = {"planted"},
                      .measurement = detail::Access::make(
                          domains_, os::to_seconds(end_ns), {},
                          {.host = node_.host, .cpu = {.threads = 8}, .sources = {node_.source}})};
    if (!node_.has_baseline) return recording_;
    recording_.run.baseline = {.watts = node_.idle_watts, .cpu_watts = node_.idle_watts};
    for (const int gpu : rank_.gpus) recording_.run.baseline->watts += node_.gpu_watts[gpu] / 2;
    return recording_;
  }

  const PlantedJob& job_;
  const PlantedNode& node_;
  const PlantedRank& rank_;
  KnownDraws& draws_;
  profile::Recording recording_;
  std::vector<detail::DomainData> domains_;
  std::vector<double> gpu_watts_;
  std::vector<std::uint32_t> sites_;
};

}  // namespace

double PlantedProcess::joules() const {
  double sum = 0;
  for_each_phase(*this, 0, INFINITY,
                 [&](std::size_t phase, double part_seconds) { sum += phases[phase].watts * part_seconds; });
  return sum;
}

double PlantedNode::joules_between(double from_seconds, double to_seconds) const {
  return draw_between(*this, from_seconds, to_seconds).joules;
}

void PlantedJob::write(const PlantedNode& node, const std::string& parent) const {
  KnownDraws draws;
  for (const PlantedRank& rank : node.ranks) RankWriter(*this, node, rank, draws).write(parent);
}

}  // namespace sim
