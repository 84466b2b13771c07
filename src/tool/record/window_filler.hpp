#pragma once

#include <cstdint>
#include <queue>
#include <unordered_map>
#include <vector>

#include "attribute/window.hpp"

namespace joules::record {

/// The CPU time that one sample stands for. Times count from the start.
struct SiteInterval {
  std::uint32_t site = 0;
  std::uint32_t fit_path = 0;
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  /// 0 if only the process is known. The time was then found on its clock, and was spent a little earlier.
  int thread = 0;
  std::uint32_t task = 0;

  friend bool operator>(const SiteInterval& a, const SiteInterval& b) { return a.begin_ns > b.begin_ns; }
};

/// Shares the time that samples stand for among the windows that it overlaps, and draws its noise.
class WindowFiller {
 public:
  /// A thread's intervals must come in order. True for a thread's first.
  bool add_time(SiteInterval interval);
  /// Windows must come in order. Each takes the time that is left before its end, and the last takes all.
  void fill(attribute::Window& window, bool is_last);

 private:
  struct Thread {
    SiteInterval latest;
    double sign = 1;
  };
  struct Noise {
    std::pair<std::uint32_t, std::uint32_t> site_and_task;
    std::int64_t time_ns;
    double seconds;

    friend bool operator>(const Noise& a, const Noise& b) { return a.time_ns > b.time_ns; }
  };
  template <typename Item>
  using EarliestFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

  void draw_noise(Thread& thread, const SiteInterval& next);
  std::int64_t fill_gaps(std::int64_t gaps_ns, std::int64_t end_ns, std::vector<SiteInterval>& inside);
  void take_noise(attribute::Window& window);

  /// Those that the latest window has reached, and all that have no thread.
  std::vector<SiteInterval> intervals_;
  EarliestFirst<SiteInterval> later_intervals_;
  EarliestFirst<Noise> noise_;
  std::unordered_map<int, Thread> threads_;
  /// Each new thread's first interval follows that of the one before, as if they were one thread.
  Thread newcomers_;
};

}  // namespace joules::record
