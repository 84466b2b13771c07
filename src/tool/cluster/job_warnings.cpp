#include "cluster/job_warnings.hpp"

#include <cstdlib>

#include "text/strings.hpp"

namespace joules::cluster {
namespace {

constexpr std::size_t max_warning_groups = 20;
constexpr std::size_t max_named_values = 4;
constexpr std::int64_t least_clock_jump_ns = 2'000'000'000;

}  // namespace

void JobWarnings::add(int rank, const domain::Warning& warning) {
  const std::string& key = warning.code.empty() ? warning.text : warning.code;
  if (groups_.size() >= max_warning_groups && !groups_.contains(key)) {
    ++dropped_count_;
    return;
  }
  Group& group = groups_.try_emplace(key, Group{warning}).first->second;
  group.varies |= warning != group.first;
  if (group.ranks.empty() || group.ranks.back() != rank) group.ranks.push_back(rank);
}

void JobWarnings::add(const RankRecording& recording) {
  const std::optional<profile::Profile>& profile = recording.profile;
  const domain::Rank& rank = *recording.run.rank;
  ++rank_count_;
  for (const domain::Warning& warning : recording.run.warnings) add(rank.number, warning);

  const auto note = [&](const char* condition, const std::string& value) {
    conditions_[condition][value.empty() ? "none" : value].push_back(rank.number);
  };
  note("sources", text::join(recording.run.context().sources, " + "));
  note("baselines", recording.run.baseline ? "measured" : "");
  note("samplers", profile ? profile->sampling.sampler : "");
  if (profile) {
    note("attributions", profile::name_of(profile->attribution));
    note("GPU tracers", recording.gpu ? "cupti" : "");
    note("filters", text::join(profile->filters, ", "));
  }

  const std::int64_t offset_ns = rank.unix_ns - rank.monotonic_ns;
  if (rank.host == host_ && std::abs(offset_ns - clock_offset_ns_) > least_clock_jump_ns) {
    add(rank.number,
        {"clock_jump",
         "its clock differs from another rank's of the same host name: either the clock was set, which does "
         "no harm, or two machines have one name, and the total is wrong; give each machine its own name"});
  }
  host_ = rank.host;
  clock_offset_ns_ = offset_ns;
}

domain::Warnings JobWarnings::list() const {
  domain::Warnings warnings;
  for (const auto& [condition, values] : conditions_) {
    std::vector<std::string> parts;
    for (const auto& [value, ranks] : values) {
      if (parts.size() < max_named_values) parts.push_back(value + " in " + name_ranks(ranks));
    }
    if (parts.size() > 1)
      warnings.push_back(
          {"unlike_ranks:" + condition, "the ranks' " + condition + " differ: " + text::join(parts, "; ")});
  }
  for (const auto& [key, group] : groups_) {
    const bool is_general = group.ranks.size() == rank_count_ && !group.varies;
    const std::string example =
        group.varies ? " (the details are " + name_ranks({group.ranks.front()}) + "'s)" : "";
    warnings.push_back(
        {group.first.code, (is_general ? "" : name_ranks(group.ranks) + example + ": ") + group.first.text});
  }
  if (dropped_count_ > 0)
    warnings.push_back({"more_warnings", text::counted(dropped_count_, "more warning") +
                                             (dropped_count_ == 1 ? " is" : " are") +
                                             " in the ranks' own results"});
  return warnings;
}

}  // namespace joules::cluster
