#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>

#include "os/file.hpp"
#include "os/system.hpp"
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

// The kernel numbers a process's clocks by ticks in all, ticks in user mode, and exact time.
enum class Clock : unsigned { ticks, user_ticks, exact };

std::optional<std::int64_t> read_clock_ns(int pid, Clock clock) {
  timespec time{};
  if (::clock_gettime(
          static_cast<clockid_t>(~static_cast<unsigned>(pid) << 3U | static_cast<unsigned>(clock)), &time) !=
      0)
    return std::nullopt;
  return time.tv_sec * os::second_ns + time.tv_nsec;
}

// The fields of /proc/PID/stat that follow the name, which may hold any character.
class Stat {
 public:
  enum Field { parent = 1, flags = 6, children_user = 13, children_kernel = 14, start = 19, ignored = 30 };

  explicit Stat(int pid)
      : text_(read_proc(pid, "stat")),
        fields_(text::words(std::string_view(text_).substr(text_.rfind(')') + 1))) {}
  Stat(const Stat&) = delete;
  Stat& operator=(const Stat&) = delete;

  explicit operator bool() const { return fields_.size() > ignored; }
  char state() const { return fields_.front().front(); }
  std::uint64_t operator[](Field field) const { return text::parse_unsigned(fields_[field]).value_or(0); }
  std::string name() const {
    const std::size_t begin = text_.find('(') + 1;
    return text_.substr(begin, text_.rfind(')') - begin);
  }

 private:
  std::string text_;
  std::vector<std::string_view> fields_;
};

}  // namespace

std::string read_proc(int pid, const std::string& file) {
  return os::read_file("/proc/" + std::to_string(pid) + "/" + file).value_or("");
}

std::vector<std::uint64_t> status_numbers(std::string_view status, const std::string& key) {
  const std::string_view rest = status.substr(std::min(status.size(), status.find("\n" + key + ":")));
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : text::words(rest.substr(0, rest.find('\n', 1)))) {
    if (const auto number = text::parse_unsigned(word)) numbers.push_back(*number);
  }
  return numbers;
}

std::int64_t kernel_tick_ns() {
  timespec tick{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec;
}

std::optional<std::int64_t> read_cpu_ns(int pid) { return read_clock_ns(pid, Clock::exact); }

std::optional<CpuClocks> read_cpu_clocks(int pid) {
  const auto ticks_ns = read_clock_ns(pid, Clock::ticks);
  const auto user_ns = read_clock_ns(pid, Clock::user_ticks);
  const auto all_ns = read_cpu_ns(pid);
  if (!ticks_ns || !user_ns || !all_ns) return std::nullopt;
  return CpuClocks{*all_ns, *ticks_ns - *user_ns};
}

std::optional<ProcessReading> read_process(int pid) {
  const auto own_ns = read_cpu_ns(pid);
  const Stat stat(pid);
  if (!own_ns || !stat) return std::nullopt;
  const std::uint64_t children_ticks = stat[Stat::children_user] + stat[Stat::children_kernel];
  return ProcessReading{
      .pid = pid,
      .parent = static_cast<int>(stat[Stat::parent]),
      .start_ticks = stat[Stat::start],
      .name = stat.name(),
      .own_seconds = os::to_seconds(*own_ns),
      .children_seconds = static_cast<double>(children_ticks) * os::seconds_per_clock_tick(),
      .wants_a_cpu = stat.state() == 'R',
      .ignores_children = (stat[Stat::ignored] >> (SIGCHLD - 1U) & 1U) != 0};
}

std::string read_thread_name(int pid, int thread) {
  const std::string line = read_proc(pid, "task/" + std::to_string(thread) + "/comm");
  return line.substr(0, line.rfind('\n'));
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

std::vector<int> with_descendants(const std::vector<int>& pids) {
  std::vector<int> all;
  std::set<int> seen = {::getpid()};
  const auto add = [&](const std::vector<int>& more) {
    for (const int pid : more) {
      if (seen.insert(pid).second) all.push_back(pid);
    }
  };
  add(pids);
  for (std::size_t listed = 0; listed < all.size();) add(read_children(all[listed++]));
  return all;
}

std::vector<std::string> read_command_line(int pid) {
  const std::string line = read_proc(pid, "cmdline");
  if (text::trim(line).empty()) return {};
  const auto arguments = text::split(text::trim(line), '\0');
  return {arguments.begin(), arguments.end()};
}

bool is_running(int pid) {
  const Stat stat(pid);
  return stat && (stat.state() != 'Z' || read_threads(pid).size() > 1);
}

std::string read_name_if_alive(int pid) {
  constexpr std::uint64_t exiting_flag = 4;
  const Stat stat(pid);
  return stat && (stat[Stat::flags] & exiting_flag) == 0 ? stat.name() : "";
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
