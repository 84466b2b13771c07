#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "profile/gpu_timeline.hpp"
#include "profile/hotspots.hpp"
#include "profile/lines.hpp"
#include "report/page/page_parts.hpp"
#include "report/page/pages.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "text/encoding.hpp"

namespace joules::report {
namespace {

using profile::Flame;
using profile::Scope;

void write_lines(PageData& page, const profile::LineTree& tree) {
  page.json.key("lines").begin_object();
  const std::vector<profile::PlacedFrame>& rows = tree.rows;
  page.add_column("name", rows.size(), [&](std::size_t i) { return rows[i].function; });
  page.add_column("file", rows.size(), [&](std::size_t i) { return rows[i].line.file; });
  page.add_column("line", rows.size(), [&](std::size_t i) { return rows[i].line.line; });
  const profile::Trie& nodes = tree.nodes;
  page.add_column("node_parent_distance", nodes.size(), [&](std::uint32_t i) { return i - nodes.parent(i); });
  std::vector<std::uint32_t> row_of_node(nodes.size());
  for (std::uint32_t node = 1; node < nodes.size(); ++node) row_of_node[node] = nodes.key(node);
  page.add_index_column("node_row", row_of_node);
  page.add_index_column("site_node", tree.node_of_site);
  page.add_index_column("site_own_row", tree.own_row_of_site);
  page.json.end();
}

// Both are by function, and so lack the flame's last name.
void write_doubts(PageData& page, const char* key, const std::vector<profile::Doubt>& doubts,
                  const std::vector<double>& joules) {
  page.json.key(key).begin_object();
  page.add_column("is_time_share", doubts.size() + 1, [&](std::size_t i) {
    return i == doubts.size() || doubts[i].power == profile::Power::unresolved;
  });
  page.json.key("margin_share").begin_array();
  for (std::size_t i = 0; i < doubts.size(); ++i) page.json.number(doubts[i].margin_joules / joules[i]);
  page.json.number(NAN).end().end();
}

void write_hotspots(text::JsonWriter& json, const profile::Profile& profile) {
  const auto [scope, rows] = profile::find_hotspots(profile);
  json.key("hotspots").begin_object().key("scope").string(to_string(scope));
  json.key("title").string(hotspots_title(scope)).key("rows").begin_array();
  for (const profile::Hotspot& hotspot : rows) {
    json.begin_object().key("name").integer(hotspot.function).key("rest_watts").number(hotspot.rest_watts);
    json.key("direct_joules").number(hotspot.direct_joules);
    if (hotspot.helper) json.key("helper").integer(*hotspot.helper);
    json.key("appetite").string(name_of(hotspot.appetite));
    json.key("meaning").string(meaning_of(hotspot.appetite)).end();
  }
  json.end().end();
}

void write_view(PageData& page, const profile::Profile& profile, Scope scope, const Flame& flame) {
  page.json.key(to_string(scope)).begin_object();
  write_frames(page, flame);
  const std::vector<profile::SiteInFlame>& sites = flame.sites;
  page.add_column("site_frame", sites.size(), [&](std::size_t i) { return sites[i].frame; });
  page.add_column("is_time_share", flame.frames.size(),
                  [&](std::size_t i) { return flame.frames[i].doubt.power == profile::Power::unresolved; });
  page.add_column("has_no_time", flame.frames.size(),
                  [&](std::size_t i) { return std::isnan(flame.frames[i].total.cpu_seconds); });
  profile::View view(profile, scope);
  std::vector<profile::Doubt> self_doubts(profile.calls.functions().size());
  std::vector<double> self_joules(self_doubts.size());
  std::vector<double> total_joules(self_doubts.size());
  for (const profile::FunctionCost& row : view.functions()) {
    self_doubts[row.function] = {row.margin_joules, row.power};
    self_joules[row.function] = row.self.joules;
    total_joules[row.function] = row.total.joules;
  }
  write_doubts(page, "self", self_doubts, self_joules);
  write_doubts(page, "total", view.total_doubts(), total_joules);
  write_lines(page, profile::make_line_tree(profile, scope));
  page.json.end();
}

// Writes the costs by span, or all as one span where the timeline has no stacks.
void write_costs(PageData& page, const profile::Profile& profile, const profile::Timeline& timeline) {
  std::vector<const profile::SiteCost*> costs;
  std::vector<std::size_t> ends;
  for (const profile::Span& span : timeline.spans) {
    for (const profile::SiteCost& cost : span.costs) costs.push_back(&cost);
    ends.push_back(costs.size());
  }
  page.json.key("costs").begin_object().key("by_span").boolean(!costs.empty());
  if (costs.empty()) {
    for (const profile::SiteCost& cost : profile.costs) costs.push_back(&cost);
    ends = {costs.size()};
  }
  page.add_column("span_end", ends.size(), [&](std::size_t i) { return ends[i]; });
  page.add_column("site", costs.size(), [&](std::size_t i) { return costs[i]->site; });
  profile::MillionthsRounder energy;
  page.add_column("microjoules", costs.size(),
                  [&](std::size_t i) { return energy.next(costs[i]->cost.joules); });
  profile::MillionthsRounder time;
  page.add_column("microseconds", costs.size(),
                  [&](std::size_t i) { return time.next(costs[i]->cost.cpu_seconds); });
  page.json.end();
}

// Into an open object.
void write_functions(PageData& page, const profile::Profile& profile, const profile::Timeline& timeline) {
  const Flame all = profile::make_flame(profile, Scope::all);
  text::JsonWriter& json = page.json;
  write_names(json, all.names);
  json.key("paths").begin_array();
  for (const std::string& path : profile.calls.paths()) json.string(text::printable(path));
  json.end();
  const std::vector<profile::Function>& functions = profile.calls.functions();
  page.add_column("module", functions.size(), [&](std::size_t i) { return functions[i].module; });
  page.add_column("file", functions.size(), [&](std::size_t i) { return functions[i].definition.file; });
  page.add_column("line", functions.size(), [&](std::size_t i) { return functions[i].definition.line; });
  if (const std::optional<WattsScale> scale = watts_scale(profile, all)) {
    json.key("watts_scale").begin_object().key("low").number(scale->low).key("high").number(scale->high);
    json.key("time_share_colour").string(time_share_colour);
    json.key("colours").strings({watts_colours.begin(), watts_colours.end()}).end();
  }
  write_view(page, profile, Scope::all, all);
  write_view(page, profile, Scope::app, profile::make_flame(profile, Scope::app));
  json.key("share_without_call_lines").number(profile::share_without_call_lines(profile));
  write_costs(page, profile, timeline);
  json.key("joules_by_span").begin_array();
  for (std::size_t span = 0; span < timeline.spans.size(); ++span) {
    for (const auto& [function, joules] : timeline.spans[span].joules_by_function)
      json.begin_array().integer(function).integer(static_cast<std::int64_t>(span)).number(joules).end();
  }
  json.end();
}

void write_timeline(text::JsonWriter& json, const Result& result, const profile::Timeline& timeline) {
  json.key("timeline").begin_object().key("spans").begin_array();
  for (const profile::Span& span : timeline.spans) {
    json.numbers({os::to_seconds(span.start_ns), os::to_seconds(span.end_ns)});
  }
  json.end().key("tracks").begin_array();
  const auto add_track = [&](std::string_view name, const std::vector<double>& watts) {
    json.begin_object().key("name").string(name).key("watts").numbers(watts).end();
  };
  add_track("program", timeline.program_watts());
  for (std::size_t domain = 0; domain < result.domain_names.size(); ++domain)
    add_track(result.domain_names[domain], timeline.domain_watts(domain));
  const profile::Timeline kernels =
      result.gpu ? profile::gpu_timeline(*result.gpu, timeline) : profile::Timeline{};
  if (!kernels.spans.empty()) add_track(gpu_track_name, kernels.program_watts());
  json.end().end();
}

// A node's power is in milliwatts plus 1, and 0 where it has none.
void write_nodes(PageData& page, const cluster::Job& job, const profile::Timeline& timeline) {
  store::write_job(page.json.key("job").begin_object(), job);
  const std::size_t span_count = timeline.spans.size();
  page.add_column("node_milliwatts", timeline.node_joules.size() * span_count, [&](std::size_t i) {
    const double watts =
        timeline.node_joules[i / span_count][i % span_count] / timeline.spans[i % span_count].seconds();
    return std::isfinite(watts) ? 1 + std::llround(1e3 * watts) : 0;
  });
  page.json.end();
}

}  // namespace

std::string profile_page(const Result& result, const profile::Timeline& timeline) {
  PageData page("profile");
  write_summary(page.json, "run", result);
  store::write_parts(page.json, result);
  page.json.key("process_labels").begin_array();
  for (const profile::TaskRow& row : result.run.processes.value_or(profile::TaskRows{}))
    page.json.string(fit_arguments({named_command_line(row.name, row.arguments)}, label_characters).front());
  page.json.end();
  write_timeline(page.json, result, timeline);
  if (result.job) write_nodes(page, *result.job, timeline);
  if (result.profile) {
    page.json.key("functions").begin_object();
    write_functions(page, *result.profile, timeline);
    page.json.end();
    write_hotspots(page.json, *result.profile);
  }
  if (result.gpu) {
    page.json.key("gpu").begin_object().key("joules").number(result.gpu->joules());
    page.json.key("provenance").string(gpu_provenance(result));
    write_functions(page, result.gpu->kernels, {});
    page.json.end();
  }
  return page.finish_page(command_title(result.run), profile_text(result, plain_row_count, plain_text_width) +
                                                         domain::warning_lines(result.run.warnings));
}

}  // namespace joules::report
