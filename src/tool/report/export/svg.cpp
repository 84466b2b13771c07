// A flame graph without a script, as a README or a paper needs it.
#include <algorithm>

#include "cluster/gpu_views.hpp"
#include "report/caption.hpp"
#include "report/change_look.hpp"
#include "report/export/exports.hpp"
#include "report/export/svg_shapes.hpp"
#include "text/cpp_name.hpp"
#include "text/encoding.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

constexpr double width_px = 1200;
constexpr double margin_px = 12;
constexpr double header_px = 62;
constexpr double row_px = 19;
constexpr double character_px = 7.25;
constexpr double narrowest_px = 0.3;

struct Look {
  const char* fill = svg::grey;
  const char* ink = svg::dark_ink;
  std::string note;
};

struct Legend {
  std::string text;
  std::vector<const char*> colours;
};

// The outer scopes go before the end does.
std::string fitted(std::string_view name, std::size_t room) {
  constexpr std::size_t room_without_templates = 72;
  std::string words = text::short_name(name, std::max(room, room_without_templates));
  while (text::count_characters(words) > room) {
    const std::size_t scope = words.find("::");
    if (scope == std::string::npos || words.find('(') < scope) break;
    const std::size_t bracket = words.find('<');
    if (bracket < scope && !words.substr(bracket).starts_with("<…>::")) break;
    words.erase(0, scope + 2);
  }
  return text::short_name(words, room);
}

struct Graph {
  std::string body;
  double height_px = 0;
};

Graph draw(const profile::Flame& flame, const std::string& title, const Legend& legend,
           const std::function<Look(std::size_t)>& look_of) {
  const double px_per_joule = (width_px - 2 * margin_px) / std::max(flame.total().joules(), 1e-6);
  std::vector<double> next_x = {margin_px};
  std::string body;
  double bottom = header_px;
  for (std::size_t index = 0; index < flame.frames.size(); ++index) {
    const profile::Frame& frame = flame.frames[index];
    next_x.resize(frame.depth + 1);
    const double x = next_x.back();
    const double width = frame.total.joules() * px_per_joule;
    next_x.back() += width;
    next_x.push_back(x);
    if (width < narrowest_px) continue;
    const double y = header_px + frame.depth * row_px;
    bottom = std::max(bottom, y + row_px);
    const std::string name = index == 0 ? "program" : flame.names[frame.name];
    const Look look = look_of(index);
    body += "<g><title>" + markup_text(name) + " (" + std::to_string(frame.total.microjoules) + " µJ, " +
            text::percent(frame.total.joules() / flame.total().joules()) + look.note + ")</title>" +
            svg::rectangle(x, y, width > 3 ? width - 1 : width, row_px - 1, look.fill);
    if (const double room = (width - 8) / character_px; room >= 4)
      body += svg::label(x + 4, y + 13, fitted(name, static_cast<std::size_t>(room)), look.ink);
    body += "</g>\n";
  }
  std::string key;
  double x = margin_px;
  for (const char* colour : legend.colours)
    key += svg::rectangle(std::exchange(x, x + 16), 38, 16, 12, colour);
  key += svg::label(legend.colours.empty() ? x : x + 8, 48, legend.text, svg::dark_ink);
  return {svg::label(margin_px, 24, title, svg::dark_ink, R"( font-size="15" font-weight="bold")") + key +
              "\n" + body,
          bottom + margin_px};
}

std::string one_below_another(const std::vector<Graph>& graphs) {
  Graph all;
  for (const auto& [body, height_px] : graphs) {
    all.body += all.body.empty()
                    ? body
                    : "<g transform=\"translate(0 " + svg::px(all.height_px) + ")\">" + body + "</g>\n";
    all.height_px += height_px;
  }
  return svg::document(width_px, all.height_px, "monospace", all.body);
}

Graph profile_graph(const Result& result, const profile::Flame& flame) {
  const std::optional<WattsScale> scale = watts_scale(*result.profile, flame);
  Legend legend{"Width is energy: " + provenance(result) + "."};
  if (scale) {
    legend = {text::watts(scale->low) + " to " + text::watts(scale->high) +
                  " while running; blue is a time share. " + legend.text,
              {watts_colours.begin(), watts_colours.end()}};
  }
  const std::string title = text::joules(flame.total().joules(), digits_of(result.run)) +
                            (result.profile->sampling.is_timed ? " on the GPUs in " : " in ") +
                            command_title(result.run);
  return draw(flame, title, legend, [&](std::size_t index) {
    if (flame.frames[index].doubt.power == profile::Power::unresolved)
      return Look{time_share_colour, svg::dark_ink, ", time share"};
    if (!scale) return Look{time_share_colour};
    const double watts = flame.frames[index].total.watts();
    if (std::isnan(watts)) return Look{};
    const std::size_t colour = scale->colour_of(watts);
    return Look{watts_colours[colour], colour < 4 ? svg::dark_ink : "#fff", ", " + text::watts(watts)};
  });
}

Graph change_graph(const compare::ProfileChange& both, const profile::Difference& difference,
                   bool is_of_gpus) {
  const Result& before = both.before;
  const Result& after = both.after;
  const Legend legend{"Blue is less and orange more, darker for a larger change. Width is energy after: " +
                          (is_of_gpus ? gpu_provenance(after) : provenance(after)) + ".",
                      {change_colours.begin(), change_colours.end()}};
  const bool is_scaled = std::abs(before.run.work - after.run.work) > 0;
  const std::string title = text::joules(difference.before.total().joules()) +
                            (is_scaled ? " before, scaled to the same work, " : " before, ") +
                            text::joules(difference.after.total().joules()) +
                            (is_of_gpus ? " after, on the GPUs in " : " after, in ") +
                            command_title(after.run);
  return draw(difference.after, title, legend, [&](std::size_t index) {
    const profile::Change change = difference.frame_changes[index];
    const std::size_t colour = change_colour_of(difference, index);
    return Look{change_colours[colour],
                colour == 0 || colour + 1 == change_colours.size() ? "#fff" : svg::dark_ink,
                "; " + std::to_string(difference.before.frames[index].total.microjoules) +
                    " µJ before: " + name_of(change)};
  });
}

}  // namespace

std::string flame_svg(const Result& result, const profile::Flame& flame, bool with_gpus) {
  std::vector<Graph> graphs = {profile_graph(result, flame)};
  if (with_gpus) {
    const Result gpus = cluster::gpus_alone(result);
    graphs.push_back(profile_graph(gpus, profile::make_flame(*gpus.profile, profile::Scope::all)));
  }
  return one_below_another(graphs);
}

std::string flame_svg(const compare::ProfileChange& change, std::optional<profile::Scope> scope,
                      bool with_gpus) {
  std::vector<Graph> graphs;
  if (scope) graphs.push_back(change_graph(change, change.of(*scope), false));
  if (with_gpus) graphs.push_back(change_graph(change, change.gpu.value(), true));
  return one_below_another(graphs);
}

}  // namespace joules::report
