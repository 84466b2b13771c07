#pragma once

#include "attribute/split.hpp"

namespace joules::attribute {

/// Whose joules the machine's were.
struct Ledger {
  double program = 0;
  double other = 0;
  double profiler = 0;
  double idle = 0;
  double gpu = 0;

  void add(const WindowShares& shares);
};

}  // namespace joules::attribute
