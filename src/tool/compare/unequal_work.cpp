#include "compare/unequal_work.hpp"

#include <algorithm>

#include "text/number.hpp"

namespace joules::compare {
namespace {

// A size or a count is the argument that most often sets the amount of work.
std::vector<double> numbers_among_arguments(const profile::Run& run) {
  std::vector<double> numbers;
  for (std::size_t at = 1; at < run.command.size(); ++at) {
    const std::string_view word = run.command[at];
    if (const auto number = text::parse_double(word.substr(word.find('=') + 1))) numbers.push_back(*number);
  }
  return numbers;
}

// The factor by which the program's CPU time changed, if that of all its large parts changed alike.
std::optional<double> common_time_factor(const profile::Difference& difference) {
  constexpr double least_factor = 1.3;
  constexpr double most_spread = 1.2;
  constexpr double least_share = 0.1;
  const auto distance = [](double ratio) { return std::max(ratio, 1 / ratio); };
  const double before_seconds = difference.before.total().cpu_seconds;
  const double after_seconds = difference.after.total().cpu_seconds;
  const double factor = after_seconds / before_seconds;
  if (!(distance(factor) > least_factor) || difference.functions.empty()) return std::nullopt;
  // A helper that got faster shortens all its callers alike, but not the code beside it.
  const auto gain = [](const profile::FunctionChange& row) {
    return std::abs(row.after_cpu_seconds - row.before_cpu_seconds);
  };
  const profile::FunctionChange& most =
      *std::max_element(difference.functions.begin(), difference.functions.end(),
                        [&](const auto& a, const auto& b) { return gain(a) < gain(b); });
  const double rest_seconds = before_seconds - most.before_cpu_seconds;
  const double rest_factor = (after_seconds - most.after_cpu_seconds) / rest_seconds;
  if (rest_seconds <= least_share * before_seconds || distance(rest_factor / factor) >= most_spread)
    return std::nullopt;
  bool has_parts = false;
  for (const profile::FunctionChange& row : difference.totals) {
    const double share =
        std::max(row.before_cpu_seconds / before_seconds, row.after_cpu_seconds / after_seconds);
    if (share < least_share) continue;
    if (!(distance(row.after_cpu_seconds / row.before_cpu_seconds / factor) < most_spread))
      return std::nullopt;
    has_parts = has_parts || share < 0.5;
  }
  return has_parts ? std::optional(factor) : std::nullopt;
}

}  // namespace

domain::Warnings work_warnings(const profile::Run& before, const profile::Run& after,
                               const profile::Difference& difference) {
  if (before.work > 0 && after.work > 0) {
    if (before.work == after.work) return {};
    return {{unequal_work_code,
             "the two runs did unequal work (" + text::exact(before.work) + " units before, " +
                 text::exact(after.work) +
                 " after), so they are compared per unit of work; a fixed cost such as start-up then looks "
                 "smaller in the run that did more"}};
  }
  if (before.work > 0 || after.work > 0) {
    return {{unknown_work_code, std::string("only one profile says how much work it did, so their totals are "
                                            "compared; give the other's with ") +
                                    (after.work > 0 ? "--against-work" : "--work")}};
  }
  const std::string advice = "; if so, give the two amounts with --against-work and --work";
  if (numbers_among_arguments(before) != numbers_among_arguments(after)) {
    return {{unequal_work_code,
             "the two commands were given different numbers, so they may have done unequal work" + advice}};
  }
  if (const std::optional<double> factor = common_time_factor(difference)) {
    return {{unequal_work_code, "every large function took about " + text::significant(*factor, 2) +
                                    " times as long as before, so the two runs may have done unequal work" +
                                    advice}};
  }
  return {};
}

}  // namespace joules::compare
