// The fork's dumpToCSV is left out: it writes milliseconds under the heading that CPPJoules uses for
// seconds, so readers of the file would be wrong by a factor of 1000.
#ifndef JOULES_CPPJOULES_IOUTILS_HPP
#define JOULES_CPPJOULES_IOUTILS_HPP

#include <iostream>

#include "cppjoules.hpp"

namespace cppjoules {
namespace io {

inline void dumpToConsole(const EnergyTracker& tracker) {
  const TrackerResults results = tracker.calculate_energy();
  std::string lines = "Time " + std::to_string(results.time.count()) + " ms \n";
  for (const auto& domain : results.energy)
    lines += domain.first + " " + std::to_string(domain.second) + "\n";
  std::cout << lines;
}

}  // namespace io
}  // namespace cppjoules

#endif
