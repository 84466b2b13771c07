// Some GPUs' energy counters stand still or are wrong many times over, while every call succeeds.
#pragma once

#include "source/sensor.hpp"

namespace joules::source {

/// Two ways to one GPU's energy. One of them may be null, and either unreadable.
struct GpuSensors {
  std::unique_ptr<Sensor> counter;
  std::unique_ptr<Sensor> gauge;
};

/// One sensor for each GPU, in order: its counter, unless that is ten times off what its gauge shows.
/// Waits for one step of a sound counter, and 1.5 s for a bad one.
Finding choose_trusted(std::vector<GpuSensors> gpus);

}  // namespace joules::source
