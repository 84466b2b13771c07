// Reasons to doubt a comparison.
#pragma once

#include <vector>

#include "compare/comparison.hpp"

namespace joules::compare {

/// Warnings of unlike conditions, failed runs, outliers, short runs, a busy machine and estimates.
domain::Warnings find_cautions(const Comparison& comparison);

/// Only the warnings of unlike sources, machines and baselines.
domain::Warnings find_unlike_conditions(const std::vector<Series>& all);

/// Other processes drew much of the run's energy.
bool is_busy(const profile::Run& run);
/// It keeps that known of a run that has lost its ledger.
domain::Warning busy_warning();

}  // namespace joules::compare
