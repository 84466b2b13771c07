// Whether a change may pass.
#pragma once

#include "compare/comparison.hpp"

namespace joules::compare {

/// Holds each interval of the main metric against 1 + `limit`. Throws Error if a series lacks that metric.
Gate judge_gate(const Comparison& comparison, double limit);

/// The total, if the conclusion rests on the program's share, and so may miss what the total shows.
const Contrast* total_beside_share(const Comparison& comparison, std::size_t series);

/// The machine's total clearly rises, and by more than the program's share can have, as when work has moved
/// to a server.
bool total_outruns_share(const Comparison& comparison, std::size_t series);

}  // namespace joules::compare
