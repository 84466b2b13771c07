#include "domain/measurement.hpp"
#include "report/terminal/terminal.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

std::string fix_text(const std::string& subject, const std::string& fix) {
  if (fix.empty()) return "";
  std::string out = "\nFix for " + subject + "\n";
  for (const std::string_view line : text::lines(fix)) out += "  " + std::string(line) + "\n";
  return out;
}

// What the names in the table of sources stand for.
std::string glossary(const std::vector<source::SourceStatus>& sources) {
  std::string out;
  for (const source::SourceStatus& status : sources) {
    if (status.name == "powercap")
      out +=
          "RAPL is the set of energy counters in Intel and AMD processors; Linux offers it as powercap and "
          "perf.\n";
    if (status.name == "nvml") out += "NVML is the library in NVIDIA's driver that reports a GPU's energy.\n";
    if (status.name == "estimate")
      out += "The estimate is a model based on CPU load, used only if no other source covers the CPU.\n";
  }
  return out;
}

}  // namespace

std::string cpu_text(const Measurement& measurement) {
  const source::CpuInfo& cpu = domain::context_of(measurement).cpu;
  return (cpu.name.empty() ? "Unnamed CPU" : text::printable(cpu.name)) + ", " +
         text::counted(cpu.threads, "thread") + (cpu.is_guest ? ", in a virtual machine" : "");
}

std::string calibration_text(const source::Calibration& calibration) {
  text::Table table("rr");
  table.add_row({"load", "CPU + DRAM"});
  for (const domain::CurvePoint& point : calibration.curve)
    table.add_row({text::percent(point.load), text::watts(point.watts)});
  return table.render("  ");
}

std::string diagnosis_text(const source::Diagnosis& diagnosis) {
  std::string out = cpu_text(diagnosis.probe) + "\n\nSources\n";
  text::Table sources("lll");
  std::string fixes;
  for (const source::SourceStatus& status : diagnosis.sources) {
    sources.add_row({status.name, status.usable ? "yes" : "no", status.reason});
    fixes += fix_text(status.name, status.fix);
  }
  out += sources.render("  ") + "\n" + glossary(diagnosis.sources) + "\nA short reading\n" +
         domain::domain_table(diagnosis.probe, "  ");
  const int digits = domain::digits_for(Quality::estimated);
  out += "\nEstimate\n  " + text::watts(diagnosis.model.watts_at(0), digits) + " idle to " +
         text::watts(diagnosis.model.watts_at(1), digits) + " at full load, from " +
         diagnosis.model.describe() + "\n";
  const source::SourceStatus& sampler = diagnosis.sampler;
  out += "\nSampler\n  " + sampler.name + (sampler.reason.empty() ? "" : ": " + sampler.reason) + "\n";
  fixes += fix_text("the sampler", sampler.fix);
  domain::Warnings warnings = diagnosis.warnings;
  // The estimate's warning tells the reader to run `joules doctor`, whose output this is.
  std::erase_if(warnings,
                [](const domain::Warning& warning) { return warning.code == domain::estimate_code; });
  return out + fixes + (warnings.empty() ? "" : "\n" + domain::warning_lines(warnings));
}

}  // namespace joules::report
