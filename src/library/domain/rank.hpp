// A process's place in a parallel job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/json_writer.hpp"

namespace joules::domain {

inline constexpr int max_rank_count = 10'000'000;
/// The count of a launcher that does not tell it.
inline constexpr int unknown_rank_count = 0;

/// The name of a job whose launcher gives none.
inline constexpr const char* unnamed_job = "job";

struct Rank {
  /// Such as "Open MPI" or "Slurm".
  std::string launcher;
  /// Safe in a file's name. Not always unique: some launchers give none, and some use theirs again.
  std::string job;
  int number = 0;
  int count = 1;
  std::string host;
  /// How many of the node's CPUs the scheduler gave to the job; 0 if unknown.
  int allotted_cpus = 0;
  /// When the rank was found. The monotonic clock orders the ranks of a node even if its wall clock is set.
  std::int64_t unix_ns = 0;
  std::int64_t monotonic_ns = 0;

  bool may_have_peers() const { return count != 1; }
  /// Such as "rank 2 of 8".
  std::string describe() const;
  std::int64_t to_monotonic_ns(std::int64_t at_unix_ns) const { return at_unix_ns - unix_ns + monotonic_ns; }
};

/// Replaces %r by the rank, %j by the job, %h by the host, and %% by %. Outside a job, the rank is 0.
std::string fill_placeholders(std::string_view pattern, const std::optional<Rank>& rank);
bool has_rank_placeholder(std::string_view pattern);

void write_rank(text::JsonWriter& json, const Rank& rank);

/// Letters, digits and `_+-.` stay, and all else becomes `_`.
std::string safe_in_file_name(std::string_view name);

}  // namespace joules::domain
