#include <algorithm>
#include <optional>

#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

constexpr std::size_t tree_numbers_width = 42;
constexpr std::size_t deepest_indent = 100;

struct Callees {
  std::vector<std::uint32_t> shown;
  std::size_t small_count = 0;
  profile::WholeCost small;
};

std::vector<Callees> callees_of(const profile::Flame& flame, double least_share) {
  std::vector<Callees> all(flame.frames.size());
  for (std::uint32_t index = 1; index < flame.frames.size(); ++index) {
    const profile::Frame& frame = flame.frames[index];
    Callees& callees = all[frame.parent];
    if (frame.total.joules() >= least_share * flame.total().joules()) {
      callees.shown.push_back(index);
    } else {
      ++callees.small_count;
      callees.small += frame.total;
    }
  }
  return all;
}

}  // namespace

std::string call_tree_text(const profile::Flame& flame, double least_share, std::size_t columns, int digits) {
  const std::size_t room = room_beside(columns, tree_numbers_width);
  text::Table table("rrrrl");
  table.add_row({"total", "share", "self", "mean", "function"});
  // Past the terminal's width the depth is written as a number.
  const auto indent_of = [most = std::min(deepest_indent, room - narrowest_name)](std::size_t depth) {
    return std::string(std::min(depth, most), ' ') + (depth > most ? std::to_string(depth) + ": " : "");
  };
  const auto add_row = [&](const profile::WholeCost& total, std::optional<profile::Power> power,
                           const std::string& self, std::size_t depth, const std::string& name) {
    table.add_row({text::joules(total.joules(), digits),
                   text::percent(total.joules() / flame.total().joules()), self,
                   power && !(power == profile::Power::unjudged && std::isnan(total.cpu_seconds))
                       ? power_text(total.watts(), *power, digits)
                       : "",
                   indent_of(depth) + name});
  };
  std::vector<Callees> callees = callees_of(flame, least_share);
  struct Step {
    std::uint32_t frame;
    bool is_small_callees;
    std::string name;
  };
  for (std::vector<Step> steps = {{0, false, "program"}}; !steps.empty();) {
    const Step step = steps.back();
    steps.pop_back();
    const profile::Frame& frame = flame.frames[step.frame];
    Callees& below = callees[step.frame];
    if (step.is_small_callees) {
      add_row(below.small, std::nullopt, "", frame.depth + 1,
              "(" + std::to_string(below.small_count) + " smaller)");
      continue;
    }
    add_row(frame.total, frame.doubt.power,
            frame.self.microjoules > 0 ? text::joules(frame.self.joules(), digits) : "", frame.depth,
            step.name);
    if (below.small_count > 0) steps.push_back({step.frame, true});
    std::sort(below.shown.begin(), below.shown.end(), [&](std::uint32_t a, std::uint32_t b) {
      return flame.frames[a].total.microjoules < flame.frames[b].total.microjoules;
    });
    std::vector<std::string> names;
    names.reserve(below.shown.size());
    for (const std::uint32_t callee : below.shown) names.push_back(flame.names[flame.frames[callee].name]);
    names = fit_names(names, room - indent_of(frame.depth + 1).size());
    for (std::size_t i = 0; i < names.size(); ++i) steps.push_back({below.shown[i], false, names[i]});
  }
  return table.render("  ");
}

}  // namespace joules::report
