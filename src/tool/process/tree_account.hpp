// Divides a tree's CPU time among its processes, from looks at it that are tens of milliseconds apart.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace joules::process {

struct ProcessReading {
  int pid = 0;
  int parent = 0;
  /// It tells the process from a later one of its pid.
  std::uint64_t start_ticks = 0;
  std::string name;
  double own_seconds = 0;
  /// That of the children that it has waited for, with theirs.
  double children_seconds = 0;
  bool wants_a_cpu = false;
  bool ignores_children = false;
};

/// What a process did between two looks.
struct ProcessUse {
  /// 0 for a whole tree, on a system that does not tell its processes apart.
  int pid = 0;
  int parent = 0;
  double cpu_seconds = 0;
  /// That of children that came and went between the looks.
  double unseen_children_seconds = 0;
  bool is_new = false;
  bool has_ended = false;
  /// These two are set now and then, and whenever the name has changed.
  std::string name;
  std::vector<std::string> arguments;
  /// A draw of the error in `cpu_seconds`.
  double noise_seconds = 0;
};

/// A process's last moments show only in its parent's time, once that has waited for it. They go back to the
/// process as far as it can have run since it was last seen.
class TreeAccount {
 public:
  /// The clock of a process that is on a CPU moves only at each of the kernel's ticks.
  explicit TreeAccount(double tick_seconds = 0) : tick_seconds_(tick_seconds) {}

  /// A parent must have been read before its children. Those that are missing have ended.
  std::vector<ProcessUse> advance(std::span<const ProcessReading> tree, double elapsed_seconds);
  /// The latest reading of each process, in the order in which they were found.
  std::vector<ProcessReading> members() const;

 private:
  struct Tail {
    int pid = 0;
    double most_seconds = 0;
  };
  struct Member {
    ProcessReading latest;
    std::uint64_t order = 0;
    std::uint64_t looks = 0;
    double busy_cpus = 0;
    /// A draw of how far its clock was off at the latest look.
    double lag_seconds = 0;
    /// The part of its children's time that has been counted.
    double counted_children_seconds = 0;
    std::vector<Tail> tails;
  };

  void hand_up(const std::unordered_map<int, Member>& ended, double elapsed_seconds);
  static double settle_children(Member& member, std::vector<ProcessUse>& uses);

  double tick_seconds_;
  std::minstd_rand random_;
  std::unordered_map<int, Member> members_;
  std::uint64_t found_count_ = 0;
};

}  // namespace joules::process
