#include "report/terminal/diagnosis.hpp"

#include "domain/measurement.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::format {
namespace {

std::string fix_text(const std::string& subject, const std::string& fix) {
  if (fix.empty()) return "";
  std::string out = "\nFix for " + subject + "\n";
  for (const std::string_view line : text::lines(fix)) out += "  " + std::string(line) + "\n";
  return out;
}

}  // namespace

std::string diagnosis_text(const profile::Diagnosis& diagnosis) {
  const source::CpuInfo& cpu = detail::Access::data(diagnosis.probe).context.cpu;
  std::string out = (cpu.name.empty() ? "Unnamed CPU" : text::printable(cpu.name)) + ", " +
                    std::to_string(cpu.threads) + " threads" +
                    (cpu.is_guest ? ", in a virtual machine" : "") + "\n\nSources\n";
  text::Table sources("lll");
  std::string fixes;
  for (const source::SourceStatus& status : diagnosis.sources) {
    sources.add_row({status.name, status.usable ? "yes" : "no", status.reason});
    fixes += fix_text(status.name, status.fix);
  }
  out += sources.render("  ") + "\nA short reading\n" + meter::domain_table(diagnosis.probe, "  ");
  out += "\nEstimate\n  " + text::watts(diagnosis.model.watts_at(0)) + " idle to " +
         text::watts(diagnosis.model.watts_at(1)) + " at full load, from " + diagnosis.model.describe() +
         "\n";
  const source::SourceStatus& sampler = diagnosis.sampler;
  out += "\nSampler\n  " + sampler.name + (sampler.reason.empty() ? "" : ": " + sampler.reason) + "\n";
  fixes += fix_text("the sampler", sampler.fix);
  std::vector<std::string> warnings = diagnosis.probe.warnings();
  std::erase_if(warnings,
                [](const std::string& warning) { return text::contains(warning, "`joules doctor`"); });
  return out + fixes + (warnings.empty() ? "" : "\n" + meter::warning_lines(warnings));
}

std::string diagnosis_json(const profile::Diagnosis& diagnosis) {
  text::JsonWriter json;
  meter::begin_document(json, "doctor", diagnosis.probe.warnings(),
                        detail::Access::data(diagnosis.probe).context);
  json.key("sources").begin_array();
  for (const source::SourceStatus& status : diagnosis.sources) {
    json.begin_object();
    json.key("name").string(status.name);
    json.key("usable").boolean(status.usable);
    json.key("reason").string(status.reason);
    json.key("fix").string(status.fix);
    json.end();
  }
  json.end();
  json.key("sampler").string(diagnosis.sampler.name);
  json.key("sampler_reason").string(diagnosis.sampler.reason);
  json.key("sampler_fix").string(diagnosis.sampler.fix);
  json.key("model");
  meter::write_model(json, diagnosis.model);
  json.key("probe").begin_object();
  meter::write_measurement(json, diagnosis.probe);
  return json.end().end().take();
}

}  // namespace joules::format
