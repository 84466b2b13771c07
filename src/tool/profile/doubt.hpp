// How sure a profile is of each of its parts.
#pragma once

#include "attribute/ledger.hpp"
#include "domain/warning.hpp"

namespace joules::profile {

using attribute::Cost;
struct Profile;
struct Sampling;
struct SiteCost;

/// Whether the run told a part's power from the others'. If not, its joules are a time share. A profile of
/// version 0.1.0 lacks what it takes to judge that.
enum class Power { resolved, unresolved, unjudged };

struct Doubt {
  /// Half the width of the 95 % interval of the energy.
  double margin_joules = 0;
  Power power = Power::unjudged;
};

/// Adds the errors that the site's power leaves in its cost.
void add_errors(const Profile& profile, const SiteCost& part, attribute::PowerErrors& errors_joules);

/// For any sum of sites' costs, given the sum of their errors.
Doubt doubt_of(const Profile& profile, const Cost& cost, const attribute::PowerErrors& errors_joules);

/// The share of the CPU time that could be any function's, because threads were too short for their samples.
/// 0 if it is too little to matter.
double unseen_share(const Sampling& sampling, double cpu_seconds);

/// Says what would help, if much of the energy is in functions whose power is unresolved.
domain::Warnings doubt_warnings(const Profile& profile);

}  // namespace joules::profile
