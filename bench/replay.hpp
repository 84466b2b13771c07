// A real program's samples, played as if by many threads on a machine that is not here.
#pragma once

#include <string>
#include <vector>

#include "sample/event.hpp"

namespace bench {

/// The mappings and samples of the busiest process of a command.
struct Capture {
  explicit Capture(const std::vector<std::string>& command);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  /// What a thread is doing at that time: each goes round the capture from a place of its own.
  const joules::sample::Sample& at(int thread, std::int64_t time_ns) const;

  int pid = 0;
  std::vector<joules::sample::Mapping> mappings;
  std::vector<joules::sample::Sample> samples;
  std::deque<std::vector<char>> stacks;
};

struct LiveReplay {
  double offered_hz = 0;
  double kept_hz = 0;
  std::uint64_t lost_records = 0;
  /// Samples that kept only their leaf, because the builder fell behind.
  bool fell_behind = false;
  /// In CPUs, without the thread that stands in for the kernel.
  double own_load = 0;
};

/// In real time, through rings of the size and at the rate that an ordinary user would get.
LiveReplay replay_live(const Capture& capture, int cpu_count, double seconds, const std::string& folder);

struct LongReplay {
  double log_bytes = 0;
  double end_to_report_seconds = 0;
};

/// As fast as it goes.
LongReplay replay_long(const Capture& capture, int thread_count, double seconds, const std::string& folder);

}  // namespace bench
