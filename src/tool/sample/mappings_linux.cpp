#include <sys/sysmacros.h>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "sample/mappings.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::sample {

std::vector<Mapping> parse_mappings(int pid, std::string_view maps, std::int64_t unix_ns) {
  std::vector<Mapping> mappings;
  for (const std::string_view line : text::split(maps.substr(0, maps.rfind('\n') + 1), '\n')) {
    // begin-end permissions offset device inode path
    const std::size_t executable_at = line.find(' ') + 3;
    if (executable_at >= line.size() || line[executable_at] != 'x') continue;
    const auto fields = text::words(line);
    if (fields.size() < 5) continue;
    const auto range = text::split(fields[0], '-');
    const auto device = text::split(fields[3], ':');
    const auto hex = [](std::string_view digits) { return text::parse_unsigned(digits, 16).value_or(0); };
    mappings.push_back(
        {pid, hex(range.front()), hex(range.back()), hex(fields[2]),
         text::parse_unsigned(fields[4]).value_or(0),
         fields.size() > 5 ? std::string(fields[5].begin(), line.end()) : "", unix_ns,
         makedev(static_cast<unsigned>(hex(device.front())), static_cast<unsigned>(hex(device.back())))});
  }
  return mappings;
}

std::vector<Mapping> read_mappings(int pid) {
  const std::int64_t unix_ns = os::unix_ns();
  return parse_mappings(pid, process::read_proc(pid, "maps"), unix_ns);
}

std::int64_t to_unix_ns(std::int64_t monotonic_ns) {
  const std::int64_t now_ns = os::monotonic_ns();
  return os::unix_ns() - (now_ns - std::clamp<std::int64_t>(monotonic_ns, 0, now_ns));
}

std::uint64_t read_code_kib(int pid) {
  const auto sizes_kib = process::status_numbers(process::read_proc(pid, "status"), "VmLib");
  return sizes_kib.empty() ? 0 : sizes_kib.front();
}

}  // namespace joules::sample
