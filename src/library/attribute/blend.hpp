#pragma once

#include "attribute/power_weights.hpp"
#include "attribute/window.hpp"

namespace joules::attribute {

/// Where a window's few samples are a noisy draw from what ran in it, dividing its energy among just those
/// would give much of a hungry function's energy to frugal ones. Each window of such a block gets the whole
/// block's mix instead. Any other block stays as it is.
void blend_if_noisy(Block& block, const PowerWeights& weights);

}  // namespace joules::attribute
