// A drop-in for the EnergyTracker of TheMrSheldon's fork of CPPJoules. Link with -lCPP_Joules.
// New code should use <joules/joules.hpp>.
#ifndef JOULES_CPPJOULES_CPPJOULES_HPP
#define JOULES_CPPJOULES_CPPJOULES_HPP

// Programs written for the fork count on getting these from its header.
#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "../joules/export.h"

namespace cppjoules {

enum Capability { NONE = 0, CPU_PROFILE = 1, RAM_PROFILE = 2, GPU_PROFILE = 4 };

struct TrackerResults {
  std::chrono::milliseconds time;
  // nvidia_gpu_N is in mJ, and all others are in microjoules. A domain without a value has no entry.
  std::map<std::string, long long> energy;
};

// No member throws: misuse and failures are reported on stderr.
class JOULES_API EnergyTracker final {
 public:
  EnergyTracker() : state_(new_state()) {}
  EnergyTracker(const EnergyTracker& other);
  EnergyTracker& operator=(const EnergyTracker& other);
  ~EnergyTracker();

  void start();
  void stop();
  // Adds up all start/stop pairs so far. The result is empty unless the tracker has been stopped.
  TrackerResults calculate_energy() const noexcept;
  // One bit for each kind of device that has a readable meter. An estimate does not count.
  Capability getCapabilities() const;

 private:
  // The constructor is inline so that an object laid out by the fork's own header fails to link.
  struct State;
  static State* new_state();
  State* state_;
};

}  // namespace cppjoules

#endif
