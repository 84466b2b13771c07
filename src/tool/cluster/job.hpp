// What a parallel job has besides its merged profile, as values.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/recording.hpp"

namespace joules::cluster {

enum class RankState {
  ended,
  /// By a signal, or its recording stops short.
  killed,
};

constexpr const char* name_of(RankState state) { return state == RankState::ended ? "ended" : "killed"; }

struct RankRow {
  int number = 0;
  /// Into Job::nodes.
  std::uint32_t node = 0;
  RankState state = RankState::ended;
  std::optional<int> exit_status;
  /// After the start of its node's first rank.
  double start_seconds = NAN;
  double seconds = NAN;
  double cpu_seconds = NAN;
  double program_joules = NAN;
};

struct NodeRow {
  std::string host;
  std::vector<int> ranks;
  double joules = NAN;
  Quality quality = Quality::unavailable;
  attribute::Ledger ledger;
  /// In which at least one of its ranks ran.
  double seconds = 0;
  int gpu_count = 0;
  /// The job held only part of it.
  bool is_shared = false;
};

struct RegionTotal {
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;
  double joules = 0;
  double self_joules = 0;
  Quality quality = Quality::measured;
  int rank_count = 1;
  /// Of any one rank.
  double most_joules = 0;
};

struct Job {
  std::string launcher;
  std::string name;
  int rank_count = 0;
  /// By their lowest rank.
  std::vector<NodeRow> nodes;
  /// By number, without the missing ones.
  std::vector<RankRow> ranks;
  std::vector<int> missing_ranks;
  /// Most joules first.
  std::vector<RegionTotal> regions;

  bool has_shared_node() const;
  /// Of the ranks that have a value.
  double mean_rank_joules() const;
  /// The hungriest rank's joules over the mean.
  double imbalance() const;
};

/// What a report shows: one machine's recording, or with `job` the sum of a job's.
struct Result : profile::Recording {
  std::optional<Job> job;
};

/// Such as "4 ranks on 2 nodes".
std::string job_size_text(const Job& job);
/// That a rank's totals are of its whole node.
domain::Warning one_rank_caution(const domain::Rank& rank);
/// Such as "rank 3" or "ranks 0-5, 9". A long list is cut short, and counted.
std::string name_ranks(std::vector<int> numbers);

}  // namespace joules::cluster
