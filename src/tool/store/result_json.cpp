#include "store/result_json.hpp"

#include "os/system.hpp"
#include "profile/modules.hpp"
#include "profile/view.hpp"
#include "store/run_json.hpp"
#include "text/cpp_name.hpp"

namespace joules::store {
namespace {

constexpr std::size_t max_functions = 1000;

void write_power(text::JsonWriter& json, profile::Power power) {
  json.key("power_resolved");
  if (power == profile::Power::unjudged) {
    json.null();
  } else {
    json.boolean(power == profile::Power::resolved);
  }
}

void write_cost(text::JsonWriter& json, const profile::Cost& cost, const profile::Doubt& doubt) {
  json.key("joules").number(cost.joules).key("margin_joules").number(doubt.margin_joules);
  json.key("cpu_seconds").number(cost.cpu_seconds);
  write_power(json, doubt.power);
}

void write_tasks(text::JsonWriter& json, const std::optional<profile::TaskRows>& rows, bool are_threads) {
  if (!rows) {
    json.null();
    return;
  }
  const auto write_id = [&](const char* key, int id) -> text::JsonWriter& {
    return id != 0 ? json.key(key).integer(id) : json.key(key).null();
  };
  json.begin_array();
  for (const profile::TaskRow& row : *rows) {
    json.begin_object();
    write_id("pid", row.pid);
    write_id(are_threads ? "tid" : "parent", are_threads ? row.tid : row.parent);
    json.key("name").string(row.name);
    if (!are_threads) json.key("arguments").strings(row.arguments);
    json.key("count").integer(static_cast<std::int64_t>(row.count));
    write_cost(json, row.cost, row);
    json.end();
  }
  json.end();
}

void write_functions(text::JsonWriter& json, const profile::Profile& profile, profile::Scope scope) {
  std::vector<profile::FunctionCost> rows = profile::View(profile, scope).functions();
  // Where the kernel's functions are known, its own row has hardly any self energy.
  const auto kernel = std::find_if(rows.begin(), rows.end(), [&](const profile::FunctionCost& row) {
    return profile.calls.functions()[row.function].name == text::kernel_name;
  });
  if (kernel != rows.end() && static_cast<std::size_t>(kernel - rows.begin()) >= max_functions)
    rows[max_functions - 1] = *kernel;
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
    write_power(json, row.power);
    json.key("module").string_or_null(profile.calls.paths()[function.module]);
    json.key("file").string_or_null(profile.calls.paths()[function.definition.file]);
    json.key("line").number(function.definition.line != 0 ? static_cast<double>(function.definition.line)
                                                          : NAN);
    json.end();
  }
  json.end();
}

void write_gpu_kernels(text::JsonWriter& json, const profile::GpuProfile& gpu) {
  json.key("gpu_kernels").begin_array();
  for (const profile::GpuRow& row : gpu.rows()) {
    json.begin_object().key("name").string(row.name).key("launches").unsigned_integer(row.launches);
    json.key("seconds").number(row.seconds).key("joules").number(row.joules);
    json.key("margin_joules").number(row.margin_joules).key("watts").number(row.joules / row.seconds);
    json.key("power_resolved").boolean(row.power == profile::Power::resolved).end();
  }
  json.end();
}

// The difference has the energy before at the amount of work after.
void write_changes(text::JsonWriter& json, const char* key, const compare::ProfileChange& change,
                   const profile::Difference& difference, const std::vector<profile::FunctionChange>& rows) {
  const double work = change.per_work ? change.after.run.work : NAN;
  json.key(key).begin_array();
  for (const profile::FunctionChange& row : rows) {
    json.begin_object().key("name").string(difference.after.names[row.name]);
    json.key("before_joules")
        .number(row.before_joules / change.before_scale)
        .key("after_joules")
        .number(row.after_joules);
    json.key("noise_joules").number(row.noise_joules).key("verdict").string(name_of(row.change));
    json.key("before_joules_per_work").number(row.before_joules / work);
    json.key("after_joules_per_work").number(row.after_joules / work);
    json.key("before_cpu_seconds").number(row.before_cpu_seconds / change.before_scale);
    json.key("after_cpu_seconds").number(row.after_cpu_seconds);
    json.key("time_share").boolean(row.is_time_share).end();
  }
  json.end();
}

}  // namespace

void write_parts(text::JsonWriter& json, const cluster::Result& result) {
  write_tasks(json.key("processes"), result.run.processes, false);
  if (!result.profile) return;
  write_tasks(json.key("threads"), result.profile->threads, true);
  json.key("modules").begin_array();
  for (const profile::ModuleRow& row : profile::module_rows(*result.profile)) {
    json.begin_object().key("name").string(row.name).key("path").string_or_null(row.path);
    write_cost(json, row.cost, row);
    json.end();
  }
  json.end();
  if (result.gpu) write_gpu_kernels(json, *result.gpu);
}

std::string change_json(const compare::ProfileChange& change) {
  text::JsonWriter json;
  domain::begin_document(json, "difference", change.warnings, change.after.run.context());
  for (const auto& [name, side] : {std::pair("before", &change.before), std::pair("after", &change.after)}) {
    domain::begin_document(json.key(name), "run", side->run.warnings, side->run.context());
    write_run(json, side->run);
    json.end();
  }
  json.key("per_work").boolean(change.per_work);
  json.key("verdict").string(name_of(change.all.frame_changes.front()));
  for (const auto& [key, rows] : {std::pair("functions", &profile::Difference::functions),
                                  std::pair("totals", &profile::Difference::totals)}) {
    json.key(key).begin_object();
    write_changes(json, "all", change, change.all, change.all.*rows);
    write_changes(json, "app", change, change.app, change.app.*rows);
    json.end();
  }
  if (change.gpu) write_changes(json, "gpu_kernels", change, *change.gpu, change.gpu->functions);
  return json.end().take();
}

std::string result_json(const cluster::Result& result) {
  text::JsonWriter json;
  domain::begin_document(json, result.job ? "report" : (result.profile ? "profile" : "run"),
                         result.run.warnings, result.run.context());
  write_run(json, result.run);
  if (result.job) write_job(json, *result.job);
  write_parts(json, result);
  if (!result.profile) return json.end().take();
  const profile::Profile& profile = *result.profile;
  if (!result.job) json.key("pid").integer(result.pid);
  json.key("sampler").string(profile.sampling.sampler);
  json.key("sample_period_seconds").number(os::to_seconds(profile.sampling.period_ns));
  json.key("attribution").string(profile::name_of(profile.attribution));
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

}  // namespace joules::store
