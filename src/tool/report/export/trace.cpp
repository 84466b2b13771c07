// Chrome's trace events, which Perfetto opens.
#include <algorithm>

#include "profile/gpu_timeline.hpp"
#include "report/caption.hpp"
#include "report/export/exports.hpp"
#include "text/json_writer.hpp"

namespace joules::report {
namespace {

text::JsonWriter& begin_event(text::JsonWriter& json, const char* phase, std::string_view name,
                              std::int64_t at_ns, int thread = 1) {
  json.begin_object().key("ph").string(phase).key("name").string(name);
  return json.key("pid").integer(1).key("tid").integer(thread).key("ts").integer(at_ns / 1000);
}

// A value holds until the next, and a track has no way to show a gap: it ends, and a new one starts after it.
void add_track(text::JsonWriter& json, const std::string& name, const profile::Timeline& timeline,
               const std::vector<double>& watts) {
  int piece = 1;
  for (std::size_t i = 0; i < watts.size(); ++i) {
    if (!std::isfinite(watts[i])) continue;
    const std::string track = piece == 1 ? name : name + " (part " + std::to_string(piece) + ")";
    const auto add = [&](std::int64_t at_ns) {
      begin_event(json, "C", track, at_ns).key("args").begin_object().key("W").number(watts[i]).end().end();
    };
    add(timeline.spans[i].start_ns);
    if (i + 1 < watts.size() && std::isfinite(watts[i + 1])) continue;
    add(timeline.spans[i].end_ns);
    ++piece;
  }
}

void add_top_functions(text::JsonWriter& json, const profile::Flame& flame, const profile::Timeline& timeline,
                       int thread) {
  profile::MillionthsRounder rounder;
  for (const profile::Span& span : timeline.spans) {
    std::map<std::uint32_t, double> joules = span.joules_by_function;
    for (const auto& [site, cost] : span.costs) {
      const std::uint32_t frame = flame.sites[site].frame;
      if (frame != 0) joules[flame.frames[frame].name] += cost.joules;
    }
    if (joules.empty() || std::isnan(span.program_joules)) continue;
    const auto top = std::max_element(joules.begin(), joules.end(),
                                      [](const auto& a, const auto& b) { return a.second < b.second; });
    begin_event(json, "X", flame.names[top->first], span.start_ns, thread);
    json.key("dur").integer(span.end_ns / 1000 - span.start_ns / 1000).key("args").begin_object();
    json.key("program_uJ").integer(rounder.next(span.program_joules));
    json.key("function_uJ").integer(std::llround(top->second * 1e6)).end().end();
  }
}

}  // namespace

std::string trace_json(const Result& result, const profile::Flame& flame, const profile::Timeline& timeline) {
  text::JsonWriter json;
  json.begin_object().key("traceEvents").begin_array();
  const auto add_label = [&](const char* what, const std::string& label, int thread = 1) {
    begin_event(json, "M", what, 0, thread).key("args").begin_object().key("name").string(label).end().end();
  };
  add_label("process_name", command_title(result.run) + " (" + provenance(result) + ")");
  add_label("thread_name", "function with the most energy");
  add_track(json, "program", timeline, timeline.program_watts());
  for (std::size_t domain = 0; domain < result.domain_names.size(); ++domain)
    add_track(json, result.domain_names[domain], timeline, timeline.domain_watts(domain));
  for (std::size_t node = 0; node < timeline.node_joules.size(); ++node)
    add_track(json, "node " + result.job->nodes[node].host, timeline, timeline.node_watts(node));
  add_top_functions(json, flame, timeline, 1);
  if (result.gpu) {
    const profile::Timeline kernels = profile::gpu_timeline(*result.gpu, timeline);
    add_label("thread_name", "GPU kernel with the most energy", 2);
    add_track(json, gpu_track_name, kernels, kernels.program_watts());
    add_top_functions(json, profile::make_flame(result.gpu->kernels, profile::Scope::all), kernels, 2);
  }
  return json.end().end().take();
}

}  // namespace joules::report
