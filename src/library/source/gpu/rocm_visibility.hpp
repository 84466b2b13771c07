#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "source/settings.hpp"

namespace joules::source {

/// The devices that ROCR_VISIBLE_DEVICES and then HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES leave, as
/// positions in `uuids`, which is in ROCm's order. Nothing if none of them is set.
std::optional<std::vector<std::size_t>> find_visible_rocm_devices(const Settings& settings,
                                                                  const std::vector<std::string>& uuids,
                                                                  domain::Warnings& warnings);

}  // namespace joules::source
