// The work that `joules selftest` profiles. Each kernel computes until the monotonic clock reaches `end_ns`.
#pragma once

#include <array>
#include <cstdint>

namespace joules::selftest {

void vector(std::int64_t end_ns);
void memory(std::int64_t end_ns);
void scalar(std::int64_t end_ns);

inline constexpr std::array kernel_names = {"vector", "memory", "scalar"};
inline constexpr std::size_t kernel_count = kernel_names.size();

}  // namespace joules::selftest
