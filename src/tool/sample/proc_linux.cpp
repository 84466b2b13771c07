#include <ctime>

#include "os/file.hpp"
#include "sample/proc.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::sample {
namespace {

std::string read_proc(int pid, const std::string& file) {
  return os::read_file("/proc/" + std::to_string(pid) + "/" + file).value_or("");
}

template <typename Words>
void append_ids(const Words& words, std::vector<int>& ids) {
  for (const auto& word : words) {
    if (const auto id = text::parse_unsigned(word)) ids.push_back(static_cast<int>(*id));
  }
}

}  // namespace

std::vector<Mapping> parse_mappings(int pid, std::string_view maps) {
  std::vector<Mapping> mappings;
  for (const std::string_view line : text::split(maps.substr(0, maps.rfind('\n') + 1), '\n')) {
    // begin-end permissions offset device inode path
    const std::size_t executable_at = line.find(' ') + 3;
    if (executable_at >= line.size() || line[executable_at] != 'x') continue;
    const auto fields = text::words(line);
    if (fields.size() < 5) continue;
    const auto range = text::split(fields[0], '-');
    const auto hex = [](std::string_view digits) { return text::parse_unsigned(digits, 16).value_or(0); };
    mappings.push_back({pid, hex(range.front()), hex(range.back()), hex(fields[2]),
                        text::parse_unsigned(fields[4]).value_or(0),
                        fields.size() > 5 ? std::string(fields[5].begin(), line.end()) : ""});
  }
  return mappings;
}

std::vector<Mapping> read_mappings(int pid) { return parse_mappings(pid, read_proc(pid, "maps")); }

std::uint64_t read_code_kib(int pid) {
  const std::string status = read_proc(pid, "status");
  const std::size_t at = status.find("VmLib:");
  const auto words = at != std::string::npos ? text::words(std::string_view(status).substr(at, 32))
                                             : std::vector<std::string_view>{};
  return words.size() > 1 ? text::parse_unsigned(words[1]).value_or(0) : 0;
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

}  // namespace joules::sample
