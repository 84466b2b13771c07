#include "source/cpu/cpu_time.hpp"

#include <array>
#include <charconv>

#include "os/system.hpp"

namespace joules::source {

CpuTimeReader::CpuTimeReader(const Settings& settings) {
  const std::string path = settings.proc_path("stat");
  if (path == "/proc/stat") origin_ = os::query_cpu_time() ? Origin::system_call : Origin::linux_kernel;
  if (origin_ == Origin::linux_kernel) seconds_per_tick_ = os::seconds_per_clock_tick();
  if (origin_ != Origin::system_call) file_ = os::File::open(path);
}

std::optional<CpuTime> CpuTimeReader::read() const noexcept {
  if (origin_ == Origin::system_call) return os::query_cpu_time();
  std::array<char, 256> buffer;
  const std::ptrdiff_t size = file_.read_at(buffer, 0);
  if (size < 4 || !std::string_view(buffer.data(), 4).starts_with("cpu ")) return std::nullopt;

  // The guest columns that follow these are already part of user and nice.
  enum Column { user, nice, system, idle, iowait, irq, softirq, steal, column_count };
  std::array<std::uint64_t, column_count> ticks{};
  const char* at = buffer.data() + 4;
  const char* const end = buffer.data() + size;
  for (std::size_t column = 0; column < ticks.size(); ++column) {
    while (at != end && *at == ' ') ++at;
    const auto parsed = std::from_chars(at, end, ticks[column]);
    if (parsed.ec != std::errc{} && column <= idle) return std::nullopt;
    at = parsed.ptr;
  }
  const std::uint64_t busy_ticks = ticks[user] + ticks[nice] + ticks[system] + ticks[irq] + ticks[softirq];
  const std::uint64_t idle_ticks = ticks[idle] + ticks[iowait] + ticks[steal];
  return CpuTime{static_cast<double>(busy_ticks) * seconds_per_tick_,
                 static_cast<double>(idle_ticks) * seconds_per_tick_};
}

}  // namespace joules::source
