#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <string_view>

#include "os/file.hpp"
#include "os/thread.hpp"

namespace joules::os {
namespace {

std::optional<char> read_state(std::int64_t thread_id) {
  // "ID (NAME) STATE ...", where the name has at most 15 bytes, of any kind.
  std::array<char, 48> buffer;
  const std::ptrdiff_t size =
      File::open("/proc/self/task/" + std::to_string(thread_id) + "/stat").read(buffer);
  if (size <= 0) return std::nullopt;
  const std::string_view line(buffer.data(), size);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos || name_end + 2 >= line.size()) return std::nullopt;
  return line[name_end + 2];
}

}  // namespace

ThreadProbe::ThreadProbe() noexcept : id_(::syscall(SYS_gettid)) {
  clockid_t clock{};
  ::pthread_getcpuclockid(::pthread_self(), &clock);
  clock_ = clock;
}

std::optional<std::int64_t> ThreadProbe::cpu_ns() const noexcept {
  timespec time{};
  if (::clock_gettime(static_cast<clockid_t>(clock_), &time) != 0) return std::nullopt;
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::optional<bool> ThreadProbe::is_asleep() const {
  const std::optional<char> state = read_state(id_);
  return state ? std::optional(*state != 'R') : std::nullopt;
}

bool main_thread_has_ended() { return read_state(process_id()) == 'Z'; }

bool is_last_thread() { return main_thread_has_ended() && list_directory("/proc/self/task").size() <= 2; }

}  // namespace joules::os
