// A parallel job as values: what each rank saved, and what the merged result has besides a profile.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/recording.hpp"

namespace joules::cluster {

struct RankRow {
  int number = 0;
  /// An index into Job::nodes.
  std::uint32_t node = 0;
  /// A signal ended the rank, or its recording stops short.
  bool was_killed = false;
  std::optional<int> exit_status;
  /// The time from the start of its node's first rank to its own.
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
  /// The time in which at least one of the node's ranks ran.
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
  /// The most that any one rank used in the region.
  double most_joules = 0;
};

/// Gives the next window, or nothing after the last. Its activities have a site, and no path yet.
using WindowCursor = std::function<std::optional<attribute::Window>()>;

/// What one rank, or a program outside any job, saved. It has no costs yet, and its windows stay in its file.
struct RankRecording : profile::Recording {
  bool has_weights = false;
  bool is_cut_short = false;
  /// Some of its windows do not say which thread of a kind ran which site.
  bool has_pooled_threads = false;
  /// The end of its last window.
  std::int64_t end_ns = 0;
  std::function<WindowCursor()> read_windows;
  std::vector<RegionTotal> regions;
};

struct Job {
  std::string launcher;
  std::string name;
  int rank_count = 0;
  /// The nodes are sorted by their lowest rank.
  std::vector<NodeRow> nodes;
  /// The ranks are sorted by number, and the missing ones are left out.
  std::vector<RankRow> ranks;
  std::vector<int> missing_ranks;
  /// Most joules first.
  std::vector<RegionTotal> regions;

  bool has_shared_node() const;
  /// The mean over the ranks that have a value.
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
/// A warning that a rank's totals are those of its whole node.
domain::Warning one_rank_caution(const domain::Rank& rank);
/// Such as "rank 3" or "ranks 0-5, 9". A long list is cut short, and counted.
std::string name_ranks(std::vector<int> numbers);

}  // namespace joules::cluster
