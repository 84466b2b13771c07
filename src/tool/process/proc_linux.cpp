#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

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

std::string read_name_if_alive(int pid) {
  constexpr std::uint64_t exiting_flag = 4;
  constexpr std::size_t flags_field = 6;
  const std::string stat = read_proc(pid, "stat");
  const std::size_t name_begin = stat.find('(') + 1;
  const std::size_t name_end = stat.rfind(')');
  const auto fields = text::words(std::string_view(stat).substr(name_end + 1));
  if (fields.size() <= flags_field ||
      (text::parse_unsigned(fields[flags_field]).value_or(0) & exiting_flag) != 0)
    return "";
  return stat.substr(name_begin, name_end - name_begin);
}

std::set<int> read_allowed_cpus(int thread) {
  // Linux is built for at most 8,192 CPUs.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  std::set<int> cpus;
  if (::sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return cpus;
  for (int cpu = 0, count = CPU_COUNT_S(sizeof mask, mask.data()); std::ssize(cpus) < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.insert(cpu);
  }
  return cpus;
}

std::optional<std::uint64_t> locked_memory_limit_bytes() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> capabilities{};
  ::syscall(SYS_capget, &header, capabilities.data());
  rlimit limit{};
  if ((capabilities[0].effective >> CAP_IPC_LOCK & 1U) != 0 || ::getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
      limit.rlim_cur == RLIM_INFINITY)
    return std::nullopt;
  return limit.rlim_cur;
}

void ask_for_prompt_wakeups() {
  // The kernel's sched_attr, which glibc declares only from 2.41 on.
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_ns, deadline_ns, period_ns;
  } attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER)
    return;
  attributes.slice_ns = 300'000;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace joules::process
