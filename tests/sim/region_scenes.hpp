// Programs with regions of known power. Each region's work is declared under an account of its own.
#pragma once

#include <array>
#include <random>
#include <thread>

#include "joules/region.hpp"
#include "sim/call_mix.hpp"
#include "sim/workload.hpp"

namespace sim {

/// The account of each is its index.
inline constexpr std::array<const char*, 3> region_names = {"5 W", "15 W", "40 W"};

inline void burn_in_region(const Workload& workload, std::size_t index, double seconds) {
  constexpr std::array<double, 3> watts = {5, 15, 40};
  const joules::Region region(region_names.at(index));
  workload.burn(watts.at(index), seconds, index);
}

inline void sleep_in_region(double seconds) {
  JOULES_REGION("asleep");
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

/// Works through the regions at random, in phases of about `phase_seconds`.
inline void switch_regions(unsigned seed, double phase_seconds, double cpu_seconds) {
  const Workload workload;
  std::mt19937 random(seed);
  while (cpu_seconds > 0) {
    const double seconds = phase_seconds * std::uniform_real_distribution(0.5, 1.5)(random);
    burn_in_region(workload, random() % region_names.size(), seconds);
    cpu_seconds -= seconds;
  }
}

/// Two threads do that at once, and a third sleeps in a region meanwhile.
inline void two_threads_and_a_sleeper(double phase_seconds, double cpu_seconds) {
  std::thread first(switch_regions, 1, phase_seconds, cpu_seconds);
  std::thread second(switch_regions, 2, phase_seconds, cpu_seconds);
  JOULES_REGION("asleep");
  first.join();
  second.join();
}

/// One thread calls the regions at random, in a mix that changes about twice a second.
inline void call_regions(double call_seconds, double cpu_seconds) {
  const Workload workload;
  std::mt19937 random(1);
  CallMix mix({1, 1, 1}, 0.5);
  for (double done_seconds = 0; done_seconds < cpu_seconds;) {
    const double seconds = call_seconds * std::uniform_real_distribution(0.5, 1.5)(random);
    burn_in_region(workload, mix.next(done_seconds, random), seconds);
    done_seconds += seconds;
  }
}

/// One thread works and sleeps by turns, several times between two looks of the poller.
inline void work_and_sleep_by_turns(double phase_seconds, double cpu_seconds) {
  const Workload workload;
  sleep_in_region(0.3);  // shows the static power, which a steady load does not
  for (int turn = 0; turn * phase_seconds < cpu_seconds; ++turn) {
    burn_in_region(workload, 2, phase_seconds);
    sleep_in_region(phase_seconds);
  }
}

}  // namespace sim
