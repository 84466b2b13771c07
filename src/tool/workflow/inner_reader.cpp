#include "workflow/inner_reader.hpp"

#include <filesystem>

#include "compare/cautions.hpp"
#include "domain/measurement.hpp"
#include "meter/inner_report.hpp"
#include "os/output.hpp"
#include "os/path.hpp"
#include "store/run_json.hpp"
#include "text/strings.hpp"

namespace joules::workflow {

InnerReports::InnerReports(process::Launch& launch)
    : folder_(os::from_path(std::filesystem::absolute(os::to_path(os::TemporaryFile().path())))) {
  std::error_code error;
  if (!std::filesystem::create_directory(os::to_path(folder_), error))
    throw Error("cannot create the folder " + text::quoted(folder_) + "; set TMPDIR to one of your own");
  std::filesystem::permissions(os::to_path(folder_), std::filesystem::perms::owner_all, error);
  process::hand_over(folder_, launch.user);
  launch.environment[meter::inner_folder_variable] = folder_;
}

InnerReports::~InnerReports() {
  std::error_code ignored;
  std::filesystem::remove_all(os::to_path(folder_), ignored);
}

void InnerReports::read_into(profile::Run& run) const {
  std::vector<detail::DomainData> domains;
  domain::Warnings warnings;
  domain::Context context = run.context();
  double seconds = 0;
  int processes = 0;
  const bool has_succeeded = run.exit_status == 0 && process::SignalScope::received() == 0;
  for (const std::string& name : os::list_directory(folder_)) {
    if (!name.ends_with(".json")) continue;
    const std::string content = os::read_text(folder_ + "/" + name);
    if (content.empty() && has_succeeded) {
      throw Error("--inner lost a measurement of " + text::quoted(text::shell_command(run.command)) +
                  ": a process ended without saving it; ask the meter for its result first, or end the "
                  "process with exit()");
    }
    if (content.empty()) continue;
    const profile::Run inner = store::read_run(content, name);
    for (const detail::DomainData& part : domain::domains_of(inner.measurement))
      domain::add_by_name(domains, part);
    seconds += inner.measurement.seconds();
    domain::append(warnings, inner.warnings);
    if (processes++ == 0) context = inner.context();
  }
  if (processes == 0 && has_succeeded) {
    throw Error("--inner got no measurement from " + text::quoted(text::shell_command(run.command)) +
                "; it must start an EnergyTracker or a Meter of this version of Joules, and keep " +
                meter::inner_folder_variable + " in its environment");
  }
  if (processes > 1) {
    warnings.push_back({"several_processes",
                        "several processes of one run measured, and were added up: any time in which they "
                        "overlapped counts twice"});
  }
  std::erase_if(run.warnings, [&](const domain::Warning& warning) {
    return domain::contains(domain::warnings_of(run.measurement), warning);
  });
  if (compare::is_busy(run)) run.warnings.push_back(compare::busy_warning());
  domain::append(run.warnings, warnings);
  run.measurement = detail::Access::make(std::move(domains), processes > 0 ? seconds : NAN,
                                         std::move(warnings), std::move(context));
  run.ledger = {NAN, NAN, NAN, NAN, NAN};
  run.program_cpu_seconds = NAN;
}

}  // namespace joules::workflow
