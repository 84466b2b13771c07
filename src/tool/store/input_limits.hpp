// What a saved file may hold. "Limits" in docs/reference/formats.md states them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace joules::store {

inline constexpr std::size_t max_saved_bytes = 256 << 20;
inline constexpr std::size_t max_saved_runs = 100'000;
inline constexpr std::size_t max_saved_series = 1000;
/// This also limits a table's columns.
inline constexpr std::size_t max_saved_domains = 512;
/// Every number is bounded, so that sums, squares and ratios stay finite.
inline constexpr double max_saved_number = 1e30;
inline constexpr double least_saved_number = 1e-30;

/// These three keep sums and differences of times within 64 bits.
inline constexpr std::int64_t max_recording_ns = 100'000'000'000'000'000;
inline constexpr std::int64_t max_unix_ns = 4'000'000'000'000'000'000;
inline constexpr std::int64_t max_uptime_ns = 1'000'000'000'000'000'000;

/// Throws Error if `count` is above `limit`. The message starts with "it has", and ends with `fix`.
void check_count(std::size_t count, std::size_t limit, const char* things, const char* fix = nullptr);
/// Throws Error for one that is too large. One that is too small is 0.
double checked_number(double value, std::string_view name);

}  // namespace joules::store
