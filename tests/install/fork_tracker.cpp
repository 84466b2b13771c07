// Written as for the fork of CPPJoules: with each of its headers, and nothing else included.
#include <cppJoules.hpp>
#include <cppjoules/cppjoules.hpp>
#include <cppjoules/ioutils.hpp>

int main() {
  const std::unique_ptr<cppjoules::EnergyTracker> tracker(new EnergyTracker);
  tracker->start();
  tracker->stop();
  const TrackerResults results = tracker->calculate_energy();
  if (!results.energy.empty() && tracker->getCapabilities() == cppjoules::Capability::NONE)
    cppjoules::io::dumpToConsole(*tracker);
}
