#include "domain/measurement.hpp"
#include "store/run_json.hpp"
#include "text/strings.hpp"

namespace joules::store {

void write_run(text::JsonWriter& json, const profile::Run& run) {
  json.key("command").string(text::shell_command(run.command));
  json.key("arguments").strings(run.command);
  json.key("exit_status").number(run.exit_status ? static_cast<double>(*run.exit_status) : NAN);
  if (run.rank) domain::write_rank(json.key("rank"), *run.rank);
  domain::write_measurement(json, run.measurement);
  json.key("program_joules").number(run.ledger.program);
  json.key("program_margin_joules").number(run.program_margin_joules);
  json.key("program_quality").string(to_string(run.program_quality()));
  json.key("program_cpu_seconds").number(run.program_cpu_seconds);

  json.key("ledger").begin_object();
  json.key("machine").number(run.measurement.joules());
  json.key("program").number(run.ledger.program);
  json.key("other").number(run.ledger.other);
  json.key("profiler").number(run.ledger.profiler);
  json.key("idle").number(run.ledger.idle);
  json.key("gpu").number(run.ledger.gpu);
  json.end();

  json.key("work").number(run.work);
  json.key("joules_per_work").number(run.measurement.joules() / run.work);
  json.key("program_joules_per_work").number(run.ledger.program / run.work);
  json.key("net_joules").number(run.net_joules());
  json.key("net_margin_joules").number(run.net_margin_joules());
  json.key("carbon_grams_per_kwh").number(run.carbon_grams_per_kwh);
  json.key("co2_grams").number(run.carbon_grams());
  const auto begin_process = [&](const profile::NamedProcess& process) -> text::JsonWriter& {
    return json.begin_object().key("pid").integer(process.pid).key("name").string(process.name);
  };
  json.key("attached").begin_array();
  for (const profile::NamedProcess& process : run.attached) begin_process(process).end();
  json.end().key("driven").boolean(run.is_driven);
  json.key("other_processes").begin_array();
  for (const profile::NamedProcess& process : run.other_processes) {
    begin_process(process).key("joules").number(process.joules);
    json.key("cpu_seconds").number(process.cpu_seconds).end();
  }
  json.end();
}

std::string run_json(const profile::Run& run) {
  text::JsonWriter json;
  domain::begin_document(json, "run", run.warnings, run.context());
  write_run(json, run);
  return json.end().take();
}

}  // namespace joules::store
