#include <array>
#include <ctime>

#include "os/file.hpp"
#include "process/proc.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

template <typename Words>
void append_ids(const Words& words, std::vector<int>& ids) {
  for (const auto& word : words) {
    if (const auto id = text::parse_unsigned(word)) ids.push_back(static_cast<int>(*id));
  }
}

}  // namespace

std::string read_proc(int pid, const std::string& file) {
  return os::read_file("/proc/" + std::to_string(pid) + "/" + file).value_or("");
}

std::optional<CpuClocks> read_cpu_clocks(int pid) {
  // The kernel numbers a process's clocks by ticks in all, ticks in user mode, and exact time.
  std::array<std::int64_t, 3> ns{};
  for (unsigned clock = 0; clock < ns.size(); ++clock) {
    timespec time{};
    if (::clock_gettime(static_cast<clockid_t>(~static_cast<unsigned>(pid) << 3U | clock), &time) != 0)
      return std::nullopt;
    ns[clock] = time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }
  return CpuClocks{ns[2], ns[0] - ns[1]};
}

std::vector<int> read_threads(int pid) {
  std::vector<int> threads;
  append_ids(os::list_directory("/proc/" + std::to_string(pid) + "/task"), threads);
  return threads;
}

std::vector<int> read_children(int pid) {
  std::vector<int> children;
  for (const int thread : read_threads(pid))
    append_ids(text::words(read_proc(pid, "task/" + std::to_string(thread) + "/children")), children);
  return children;
}

std::vector<std::string> read_command_line(int pid) {
  const std::string line = read_proc(pid, "cmdline");
  const auto arguments = text::split(text::trim(line), '\0');
  return {arguments.begin(), arguments.end()};
}

bool is_running(int pid) {
  const std::string stat = read_proc(pid, "stat");
  return !stat.empty() && (!std::string_view(stat).substr(stat.rfind(')') + 1).starts_with(" Z") ||
                           read_threads(pid).size() > 1);
}

}  // namespace joules::process
