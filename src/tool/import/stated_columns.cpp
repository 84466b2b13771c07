#include "import/stated_columns.hpp"

#include <map>

#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

std::optional<double> size_of(const std::map<std::string, double>& units, std::string_view unit) {
  const auto found = units.find(text::to_lower(unit));
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<double> joules_in(std::string_view unit) {
  if (unit == "MJ") return std::nullopt;
  return size_of({{"uj", 1e-6},
                  {"µj", 1e-6},
                  {"mj", 1e-3},
                  {"j", 1},
                  {"joule", 1},
                  {"joules", 1},
                  {"kj", 1e3},
                  {"wh", 3600},
                  {"kwh", 3.6e6}},
                 unit);
}

std::optional<double> seconds_in(std::string_view unit) {
  return size_of(
      {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"seconds", 1}}, unit);
}

StatedColumn parse_stated_column(const std::string& value) {
  using compare::Metric;
  const std::size_t sign = value.rfind('=');
  if (sign != std::string::npos && sign > 0) {
    StatedColumn column{.heading = value.substr(0, sign)};
    const auto words = text::split(std::string_view(value).substr(sign + 1), ':');
    if (words.size() == 1 && words[0] == "factor") return column;
    column.metric = compare::metric_named(words[0]);
    if (words.size() == 3 && words[2] == "estimated") column.quality = Quality::estimated;
    const bool can_be_stated = column.metric && contains({Metric::total, Metric::package, Metric::dram,
                                                          Metric::gpu, Metric::external, Metric::seconds},
                                                         *column.metric);
    if (can_be_stated && words.size() == (column.quality == Quality::estimated ? 3 : 2)) {
      column.unit_size =
          (column.metric == Metric::seconds ? seconds_in(words[1]) : joules_in(words[1])).value_or(0);
      if (column.unit_size > 0) return column;
    }
  }
  throw Error(
      "expected NAME=factor, NAME=seconds:s (or ms, us, ns), or NAME=total:J (or package, dram, gpu, "
      "external; uJ, mJ, kJ, Wh, kWh), but got " +
      text::quoted(value));
}

std::string advice_to_state(const std::string& heading) {
  return "if each row is one run, and holds the energy of that run alone rather than a counter's reading, "
         "say "
         "so as in --column " +
         text::shell_command({text::shorten(text::printable(heading), 60) + "=total:J"});
}

}  // namespace joules::import
