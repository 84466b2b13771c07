// Reasons to doubt a comparison.
#pragma once

#include <vector>

#include "compare/comparison.hpp"

namespace joules::compare {

/// Warnings of unlike conditions, failed runs, outliers, short runs, a busy machine and estimates.
domain::Warnings find_cautions(const Comparison& comparison);

/// Only the warnings of unlike sources, machines and baselines.
domain::Warnings find_unlike_conditions(const std::vector<Series>& all);

/// For a run that is about to lose its ledger: keeps, as a warning, that the machine was busy.
void note_if_busy(profile::Run& run);

}  // namespace joules::compare
