#include "cluster/node.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "os/system.hpp"

namespace joules::cluster {
namespace {

// Other processes make a node shared above this share of its CPU energy. A launcher's daemons stay far below.
constexpr double least_neighbours_share = 0.1;

// A scheduler that fences GPUs off shows each rank its own as number 0.
const std::string& identity_of(const detail::DomainData& domain) {
  return domain.uuid.empty() ? domain.name : domain.uuid;
}

// A rank that sees no GPU takes the node's own meters of them, which overlap the other ranks' counters.
domain::Preference find_gpu_preference(const auto& ranks) {
  domain::Preference best = domain::Preference::estimate;
  for (const auto& rank : ranks) {
    for (const Domain& each : rank.run().measurement.domains()) {
      if (each.kind() == Kind::gpu && each.in_total() && !std::isnan(each.joules()))
        best = std::min(best, domain::family_of(each.name()).preference);
    }
  }
  return best;
}

}  // namespace

void Node::add(RankRecording recording) {
  std::optional<profile::Profile>& own = recording.profile;
  std::vector<std::uint32_t> sites = merged_.profile->calls.add_all(
      own ? std::exchange(own->calls, {}) : profile::whole_program(recording.run).calls);
  if (own && own->attribution == profile::Attribution::time) merged_.profile->attribution = own->attribution;
  const std::int64_t start_ns = recording.run.rank->to_monotonic_ns(recording.start_unix_ns);
  if (!ranks_.empty()) recording.weights = {};
  const auto task_count = static_cast<std::uint32_t>(recording.task_count());
  recording.tasks = {};
  ranks_.push_back({std::move(recording), std::move(sites), start_ns, task_count});
}

void Node::lay_out_members() {
  std::stable_sort(ranks_.begin(), ranks_.end(), [](const SavedRank& a, const SavedRank& b) {
    return a.start_monotonic_ns < b.start_monotonic_ns;
  });
  leaf_of_path_ = calls().leaf_of_fit_path();
  std::vector<RankInterval> candidates;
  std::uint32_t task_count = 0;
  for (SavedRank& rank : ranks_) {
    rank.first_task = std::exchange(task_count, task_count + rank.task_count);
    const std::int64_t start_ns = rank.start_monotonic_ns - ranks_.front().start_monotonic_ns;
    candidates.push_back(
        {static_cast<std::uint32_t>(members_.size()), start_ns, start_ns + rank.recording.end_ns});
    NodeMember& member =
        members_.emplace_back(NodeMember{start_ns, candidates.back().end_ns, rank.recording.read_windows});
    for (const std::uint32_t site : rank.sites) {
      std::uint32_t path = calls().fit_path_of(site);
      // Without samples, all that can have a power of its own is the rank. But region tables are not read at
      // the same moments, and the blur would make all ranks but the leader look frugal.
      if (!rank.recording.profile && rank.recording.regions.empty() && ranks_.size() > 1) {
        const std::uint32_t leaf = leaf_of_path_[path];
        path = static_cast<std::uint32_t>(leaf_of_path_.size());
        leaf_of_path_.push_back(leaf);
      }
      member.activity_of_site.push_back({.path = path, .site = site, .task = rank.first_task});
    }
  }
  leaders_ = cover_time(std::move(candidates));
}

// The CPU's counters are always the leader's, so that ranks with unlike sources add nothing twice. A GPU
// counts if any rank may use it, for as long as any rank reads it.
void Node::choose_counters() {
  const domain::Preference best_for_gpus = find_gpu_preference(ranks_);
  std::map<std::string, std::uint32_t> counter_of_identity;
  for (const SavedRank& rank : ranks_) {
    for (const Domain& domain : rank.run().measurement.domains()) {
      const detail::DomainData& data = detail::Access::data(domain);
      const auto counter = static_cast<std::uint32_t>(domains_.size());
      if (data.kind == Kind::gpu && domain::family_of(data.name).preference > best_for_gpus) continue;
      if (!data.in_total || !counter_of_identity.try_emplace(identity_of(data), counter).second) continue;
      domains_.push_back(data);
      counters_.push_back({.is_gpu = data.kind == Kind::gpu});
    }
  }
  std::vector<const RankInterval*> lead_of_member(ranks_.size());
  for (const RankInterval& interval : leaders_) lead_of_member[interval.member] = &interval;
  for (std::uint32_t index = 0; index < ranks_.size(); ++index) {
    NodeMember& member = members_[index];
    for (const std::string& name : ranks_[index].recording.domain_names) {
      const detail::DomainData* data = domain::find_domain(ranks_[index].run().measurement, name);
      member.counter_of_domain.push_back(no_counter);
      if (data == nullptr) continue;
      const auto found = counter_of_identity.find(identity_of(*data));
      if (found == counter_of_identity.end()) continue;
      NodeCounter& counter = counters_[found->second];
      if (!counter.is_gpu && (!data->in_total || lead_of_member[index] == nullptr)) continue;
      member.counter_of_domain.back() = found->second;
      counter.intervals.push_back(counter.is_gpu ? RankInterval{index, member.start_ns, member.end_ns}
                                                 : *lead_of_member[index]);
    }
  }
  for (NodeCounter& counter : counters_) counter.intervals = cover_time(std::move(counter.intervals));
}

// The lowest, since a late rank's baseline may have caught an early one at work.
void Node::choose_baseline() {
  std::optional<profile::Baseline> lowest;
  std::set<std::string> covered_gpus;
  double gpu_watts = 0;
  for (const SavedRank& rank : ranks_) {
    const std::optional<profile::Baseline>& own = rank.run().baseline;
    if (!own) return;
    if (!lowest || own->cpu_watts < lowest->cpu_watts) lowest = own;
    std::set<std::string> gpus;
    for (const Domain& domain : rank.run().measurement.domains()) {
      if (domain.in_total() && domain.kind() == Kind::gpu)
        gpus.insert(identity_of(detail::Access::data(domain)));
    }
    const std::size_t own_count = gpus.size();
    covered_gpus.merge(gpus);
    // A rank knows only the sum over its GPUs, so sets that partly overlap cannot be added.
    if (gpus.size() < own_count) gpu_watts += gpus.empty() ? own->watts - own->cpu_watts : NAN;
  }
  lowest->watts = lowest->cpu_watts + gpu_watts;
  merged_.run.baseline = lowest;
}

detail::DomainData Node::describe_counter(std::uint32_t counter, double joules, bool has_gap) const {
  std::vector<detail::DomainData> parts;
  for (const RankInterval& interval : counters_[counter].intervals) {
    for (const detail::DomainData& part : domain::domains_of(ranks_[interval.member].run().measurement)) {
      if (identity_of(part) == identity_of(domains_[counter])) parts.push_back(part);
    }
  }
  detail::DomainData merged = domains_[counter];
  if (parts.empty()) return merged.quality == Quality::unavailable ? merged : detail::DomainData{};
  // One rank's short interval beside another's long one is no fault of the whole.
  if (std::any_of(parts.begin(), parts.end(),
                  [](const auto& part) { return part.quality < Quality::unresolved; }))
    std::erase_if(parts, [](const auto& part) { return part.quality == Quality::unresolved; });
  if (has_gap) parts.push_back({.reason = "a reading failed"});
  merged.quality = parts.front().quality;
  merged.reason = parts.front().reason;
  for (const detail::DomainData& part : parts) domain::add_part(merged, part);
  merged.joules = merged.quality == Quality::unavailable ? NAN : joules;
  return merged;
}

void Node::add_rank_rows(std::vector<profile::Cost> by_task, NodeResult& result) const {
  by_task.resize(ranks_.back().first_task + ranks_.back().task_count);
  const bool has_energy = !std::isnan(merged_.run.ledger.program);
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    const RankRecording& recording = ranks_[index].recording;
    const profile::Run& run = recording.run;
    profile::Cost cost;
    for (const profile::Cost& part :
         std::span(by_task).subspan(ranks_[index].first_task, ranks_[index].task_count))
      cost += part;
    const double joules = has_energy ? cost.joules : NAN;
    result.row.ranks.push_back(run.rank->number);
    result.ranks.push_back({.number = run.rank->number,
                            .was_killed = recording.is_cut_short || run.was_killed,
                            .exit_status = run.exit_status,
                            .start_seconds = os::to_seconds(members_[index].start_ns),
                            .seconds = os::to_seconds(recording.end_ns),
                            .cpu_seconds = cost.cpu_seconds,
                            .program_joules = joules});
    result.row.is_shared |=
        run.rank->allotted_cpus > 0 && run.rank->allotted_cpus < run.context().cpu.threads;

    double own_joules = 0;
    for (const RegionTotal& region : recording.regions) own_joules += region.self_joules;
    const double scale = own_joules == 0 ? 1 : joules / own_joules;
    for (RegionTotal region : recording.regions) {
      region.most_joules = region.joules *= scale;
      region.self_joules *= scale;
      result.regions.push_back(std::move(region));
    }
  }
}

