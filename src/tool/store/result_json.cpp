#include "os/system.hpp"
#include "profile/view.hpp"
#include "report/terminal/job.hpp"
#include "report/terminal/terminal.hpp"
#include "store/run_json.hpp"

namespace joules::format {
namespace {

constexpr std::size_t max_functions = 1000;

void write_functions(text::JsonWriter& json, const profile::Profile& profile, profile::Scope scope) {
  std::vector<profile::FunctionCost> rows = profile::View(profile, scope).functions();
  rows.resize(std::min(rows.size(), max_functions));
  json.key(to_string(scope)).begin_array();
  for (const profile::FunctionCost& row : rows) {
    const profile::Function& function = profile.calls.functions()[row.function];
    json.begin_object();
    json.key("name").string(function.name);
    json.key("self_joules").number(row.self.joules);
    json.key("margin_joules").number(row.margin_joules);
    json.key("total_joules").number(row.total.joules);
    json.key("cpu_seconds").number(row.self.cpu_seconds);
    json.key("watts").number(row.mean_watts());
    json.key("module").string_or_null(profile.calls.paths()[function.module]);
    json.key("file").string_or_null(profile.calls.paths()[function.definition.file]);
    json.key("line").number(function.definition.line != 0 ? static_cast<double>(function.definition.line)
                                                          : NAN);
    json.end();
  }
  json.end();
}

}  // namespace

std::string profile_json(const profile::Profile& profile) {
  if (profile.sampling.sampler.empty() && !profile.job) return run_json(profile.run);
  text::JsonWriter json;
  meter::begin_document(json, profile.job ? "report" : "profile", profile.run.warnings,
                        profile.run.context());
  write_run(json, profile.run);
  if (profile.job) write_job(json, *profile.job);
  if (profile.sampling.sampler.empty()) return json.end().take();
  if (!profile.job) json.key("pid").integer(profile.pid);
  json.key("sampler").string(profile.sampling.sampler);
  json.key("sample_period_seconds").number(os::to_seconds(profile.sampling.period_ns));
  json.key("attribution").string(profile.attribution == profile::Attribution::fit ? "fit" : "time");
  json.key("samples").begin_object();
  json.key("total").integer(static_cast<std::int64_t>(profile.sampling.total));
  json.key("lost").integer(static_cast<std::int64_t>(profile.sampling.lost));
  json.key("truncated").integer(static_cast<std::int64_t>(profile.sampling.truncated));
  json.end();
  json.key("filters").strings(profile.filters);
  json.key("outside_app_joules").number(profile::View(profile, profile::Scope::app).outside_joules());
  json.key("functions").begin_object();
  write_functions(json, profile, profile::Scope::all);
  write_functions(json, profile, profile::Scope::app);
  return json.end().end().take();
}

}  // namespace joules::format
