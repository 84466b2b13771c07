#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "source/settings.hpp"

namespace joules::source {

struct CudaDevice {
  std::string uuid;
  std::string model;
};

struct CudaVisibility {
  std::vector<bool> visible;
  domain::Warnings warnings;
};

/// Applies CUDA_VISIBLE_DEVICES, which NVML ignores, to the devices in NVML's order.
CudaVisibility find_visible_devices(const Settings& settings, const std::vector<CudaDevice>& devices,
                                    const std::function<std::string(const std::string&)>& mig_parent_uuid);

}  // namespace joules::source
