// From what each sensor counted to domains with a quality, and the warnings that go with them.
#pragma once

#include <cstdint>
#include <span>

#include "joules/joules.hpp"
#include "meter/accumulator.hpp"
#include "meter/machine.hpp"

namespace joules::meter {

/// One sensor over all of a meter's intervals.
struct Sum {
  double joules = 0;
  Gap gap = Gap::none;
  int error = 0;

  void add(const Tally& start, const Tally& stop) noexcept {
    joules += stop.joules - start.joules;
    if (stop.gaps != start.gaps || !start.live || !stop.live) {
      gap = stop.latest_gap;
      error = stop.error;
    }
  }
};

struct Timing {
  std::int64_t start_unix_ns = 0;
  std::int64_t total_ns = 0;
  std::uint64_t intervals = 0;
};

Measurement judge(const Machine& machine, std::span<const Sum> sums, const Timing& timing,
                  domain::Warnings warnings);

/// Throws Error unless the total has a domain, and all of them can be read and none is estimated.
void require_measured(const Machine& machine);

}  // namespace joules::meter
