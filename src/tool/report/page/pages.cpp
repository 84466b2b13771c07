#include "report/page/pages.hpp"

#include <algorithm>

#include "domain/measurement.hpp"
#include "profile/gpu_timeline.hpp"
#include "report/page/page_data.hpp"
#include "report/terminal/names.hpp"
#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "store/run_json.hpp"
#include "text/cpp_name.hpp"
#include "text/encoding.hpp"

namespace joules::report {
namespace {

using profile::Flame;
using profile::Scope;

constexpr std::size_t label_characters = 72;
constexpr std::size_t plain_row_count = 15;
constexpr std::size_t plain_text_width = 120;

void write_summary(text::JsonWriter& json, std::string_view key, const Result& result) {
  domain::begin_document(json.key(key), "run", result.run.warnings, result.run.context());
  store::write_run(json, result.run);
  json.key("subject").string(subject_of(result.run));
  json.key("provenance").string(provenance(result));
  json.key("digits").integer(digits_of(result.run));
  json.key("likely_range")
      .string(domain::likely_range_text(result.run.measurement, result.run.measurement.joules()));
  const profile::Sampling sampling = result.profile ? result.profile->sampling : profile::Sampling{};
  json.key("sampler").string(sampling.sampler);
  json.key("samples").integer(static_cast<std::int64_t>(sampling.total));
  json.key("filters").strings(result.profile ? result.profile->filters : std::vector<std::string>{}).end();
}

void write_names(text::JsonWriter& json, const std::vector<std::string>& names) {
  json.key("names").begin_array();
  for (const std::string& name : names) json.string(text::printable(name));
  json.end().key("labels").begin_array();
  for (const std::string& name : names) json.string(text::short_name(name, label_characters));
  json.end();
}

void write_frames(PageData& page, const Flame& flame) {
  const std::vector<profile::Frame>& frames = flame.frames;
  page.add_column("parent_distance", frames.size(), [&](std::size_t i) { return i - frames[i].parent; });
  page.add_column("name", frames.size(), [&](std::size_t i) { return frames[i].name; });
}

void write_view(PageData& page, const profile::Profile& profile, Scope scope, const Flame& flame) {
  page.json.key(to_string(scope)).begin_object();
  write_frames(page, flame);
  const std::vector<profile::SiteInFlame>& sites = flame.sites;
  page.add_column("site_frame", sites.size(), [&](std::size_t i) { return sites[i].frame; });
  page.add_column("site_file", sites.size(), [&](std::size_t i) { return sites[i].line.file; });
  page.add_column("site_line", sites.size(), [&](std::size_t i) { return sites[i].line.line; });
  page.add_column("is_time_share", flame.frames.size(),
                  [&](std::size_t i) { return flame.frames[i].power == profile::Power::unresolved; });
  page.add_column("has_no_time", flame.frames.size(),
                  [&](std::size_t i) { return std::isnan(flame.frames[i].total.cpu_seconds); });
  std::vector<double> margins(flame.names.size(), NAN);
  std::vector<bool> is_time_share(flame.names.size(), true);
  for (const profile::FunctionCost& row : profile::View(profile, scope).functions()) {
    margins[row.function] = row.margin_joules;
    is_time_share[row.function] = row.power == profile::Power::unresolved;
  }
  page.add_column("name_is_time_share", is_time_share.size(),
                  [&](std::size_t i) { return is_time_share[i]; });
  page.json.key("margin_joules").numbers(margins).end();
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
    json.numbers({static_cast<double>(span.start_ns) * 1e-9, static_cast<double>(span.end_ns) * 1e-9});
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

void write_difference(PageData& page, const char* key, const profile::Difference& difference) {
  text::JsonWriter& json = page.json;
  json.key(key).begin_object();
  write_names(json, difference.after.names);
  write_frames(page, difference.after);
  const std::size_t count = difference.frame_changes.size();
  page.add_column("before_microjoules", count,
                  [&](std::size_t i) { return difference.before.frames[i].self.microjoules; });
  page.add_column("after_microjoules", count,
                  [&](std::size_t i) { return difference.after.frames[i].self.microjoules; });
  page.add_column("change", count, [&](std::size_t i) { return difference.frame_changes[i]; });
  json.key("functions").begin_array();
  for (const profile::FunctionChange& row : difference.functions) {
    json.begin_object().key("name").integer(row.name).key("before").number(row.before_joules);
    json.key("after").number(row.after_joules).key("noise").number(row.noise_joules);
    json.key("verdict").string(name_of(row.change)).key("time_share").boolean(row.is_time_share).end();
  }
  json.end().end();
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

std::string change_page(const compare::ProfileChange& change) {
  PageData page("change");
  write_summary(page.json, "before", change.before);
  write_summary(page.json, "after", change.after);
  page.json.key("warnings").strings(domain::texts_of(change.warnings));
  page.json.key("before_scale").number(change.before_scale);
  write_difference(page, "all", change.all);
  write_difference(page, "app", change.app);
  if (change.gpu) write_difference(page, "gpu", *change.gpu);
  return page.finish_page(
      command_title(change.after.run),
      change_text(change, std::array{Scope::app, Scope::all}, true, plain_row_count, plain_text_width) +
          domain::warning_lines(change.warnings));
}

}  // namespace joules::report
