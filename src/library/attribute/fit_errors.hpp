#pragma once

#include "attribute/fit_solver.hpp"

namespace joules::attribute {

/// Sets the weights' errors and the program's margin. Each draw makes up powers that differ as much as those
/// of real processors, and finds how far from them a fit of this run would end.
void draw_errors(const FitDesign& design, const FitSolver& solver, std::span<const Block> blocks,
                 PowerWeights& weights);

}  // namespace joules::attribute
