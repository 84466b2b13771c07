#include "text/cpu_list.hpp"

#include <cstdint>

#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::text {

std::vector<int> parse_cpu_list(std::string_view list) {
  constexpr std::uint64_t max_cpu = 1 << 16;
  std::vector<int> cpus;
  for (const std::string_view range : split(list, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_unsigned(ends.front());
    const auto last = parse_unsigned(ends.back());
    if (!first || !last || *last > max_cpu) return {};
    for (std::uint64_t cpu = *first; cpu <= *last; ++cpu) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

}  // namespace joules::text
