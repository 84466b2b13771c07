#pragma once

#include "meter/machine.hpp"
#include "profile/run.hpp"

namespace joules::record {

/// Suggests --gpu-kernels for a profile without it, in which an NVIDIA GPU drew much more than at rest.
class GpuHint {
 public:
  /// Make it before the program starts.
  explicit GpuHint(meter::Machine& machine);
  domain::Warnings warnings(const profile::Run& run) const;

 private:
  std::vector<std::pair<std::string, double>> rest_watts_;
};

}  // namespace joules::record
