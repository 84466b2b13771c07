// The numbers and sentences that every view of a comparison shares.
#pragma once

#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace joules::report {

/// If a unit has no symbol, each row is scaled to suit its numbers.
struct Unit {
  std::string symbol;
  /// The unit's size in joules or seconds.
  double size = 1;
};

struct DisplayUnits {
  Unit energy;
  Unit time;
};

/// The one that was asked for, or else the one in which the mean has a digit before the point.
Unit unit_for(compare::Metric metric, double least_mean, const DisplayUnits& units);
/// As many as give that value four significant digits.
int decimals_for(double value);
/// The same for the mean, or up to two more if the spread needs them to show.
int decimals_for(const compare::Summary& summary, const Unit& unit);
/// Such as "20.74 (20.10 to 21.55) J".
std::string quartiles_text(const compare::Summary& summary, const Unit& unit);
std::string mean_and_spread(const compare::Summary& summary, const Unit& unit, int decimals);
std::string ratio_text(double ratio);
std::string interval_text(const compare::Contrast& contrast);
std::string p_text(double p);
/// With the quality, unless that is `measured`.
std::string verdict_text(const compare::Contrast& contrast);
/// Such as "Whole machine, per unit of work".
std::string metric_title(const compare::Comparison& comparison, compare::Metric metric);
std::string name_in_quotes(const compare::Comparison& comparison, std::size_t series);

/// What the runs say of one series in the main metric, and then its caveats.
std::string conclusion(const compare::Comparison& comparison, const compare::Pair& pair);
/// The verdict alone would mislead: runs failed, the total tells another story, or the gate does.
bool has_caveats(const compare::Comparison& comparison, const compare::Pair& pair);

/// A line for each series that the gate judged.
std::vector<std::string> gate_lines(const compare::Comparison& comparison);

}  // namespace joules::report
