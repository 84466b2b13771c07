#include "report/change_look.hpp"

#include <algorithm>

namespace joules::report {

std::size_t change_colour_of(const profile::Difference& difference, std::size_t frame) {
  constexpr std::size_t middle = change_colours.size() / 2;
  const double before = difference.before.frames[frame].total.joules();
  const double after = difference.after.frames[frame].total.joules();
  const double size = std::abs(after - before) / std::max(before, after);
  const std::size_t depth =
      1 + std::count_if(change_steps.begin(), change_steps.end(), [&](double step) { return size >= step; });
  const profile::Change change = difference.frame_changes[frame];
  if (change == profile::Change::less) return middle - depth;
  return change == profile::Change::more ? middle + depth : middle;
}

std::string cause_text(const profile::FunctionChange& row) {
  if (row.change != profile::Change::less && row.change != profile::Change::more) return "";
  if (row.before_cpu_seconds == 0) return "new";
  if (row.after_cpu_seconds == 0) return "gone";
  // Energy is time by power, so the logarithms of their ratios add up to that of the energy's.
  constexpr double least_named_share = 0.25;
  const double of_time = std::log(row.after_cpu_seconds / row.before_cpu_seconds);
  const double of_power = std::log(row.after_joules / row.before_joules) - of_time;
  const double least = least_named_share * (std::abs(of_time) + std::abs(of_power));
  std::string words;
  if (std::abs(of_time) >= least) words = of_time > 0 ? "ran longer" : "ran shorter";
  if (std::abs(of_power) >= least && !row.is_time_share)
    words += std::string(words.empty() ? "" : ", ") + (of_power > 0 ? "draws more" : "draws less");
  return words;
}

}  // namespace joules::report
