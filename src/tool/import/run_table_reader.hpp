#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compare/series.hpp"

namespace joules::import {

/// CSV from CPPJoules, pyJoules or Joules, also several files end to end, and as a spreadsheet saves it.
/// Each run is a series of its own, named after its tag or command. Throws Error, naming the line.
compare::Trial read_runs_csv(std::string_view content, const std::string& file_name);

/// Chooses anew the total of those runs of one series whose table did not say. A counter that any of them
/// could read stays in the total of a run in which it failed, rather than have a stand-in for that run alone.
void infer_totals(std::span<profile::Run> runs);

}  // namespace joules::import
