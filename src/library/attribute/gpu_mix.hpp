#pragma once

#include "attribute/gpu_window.hpp"

namespace joules::attribute {

/// Whether the kernels' mix changes throughout those of the pool's windows, as that of a loop does not.
bool keeps_changing(const GpuPool& pool, const std::vector<std::size_t>& busy);

}  // namespace joules::attribute
