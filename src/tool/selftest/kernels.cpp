// Kernels that are meant to draw powers as far apart as one thread can. Each looks at the clock about once in
// a microsecond.
#include "selftest/kernels.hpp"

#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "os/system.hpp"

namespace joules::selftest {
namespace {

using Lanes [[gnu::vector_size(32)]] = double;

template <typename Value>
void keep(Value& value) {
  asm volatile("" : "+m"(value));
}

// Eight independent chains keep the multipliers full, and factors near 1 keep every bit changing.
[[gnu::always_inline]] inline void multiply_and_add() {
  std::array<Lanes, 8> sums{};
  Lanes factor = {-0.99997, 0.99991, -0.99989, 0.99983};
  keep(sums);
  keep(factor);
  for (int round = 0; round < 500; ++round) {
#pragma GCC unroll 8
    for (Lanes& sum : sums) sum = sum * factor + factor;
  }
  keep(sums);
}

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] void multiply_and_add_widely() { multiply_and_add(); }
#endif

}  // namespace

void vector(std::int64_t end_ns) {
  while (os::monotonic_ns() < end_ns) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      multiply_and_add_widely();
      continue;
    }
#endif
    multiply_and_add();
  }
}

// 256 MiB is more than the cache that one core can reach. It is filled before the first kernel starts.
const std::vector<std::uint64_t> words = [] {
  std::vector<std::uint64_t> filled(std::size_t{1} << 25U);
  std::iota(filled.begin(), filled.end(), 0);
  for (std::uint64_t& word : filled) word *= 0x9E3779B97F4A7C15U;
  return filled;
}();

void memory(std::int64_t end_ns) {
  thread_local std::size_t next = 0;
  std::array<std::uint64_t, 2048> copy{};
  while (os::monotonic_ns() < end_ns) {
    std::memcpy(copy.data(), &words[next], sizeof copy);
    keep(copy);
    next = (next + copy.size()) % words.size();
  }
}

// Each root waits for the one before, so most of the core has nothing to do.
void scalar(std::int64_t end_ns) {
  double value = 2;
  while (os::monotonic_ns() < end_ns) {
    for (int round = 0; round < 150; ++round) value = std::sqrt(value + 1.5);
    keep(value);
  }
}

}  // namespace joules::selftest