NodeResult Node::merge(bool with_errors, JobTimelineBuilder* timeline) {
  lay_out_members();
  choose_counters();
  choose_baseline();
  merged_.run.measurement = ranks_.front().run().measurement;
  const auto feed = [&](const decltype(NodeVisitor::energy)& see_energy) {
    return [this, see_energy](attribute::Attributor& attributor) {
      join_ranks(members_, leaders_, counters_,
                 {[&](attribute::Block block) { attributor.add(std::move(block)); }, see_energy});
    };
  };
  if (ranks_.size() == 1 && ranks_.front().recording.has_weights) {
    merged_.weights = ranks_.front().recording.weights;
  } else {
    profile::fit(merged_, feed({}), leaf_of_path_, with_errors);
  }

  std::vector<double> counter_joules(counters_.size());
  std::vector<bool> has_gap(counters_.size());
  const auto add_energy = [&](std::uint32_t counter, const TimedJoules& piece) {
    if (std::isnan(piece.joules)) has_gap[counter] = true;
    if (piece.joules > 0) counter_joules[counter] += piece.joules;
    if (timeline != nullptr) timeline->add_energy(domains_[counter].name, piece);
  };
  const attribute::Ledger ledger = profile::replay(
      merged_, feed(add_energy),
      timeline != nullptr ? std::bind_front(&JobTimelineBuilder::add_work, timeline) : attribute::Visitor());

  NodeResult result{.row = {.host = ranks_.front().run().rank->host}};
  NodeRow& row = result.row;
  std::vector<detail::DomainData> domains;
  for (std::uint32_t counter = 0; counter < counters_.size(); ++counter) {
    detail::DomainData domain = describe_counter(counter, counter_joules[counter], has_gap[counter]);
    if (domain.in_total) domains.push_back(std::move(domain));
    row.gpu_count += counters_[counter].is_gpu ? 1 : 0;
  }
  for (const RankInterval& interval : leaders_)
    row.seconds += os::to_seconds(interval.end_ns - interval.start_ns);
  profile::Run& run = merged_.run;
  run.measurement = detail::Access::make(std::move(domains), row.seconds, {}, run.context());
  merged_.set_ledger(ledger);
  row.joules = run.measurement.joules();
  row.quality = run.measurement.quality();
  row.ledger = run.ledger;
  row.is_shared = run.ledger.other > least_neighbours_share * run.ledger.cpu_joules();
  add_rank_rows(ledger.by_task, result);
  result.recording = std::move(merged_);
  return result;
}

}  // namespace joules::cluster
