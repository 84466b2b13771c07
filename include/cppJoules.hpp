// The main branch of TheMrSheldon's fork of CPPJoules has these names outside any namespace.
#ifndef JOULES_CPP_JOULES_HPP
#define JOULES_CPP_JOULES_HPP

#include "cppjoules/cppjoules.hpp"

using cppjoules::EnergyTracker;
using cppjoules::TrackerResults;

#endif
