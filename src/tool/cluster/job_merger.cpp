#include "cluster/job_merger.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "text/strings.hpp"

namespace joules::cluster {

JobMerger::JobMerger(std::string launcher, std::string name, int rank_count, JobTimelineBuilder* timeline)
    : job_{.launcher = std::move(launcher), .name = std::move(name), .rank_count = rank_count},
      timeline_(timeline) {}

void JobMerger::enter_node(const std::string& host) {
  if (host != host_) close_node();
  host_ = host;
}

void JobMerger::add(RankRecording recording) {
  const profile::Recording& own = recording;
  enter_node(own.run.rank->host);
  warnings_.add(recording);
  if (!context_) {
    context_ = own.run.context();
    merged_.run.command = own.run.command;
    merged_.run.carbon_grams_per_kwh = own.run.carbon_grams_per_kwh;
    merged_.pid = own.pid;
    merged_.start_unix_ns = own.start_unix_ns;
  }
  for (const std::string& source : own.run.context().sources) {
    if (std::count(context_->sources.begin(), context_->sources.end(), source) == 0)
      context_->sources.push_back(source);
  }
  if (own.profile && !std::exchange(has_profile_, true)) {
    profile_.sampling = own.profile->sampling;
    profile_.filters = own.profile->filters;
  } else if (own.profile) {
    profile_.sampling.total += own.profile->sampling.total;
    profile_.sampling.longest_period_ns =
        std::max({profile_.sampling.longest_period_ns, own.profile->sampling.longest_period_ns,
                  own.profile->sampling.period_ns});
    profile_.sampling.lost += own.profile->sampling.lost;
    profile_.sampling.threads += own.profile->sampling.threads;
    profile_.sampling.thread_edge_seconds += own.profile->sampling.thread_edge_seconds;
    profile_.sampling.has_noise_draws &= own.profile->sampling.has_noise_draws;
    profile_.sampling.truncated += own.profile->sampling.truncated;
  }
  if (own.run.exit_status && !merged_.run.has_failed()) merged_.run.exit_status = own.run.exit_status;
  domain::add_known(merged_.run.work, own.run.work);
  // A timeline is made in a second pass, which needs no kernels.
  if (timeline_ == nullptr) gpus_.add(recording);
  node_.add(std::move(recording));
}

void JobMerger::add_lost(const domain::Rank& rank, const std::string& reason) {
  enter_node(rank.host);
  warnings_.add(rank.number, {"lost_rank:" + std::to_string(rank.number), reason});
  lost_on_node_.push_back({.number = rank.number, .was_killed = true});
}

void JobMerger::close_node() {
  if (node_.is_empty() && lost_on_node_.empty()) return;
  const std::vector<std::uint32_t> sites = profile_.calls.add_all(node_.calls());
  if (timeline_ != nullptr) timeline_->begin_node(sites);
  NodeResult result{.row = {.host = host_, .ledger = {NAN, NAN, NAN, NAN, NAN}, .seconds = NAN}};
  if (!node_.is_empty()) {
    // A profile's errors cost twice as much as its fit, and a few nodes' stand for all.
    const bool with_errors = timeline_ == nullptr && (!has_profile_ || std::popcount(job_.nodes.size()) <= 1);
    result = node_.merge(with_errors, timeline_);
    add_costs(result.recording, sites);
    add_totals(result.recording.run);
  }
  node_ = {};
  gpus_.close_node();
  for (const RegionTotal& region : result.regions) add_region(region);
  for (const RankRow& lost : std::exchange(lost_on_node_, {})) {
    result.ranks.push_back(lost);
    result.row.ranks.push_back(lost.number);
  }
  for (RankRow& rank : result.ranks) {
    rank.node = static_cast<std::uint32_t>(job_.nodes.size());
    if (rank.was_killed && result.row.quality == Quality::measured) result.row.quality = Quality::incomplete;
    job_.ranks.push_back(rank);
  }
  std::sort(result.row.ranks.begin(), result.row.ranks.end());
  job_.nodes.push_back(std::move(result.row));
}

void JobMerger::add_costs(const profile::Recording& node, const std::vector<std::uint32_t>& sites) {
  const profile::Profile& own = *node.profile;
  if (own.attribution == profile::Attribution::time) profile_.attribution = own.attribution;
  ledger_.by_site.resize(profile_.calls.sites().size());
  path_errors_.resize(profile_.calls.leaf_of_fit_path().size());
  for (const auto& [site, cost] : own.costs) {
    ledger_.by_site[sites[site]] += {std::isnan(cost.joules) ? 0 : cost.joules, cost.cpu_seconds};
    const std::uint32_t path = own.calls.fit_path_of(site);
    if (path >= node.weights.path_errors_watts.size()) continue;
    PathErrors& errors = path_errors_[profile_.calls.fit_path_of(sites[site])];
    errors.cpu_seconds += cost.cpu_seconds;
    errors.joules.add(node.weights.path_errors_watts[path], cost.cpu_seconds);
  }
}

void JobMerger::add_totals(const profile::Run& node) {
  for (detail::DomainData& part : domain::domains_of(node.measurement)) {
    part.uuid.clear();
    domain::add_by_name(domains_, std::move(part));
  }
  domain::add_known(ledger_.program, node.ledger.program);
  domain::add_known(ledger_.other, node.ledger.other);
  domain::add_known(ledger_.profiler, node.ledger.profiler);
  domain::add_known(ledger_.idle, node.ledger.idle);
  if (!std::isnan(node.program_margin_joules)) {
    margin_joules_ += node.program_margin_joules;
    joules_with_margin_ += node.ledger.cpu_joules();
  }

  if (!node.baseline) idle_.reset();
  if (!idle_) return;
  const double seconds = node.measurement.seconds();
  idle_->joules += node.baseline->watts * seconds;
  idle_->cpu_joules += node.baseline->cpu_watts * seconds;
  idle_->margin_joules = std::hypot(idle_->margin_joules, node.baseline->margin_watts * seconds);
}

void JobMerger::add_region(const RegionTotal& region) {
  const auto [entry, is_new] = regions_.try_emplace(region.name, region);
  if (is_new) return;
  RegionTotal& sum = entry->second;
  sum.calls += region.calls;
  sum.seconds += region.seconds;
  domain::add_known(sum.joules, region.joules);
  domain::add_known(sum.self_joules, region.self_joules);
  sum.quality = domain::quality_of_sum(sum.quality, region.quality);
  ++sum.rank_count;
  sum.most_joules = std::fmax(sum.most_joules, region.most_joules);
}

void JobMerger::close_errors() {
  for (const PathErrors& errors : path_errors_) {
    attribute::PowerErrors& watts = merged_.weights.path_errors_watts.emplace_back();
    if (errors.cpu_seconds > 0) watts.add(errors.joules, 1 / errors.cpu_seconds);
  }
  if (joules_with_margin_ > 0) merged_.weights.program_margin_share = margin_joules_ / joules_with_margin_;
}

bool JobMerger::name_lacking_ranks(domain::Warnings& warnings) {
  std::sort(job_.ranks.begin(), job_.ranks.end(),
            [](const RankRow& a, const RankRow& b) { return a.number < b.number; });
  auto next = job_.ranks.begin();
  std::vector<int> killed;
  std::vector<int> failed;
  for (int number = 0; number < job_.rank_count; ++number) {
    if (next == job_.ranks.end() || next->number != number) {
      job_.missing_ranks.push_back(number);
      continue;
    }
    if (next->was_killed) killed.push_back(number);
    if (!next->was_killed && next->exit_status.value_or(0) != 0) failed.push_back(number);
    ++next;
  }
  if (!job_.missing_ranks.empty()) {
    warnings.push_back(
        {"missing_ranks", "the total is incomplete: there is no result of " + name_ranks(job_.missing_ranks) +
                              "; check that all nodes write to one folder, or copy theirs into it"});
  }
  if (!killed.empty()) {
    warnings.push_back({"killed_ranks", "the total is incomplete: " + name_ranks(killed) +
                                            (killed.size() == 1 ? " was killed, or still runs"
                                                                : " were killed, or still run")});
  }
  if (!failed.empty())
    warnings.push_back({"failed_ranks", name_ranks(failed) + " ended with an exit status other than 0"});
  return !job_.missing_ranks.empty() || !killed.empty();
}

Result JobMerger::finish() {
  close_node();
  if (!context_) {
    throw Error("no rank of job " + text::quoted(job_.name) + " left a result (" +
                text::join(domain::texts_of(warnings_.list()), "; ") + "); record it anew");
  }
  profile::Run& run = merged_.run;
  const bool lacks_ranks = name_lacking_ranks(run.warnings);
  domain::append(run.warnings, warnings_.list());

  double seconds = 0;
  for (const NodeRow& node : job_.nodes) seconds = std::fmax(seconds, node.seconds);
  run.measurement = detail::Access::make(std::move(domains_), seconds, {}, *context_);
  for (const Domain& domain : run.measurement.domains()) merged_.domain_names.push_back(domain.name());
  if (lacks_ranks)
    run.measurement = domain::as_lower_bound(run.measurement, "a rank is missing or was killed");
  if (idle_)
    run.baseline = {idle_->joules / seconds, idle_->margin_joules / seconds, idle_->cpu_joules / seconds};
  close_errors();
  if (has_profile_) merged_.profile = std::move(profile_);
  merged_.set_ledger(ledger_);
  merged_.gpu = gpus_.finish(run);

  for (auto& [name, region] : regions_) {
    if (lacks_ranks) region.quality = std::max(region.quality, Quality::incomplete);
    job_.regions.push_back(std::move(region));
  }
  std::stable_sort(job_.regions.begin(), job_.regions.end(), [](const RegionTotal& a, const RegionTotal& b) {
    return std::fmax(a.joules, 0) > std::fmax(b.joules, 0);
  });
  merged_.job = std::move(job_);
  return std::move(merged_);
}

}  // namespace joules::cluster
