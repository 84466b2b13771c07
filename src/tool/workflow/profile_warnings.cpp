#include "workflow/profile_warnings.hpp"

#include <algorithm>
#include <set>

#include "os/file.hpp"
#include "profile/view.hpp"
#include "text/cpp_name.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::workflow {
namespace {

constexpr double least_unnamed_share = 0.1;
constexpr double least_spinning_share = 0.1;
constexpr const char* dpkg_lists = "/var/lib/dpkg/info/";

// Empty unless dpkg installed the file. Its lists may name /lib where that is a link to /usr/lib.
std::string debian_package_of(const std::string& path) {
  const std::string line = "\n" + path + "\n";
  const std::string unmerged = path.starts_with("/usr/") ? "\n" + path.substr(4) + "\n" : line;
  for (const std::string& name : os::list_directory(dpkg_lists)) {
    if (!name.ends_with(".list")) continue;
    const std::string list = os::read_file(dpkg_lists + name).value_or("");
    if (text::contains(list, line) || text::contains(list, unmerged))
      return name.substr(0, std::min(name.find(':'), name.rfind('.')));
  }
  return "";
}

std::string way_to_names(const std::string& path) {
  const bool is_the_systems =
      (path.starts_with("/usr/") && !path.starts_with("/usr/local/")) || path.starts_with("/lib");
  const std::string package = is_the_systems || path.starts_with("/opt/") ? debian_package_of(path) : "";
  const std::string server = ", or profile with --debuginfod";
  if (package == "libc6") return "install libc6-dbg" + server;
  if (!package.empty())
    return "install " + package + "-dbgsym from your distribution's debug archive" + server;
  if (is_the_systems) return "install its debug package, as `dnf debuginfo-install` does" + server;
  if (text::starts_with_any(text::base_name(path),
                            {"libcoreclr", "libclr", "libjvm", "libnode", "libpython", "python3"}))
    return "that is the runtime's own code, whose debug file --debug-dir can name";
  return "build it with -g and without -s or strip, or name the folder of its debug file with --debug-dir";
}

std::map<std::uint32_t, double> unnamed_joules_by_module(const profile::Profile& profile,
                                                         profile::Scope scope) {
  std::map<std::uint32_t, double> sums;
  for (const profile::FunctionCost& row : profile::View(profile, scope).functions()) {
    const profile::Function& function = profile.calls.functions()[row.function];
    if (text::module_of_unnamed(function.name)) sums[function.module] += row.self.joules;
  }
  return sums;
}

domain::Warnings spinning_warnings(const profile::Profile& profile) {
  const auto is_spinning = [](const profile::Function& function) {
    return function.name == text::openmp_spinning_name;
  };
  const std::vector<profile::Function>& functions = profile.calls.functions();
  if (std::none_of(functions.begin(), functions.end(), is_spinning)) return {};
  for (const profile::FunctionCost& row : profile::View(profile, profile::Scope::all).functions()) {
    const double share = row.total.joules / profile.total.joules;
    if (!is_spinning(functions[row.function]) || !(share >= least_spinning_share)) continue;
    return {{"openmp_spinning",
             text::percent(share) +
                 " of the energy is spent by OpenMP threads that spin while they wait; balance the work, or "
                 "set OMP_WAIT_POLICY=passive, which lets them sleep but makes short regions slower"}};
  }
  return {};
}

domain::Warnings function_warnings(const profile::Profile& profile, const domain::Warnings& recorded) {
  // A filter cannot help where the program's functions have no names, and another warning says what can.
  const bool lacks_names = std::any_of(recorded.begin(), recorded.end(), [](const domain::Warning& warning) {
    return warning.code == profile::unnamed_runtime_code;
  });
  domain::Warnings warnings =
      lacks_names && profile.filters.empty() ? domain::Warnings{} : profile::filter_warnings(profile);
  domain::append(warnings, profile::doubt_warnings(profile));
  domain::append(warnings, spinning_warnings(profile));
  std::set<std::uint32_t> named_modules;
  for (const profile::Scope scope : {profile::Scope::all, profile::Scope::app}) {
    for (const auto& [module, joules] : unnamed_joules_by_module(profile, scope)) {
      const double share = joules / profile.total.joules;
      if (!(share >= least_unnamed_share) || !named_modules.insert(module).second) continue;
      const std::string& path = profile.calls.paths()[module];
      const std::string name(text::base_name(path));
      const char* verb = scope == profile::Scope::all ? " of the energy is in"
                                                      : " of the energy is in, or in library calls from,";
      warnings.push_back({"unnamed_code:" + name, text::percent(share) + verb + " functions of " + name +
                                                      " that have no names; " + way_to_names(path)});
    }
  }
  return warnings;
}

}  // namespace

domain::Warnings profile_warnings(const profile::Recording& recording) {
  domain::Warnings of_functions = function_warnings(recording.profile.value(), recording.run.warnings);
  if (!recording.gpu) return of_functions;
  domain::Warnings warnings = profile::gpu_warnings(*recording.gpu);
  for (const domain::Warning& warning : of_functions)
    warnings.push_back({warning.code, "on the CPU, " + warning.text});
  return warnings;
}

}  // namespace joules::workflow
