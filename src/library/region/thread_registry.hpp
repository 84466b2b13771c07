#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "region/sleep.hpp"
#include "region/thread.hpp"

namespace joules::region {

/// The threads that use regions, and the calls and times of all of them, living or ended. Thread-safe.
class ThreadRegistry {
 public:
  /// What threads did since it was last taken.
  struct Usage {
    std::vector<ThreadUsage> threads;
    std::map<std::uint32_t, double> ended_cpu_seconds_of_path;
  };
  struct PathTotal {
    RegionPaths::Path path;
    std::uint64_t calls = 0;
    std::int64_t ns = 0;
    /// The part of `ns` that take_usage() has not handed out yet.
    std::int64_t untaken_ns = 0;
  };
  struct Totals {
    std::vector<std::string> names;
    std::vector<PathTotal> paths;
    bool overflowed = false;
  };

  /// Each thread calls these three for itself.
  RegionThread& add_thread(std::size_t unique_number);
  RegionPlace& add_inner(RegionThread& thread, std::string_view name);
  void remove_thread(RegionThread& thread) noexcept;
  bool has_threads() const;

  /// `note_sleep` also samples where threads sleep, which is fair only at moments of the caller's own choice.
  void look_at_threads(bool note_sleep);
  Usage take_usage();
  std::vector<attribute::Activity> to_activities(const Usage& usage) const;
  std::vector<std::uint32_t> name_of_path() const;
  Totals totals() const;

 private:
  struct Counts {
    std::uint64_t calls = 0;
    std::int64_t ns = 0;
    std::int64_t taken_ns = 0;
  };

  ThreadUsage take_thread_usage(RegionThread& thread);
  void sample_sleep(const RegionThread& thread);

  mutable std::mutex mutex_;
  RegionPaths paths_;
  std::vector<Counts> counts_of_path_{1};
  std::map<std::size_t, RegionThread> threads_;
  SleepTally sleep_;
  Usage usage_;
};

}  // namespace joules::region
