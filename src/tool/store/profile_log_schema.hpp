// The layout of profile.joules. A chunk is a Protocol Buffers message with these fields, and a reader skips
// those that it does not know. Numbers are never reused.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace joules::store::schema {

inline constexpr std::string_view magic = "JOULES PROFILE ";
inline constexpr unsigned version = 1;

/// A deflated field is padded to this fraction of its content, so that a small file cannot ask for much
/// memory.
inline constexpr std::size_t most_inflation = 64;

/// Three little-endian words in front of each chunk.
struct ChunkHeader {
  std::uint32_t size_bytes;
  /// Its complement, so that a damaged size is not taken for a file that was cut short.
  std::uint32_t size_check;
  std::uint32_t checksum;
};

inline ChunkHeader header_of(std::string_view chunk) {
  const auto size = static_cast<std::uint32_t>(chunk.size());
  return {
      size, ~size,
      static_cast<std::uint32_t>(::crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()))};
}

/// Entries of the table are numbered in the order of their appearance, and appear before their first use.
enum class Chunk : std::uint32_t {
  path = 1,
  function = 2,
  stacks = 3,  ///< packed triples: caller's stack, function, 1 if inlined
  sites = 4,   ///< packed quintuples: stack, file, line, application's file, application's line
  window = 5,
  state = 6,  ///< ends a checkpoint, and replaces the previous state
  weights = 7,
  end = 8,
  rank_json = 9,    ///< alone in the first chunk of a rank's file
  deflated = 10,    ///< in place of all other fields: their size as a 32-bit word, a zlib stream, and padding
  process = 11,     ///< replaces an earlier one of its number
  thread = 12,      ///< the same
  call_lines = 13,  ///< packed triples: the outer calls' node, file, line
  site_callers = 14,  ///< packed nodes of call_lines, one for each of the sites in the next field
  late_name = 15,     ///< a function that replaces the one of its number, once all else is read
  gpu = 16,           ///< only if kernels were traced
};

/// It also has a Chunk's fields of the table of calls, for the kernels and their launching stacks.
enum class Gpu : std::uint32_t {
  pool = 20,  ///< numbered in the order of their appearance
  window = 21,
  shares = 22,  ///< at the end
  attribution_is_time = 23,
};

enum class GpuPool : std::uint32_t {
  domain = 1,
  uuid = 2,
  start_watts = 3,
};

enum class GpuWindow : std::uint32_t {
  pool = 1,
  start_ns = 2,
  end_ns = 3,
  joules = 4,
  activities = 5,  ///< packed triples: site, 1 if overlapped, launches
  seconds = 6,     ///< packed floats, four for each activity: run, shared, seen and edge
};

/// The first four are packed, by site.
enum class GpuShares : std::uint32_t {
  joules = 1,
  run_seconds = 2,
  launches = 3,
  errors_joules = 4,  ///< floats: eight fitted draws, and then eight unfitted
  idle_joules = 5,
  idle_seconds = 6,
  unexplained_joules = 7,
  kernels_margin_joules = 8,
  idle_margin_joules = 9,
  unexplained_margin_joules = 10,
  unseen_joules = 11,
};

enum class Task : std::uint32_t {
  number = 1,
  id = 2,     ///< a pid or a tid; 0 for a group
  owner = 3,  ///< a process's parent's pid, or the number of a thread's process
  name = 4,
  argument = 5,
  count = 6,
};

enum class Function : std::uint32_t {
  name = 1,
  module = 2,
  file = 3,
  line = 4,
  is_application = 5,
  is_local = 6,
  number = 7,  ///< only in a late name
  is_implicit = 8,
};

enum class Window : std::uint32_t {
  start_ns = 1,
  end_ns = 2,
  domain_joules = 3,
  gpu_joules = 4,
  joules = 5,
  running_seconds = 6,
  profiler_cpu_seconds = 7,
  other_cpu_seconds = 8,
  activities = 9,      ///< packed pairs: site, CPU nanoseconds
  noise_seconds = 10,  ///< packed floats, one for each activity; absent if all are 0
  tasks = 11,          ///< packed numbers of threads, the same
  is_pooled = 12,      ///< threads of one kind have their own time, but each other's sites
};

enum class State : std::uint32_t {
  run_json = 1,
  pid = 2,
  start_unix_ns = 3,
  domain_name = 4,
  sampler = 5,  ///< empty for a run, which has no profile
  period_ns = 6,
  samples = 7,
  lost_samples = 8,
  truncated_samples = 9,
  attribution_is_time = 10,
  filter = 11,
  baseline_cpu_watts = 12,
  was_killed = 13,  ///< if absent, an exit status of 129 to 192 is taken for a signal
  thread_edge_seconds = 14,
  has_noise_draws = 15,
  threads = 16,
  longest_period_ns = 17,
};

enum class Weights : std::uint32_t {
  static_watts = 1,
  baseline_watts = 2,
  mean_watts = 3,
  other_watts = 4,
  path_watts = 5,
  path_errors_watts = 6,           ///< packed floats, eight draws for each path
  path_unfitted_errors_watts = 7,  ///< the same
  program_margin_share = 8,
  task_watts = 9,
  task_errors_watts = 10,
  task_unfitted_errors_watts = 11,
};

}  // namespace joules::store::schema
