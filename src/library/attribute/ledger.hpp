#pragma once

#include "attribute/split.hpp"

namespace joules::attribute {

struct Cost {
  double joules = 0;
  double cpu_seconds = 0;
  /// The variance that sampling left in `cpu_seconds`, by the windows' noise draws.
  double noise_squares = 0;

  Cost& operator+=(const Cost& other) {
    joules += other.joules;
    cpu_seconds += other.cpu_seconds;
    noise_squares += other.noise_squares;
    return *this;
  }
};

/// How the machine's joules divide among the program, other processes, Joules itself and idleness.
struct Ledger {
  double program = 0;
  double other = 0;
  double profiler = 0;
  double idle = 0;
  double gpu = 0;
  /// Each adds up to `program`, and ends with the highest number that ran. A Run keeps neither.
  std::vector<Cost> by_site;
  std::vector<Cost> by_task;

  double cpu_joules() const { return program + other + profiler + idle; }
  void add(const Window& window, const WindowShares& shares);
};

}  // namespace joules::attribute
