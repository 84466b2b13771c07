// What a sampler delivers. Nothing here needs the process to be still alive.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sample/registers.hpp"

namespace joules::sample {

/// CPU time, and when it was spent on the monotonic clock.
struct CpuInterval {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;

  static CpuInterval around(std::int64_t middle_ns, std::int64_t length_ns) {
    return {middle_ns - length_ns / 2, middle_ns - length_ns / 2 + length_ns};
  }
  std::int64_t length_ns() const { return end_ns - begin_ns; }
};

struct Sample {
  int pid = 0;
  /// The time that it stands for, in the sampled function and in the kernel below it.
  CpuInterval user;
  CpuInterval kernel;
  /// pc is 0 if the thread had no user-mode state.
  Registers registers;
  /// The bytes from the stack pointer up, which the sampler only lends.
  std::span<const char> stack;
  int thread = 0;
  /// It was kept as one of so many.
  int stride = 1;
  /// The kernel's own addresses as 64-bit words, the leaf first. They are only lent too.
  std::span<const char> kernel_stack;
};

/// Time on a CPU for which no sample came.
struct Unsampled {
  /// `thread_start` is the half period that is further from a thread's first sample than from its start, and
  /// `thread_end` is the period that it left unfinished.
  enum class Cause { unknown, kernel, thread_start, thread_end };

  CpuInterval interval;
  Cause cause = Cause::unknown;
  /// 0 if only the process is known.
  int thread = 0;
  /// 0 if not even that is.
  int pid = 0;
};

/// Who is who. It is about a whole process if `thread` is 0.
struct TaskNews {
  enum class Kind { start, exec, identity, end };
  Kind kind = Kind::identity;
  int pid = 0;
  int thread = 0;
  /// Who made it; 0 if that is not known.
  int parent_pid = 0;
  int parent_thread = 0;
  /// A thread's name, or a process's arguments.
  std::vector<std::string> words;

  static TaskNews of_name(int pid, int thread, std::string name) {
    return {.pid = pid, .thread = thread, .words = {std::move(name)}};
  }
};

/// A server's process may change its arguments at any time, so they are read again at ever rarer samples.
constexpr bool are_arguments_due(std::uint64_t sample_count) {
  return std::has_single_bit(sample_count) && std::countr_zero(sample_count) % 3 == 0;
}

/// Executable memory.
struct Mapping {
  int pid = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string path;
  /// When the path still led to what is mapped.
  std::int64_t unix_ns = 0;
  /// That of the inode, as stat() gives it.
  std::uint64_t device = 0;

  bool operator==(const Mapping& other) const {
    return pid == other.pid && begin == other.begin && end == other.end && file_offset == other.file_offset &&
           inode == other.inode && path == other.path;
  }
};

struct Fork {
  int pid = 0;
  int parent_pid = 0;
};

/// The process ended or began an exec, and its mappings are gone.
struct ImageEnd {
  int pid = 0;
};

using Event = std::variant<Sample, Unsampled, Mapping, Fork, ImageEnd, TaskNews>;

/// Events in the order of time.
struct Batch {
  std::vector<Event> events;
  std::uint64_t lost_samples = 0;
  /// The programs at whose start the kernel ended the sampling.
  std::vector<std::string> dropped_programs;
  /// Holds the stacks that the sampler could not lend in place.
  std::deque<std::vector<char>> copies;

  void clear() {
    events.clear();
    lost_samples = 0;
    dropped_programs.clear();
    copies.clear();
  }
};

}  // namespace joules::sample
