// Writes the results of a job whose every number is known, without running anything.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace sim {

struct PlantedPhase {
  std::vector<std::string> stack;
  /// Of one busy CPU. A phase without a stack sleeps.
  double watts = 0;
  double seconds = 0;
};

/// Goes through its phases again and again.
struct PlantedProcess {
  std::vector<PlantedPhase> phases;
  double start_seconds = 0;
  double seconds = 0;

  double joules() const;
};

struct PlantedRank : PlantedProcess {
  int number = 0;
  /// Into the node's: those in its total. It reads all, or with `is_fenced` only these, numbered from 0.
  std::vector<int> gpus;
  bool is_fenced = false;
  int exit_status = 0;
  bool was_killed = false;
  /// Its file ends with the last whole second before this much of its time.
  double killed_after_seconds = INFINITY;
  /// Its node's wall clock was set by so much before it started.
  double clock_step_seconds = 0;
};

struct PlantedNode {
  std::string host;
  double idle_watts = 10;
  std::vector<PlantedRank> ranks;
  std::vector<PlantedProcess> neighbours;
  /// Their counters step every 100 ms.
  std::vector<double> gpu_watts;
  double clock_ahead_seconds = 0;
  std::string source = "powercap";
  /// Of its eight.
  int allotted_cpus = 0;
  bool has_baseline = false;
  bool is_unavailable = false;

  /// Of its package.
  double joules_between(double from_seconds, double to_seconds) const;
};

struct PlantedJob {
  std::string name = "7.0";
  int rank_count = 0;
  /// As `joules profile`, with windows of 10 ms; otherwise as `joules run`, with 50 ms.
  bool is_sampled = false;
  /// As real ranks try to. Otherwise each reads at its own moments, which is harder to merge.
  bool reads_in_step = false;

  /// Into a folder for each rank, named after the job, the rank and its start.
  void write(const PlantedNode& node, const std::string& parent) const;
};

}  // namespace sim
