#include "record/jit_switches.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "unwind/jvm_socket.hpp"

namespace joules::record {
namespace {

using symbols::Language;

constexpr std::size_t most_contained_processes = 256;
constexpr std::int64_t file_clock_step_ns = 10'000'000;

struct Switch {
  Language language;
  const char* variable;
  std::string_view value;
  /// The value is a list of options, rather than a number.
  bool is_list;
  /// In the variable or in the command, this shows that the user wants the map.
  std::string_view request;
  /// Each map of this runtime has one of these within its first lines.
  std::array<std::string_view, 2> marks;
};

// An older JVM would refuse to start with an option that it does not know.
constexpr std::array switches = {
    Switch{Language::python, "PYTHONPERFSUPPORT", "1", false, "-X perf", {" py::", " py::"}},
    Switch{Language::java,
           "JAVA_TOOL_OPTIONS",
           "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
           "-XX:+DumpPerfMapAtExit -XX:+StartAttachListener",
           true,
           "+DumpPerfMapAtExit",
           {" java.", " flush_icache"}},
    Switch{Language::node,
           "NODE_OPTIONS",
           "--perf-basic-prof --interpreted-frames-native-stack",
           true,
           "--perf-",
           {" Builtin:", " node:"}},
    Switch{Language::dotnet,
           "DOTNET_PerfMapEnabled",
           "3",
           false,
           "PerfMapEnabled",
           {"StubBlock<", " [System."}}};

std::string start_of_file(const std::string& path) {
  std::string start(std::size_t{1} << 20U, '\0');
  start.resize(std::max<std::ptrdiff_t>(0, os::File::open(path).read_at(start, 0)));
  return start;
}

std::optional<int> pid_between(std::string_view name, std::string_view prefix, std::string_view suffix) {
  if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(suffix)) return std::nullopt;
  name = name.substr(0, name.size() - suffix.size());
  const auto pid = text::parse_unsigned(name.substr(std::max(prefix.size(), name.rfind('-') + 1)));
  return pid && *pid <= INT32_MAX ? std::optional(static_cast<int>(*pid)) : std::nullopt;
}

}  // namespace

std::string jit_assignment(Language language) {
  const auto* found = std::find_if(switches.begin(), switches.end(),
                                   [&](const Switch& each) { return each.language == language; });
  return found != switches.end() ? found->variable + ("=" + text::shell_command({std::string(found->value)}))
                                 : "";
}

JitSwitches::JitSwitches(process::Launch& launch)
    : start_unix_ns_(os::unix_ns() - file_clock_step_ns), user_(launch.user ? launch.user->id : ::geteuid()) {
  const std::string command = text::replace_all(text::join(launch.arguments, " "), "-Xperf", "-X perf");
  for (const Switch& each : switches) {
    const std::string present = os::environment(each.variable).value_or("");
    if (!each.is_list && !present.empty() && present != "0") continue;
    launch.environment[each.variable] =
        (each.is_list && !present.empty() ? present + " " : "").append(each.value);
    if (!text::contains(present + " " + command, each.request)) switched_.insert(each.language);
  }
}

void JitSwitches::note(const Delivery& delivery) {
  for (const auto& [file, pid] : delivery.files) {
    is_of_command_.resize(std::max<std::size_t>(is_of_command_.size(), std::size_t{1} + pid));
    is_of_command_[pid] = true;
    if (std::error_code error; file->image()->language() == Language::node)
      working_folders_.insert(std::filesystem::read_symlink("/proc/" + std::to_string(pid) + "/cwd", error));
    const std::optional<unwind::CodePlace> place =
        file->may_be_generated() ? file->image()->place() : std::nullopt;
    if (place && (place->temporary.handle || place->inner_pid != place->pid) &&
        contained_.size() < most_contained_processes &&
        std::none_of(contained_.begin(), contained_.end(),
                     [&](const auto& known) { return known.pid == place->pid; }))
      contained_.push_back(*place);
  }
}

bool JitSwitches::was_ours_and_has_ended(int pid) const {
  return static_cast<std::size_t>(pid) < is_of_command_.size() && is_of_command_[pid] &&
         !process::is_running(pid);
}

bool JitSwitches::is_ours(const std::string& path) const {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 && (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode)) &&
         status.st_uid == user_ &&
         os::status(path).value_or(os::FileStatus{}).modified_unix_ns >= start_unix_ns_;
}

// A program's own JIT may write a map too, which is not there because of --jit.
void JitSwitches::remove_maps(const std::string& folder, int inner_pid) const {
  const auto remove = [&](const std::string& name) {
    if (is_ours(folder + "/" + name)) ::unlink((folder + "/" + name).c_str());
  };
  const std::string number = std::to_string(inner_pid);
  const std::string map = "perf-" + number + ".map";
  // A JVM that was killed leaves its socket.
  remove(unwind::jvm_socket_name(inner_pid));
  if (!is_ours(folder + "/" + map)) return;
  const std::string start = start_of_file(folder + "/" + map);
  for (const Switch& each : switches) {
    const bool is_its_map = text::contains(start, each.marks[0]) || text::contains(start, each.marks[1]);
    if (!switched_.contains(each.language) || !(start.empty() || is_its_map)) continue;
    remove(map);
    if (each.language == Language::dotnet) remove("perfinfo-" + number + ".map");
  }
}

// V8 opens a log for each isolate, even if it has nothing to say there: isolate-ADDRESS-PID-v8.log
// One with ticks is a profile that the user asked for with --prof.
void JitSwitches::remove_logs(const std::string& folder) const {
  for (const std::string& name : os::list_directory(folder)) {
    const std::string path = folder + "/" + name;
    const std::optional<int> pid = pid_between(name, "isolate-", "-v8.log");
    const auto is_writer = [&](const unwind::CodePlace& place) {
      return place.inner_pid == pid && was_ours_and_has_ended(place.pid);
    };
    if (pid &&
        (was_ours_and_has_ended(*pid) || std::any_of(contained_.begin(), contained_.end(), is_writer)) &&
        is_ours(path) && !text::contains(start_of_file(path), "\ntick,"))
      ::unlink(path.c_str());
  }
}

JitSwitches::~JitSwitches() {
  for (const std::string& name : os::list_directory("/tmp")) {
    std::optional<int> pid = pid_between(name, "perf-", ".map");
    if (!pid) pid = pid_between(name, ".java_pid", "");
    if (pid && was_ours_and_has_ended(*pid)) remove_maps("/tmp", *pid);
  }
  for (const unwind::CodePlace& place : contained_) {
    if (was_ours_and_has_ended(place.pid)) remove_maps(place.temporary.path, place.inner_pid);
  }
  if (!switched_.contains(Language::node)) return;
  for (const std::string& folder : working_folders_) remove_logs(folder);
}

}  // namespace joules::record
