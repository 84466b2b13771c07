#include <sys/sysmacros.h>

#include <algorithm>
#include <bit>
#include <queue>
#include <utility>

#include "sample/mappings.hpp"
#include "sample/perf_decoder.hpp"

namespace joules::sample {
namespace {

constexpr std::size_t word_bytes = 8;
constexpr std::size_t path_offset = 9 * word_bytes;
// That of a mapping with a long path. With less room in a ring, more than samples may be lost.
constexpr std::size_t other_record_bytes = 1024;

// The word at this place in a record. The header is word 0.
std::uint64_t field(const PerfRing& ring, std::size_t index) { return ring.word(index * word_bytes); }
int low_half(std::uint64_t word) { return static_cast<int>(word & UINT32_MAX); }
int high_half(std::uint64_t word) { return static_cast<int>(word >> 32U); }

// The size of the fields that are read whatever the record holds.
std::size_t least_bytes(std::uint32_t type) {
  switch (type) {
    case PERF_RECORD_MMAP2:
      return path_offset + word_bytes;
    case PERF_RECORD_SAMPLE:
      return 4 * word_bytes;
    default:
      return 3 * word_bytes;
  }
}

// The time of the oldest unread record, or the end of time if there is none.
std::int64_t next_time_ns(const PerfRing& ring) {
  const perf_event_header header = ring.peek();
  if (header.size == 0) return INT64_MAX;
  if (header.size < least_bytes(header.type)) return 0;
  return static_cast<std::int64_t>(header.type == PERF_RECORD_SAMPLE ? field(ring, 2)
                                                                     : ring.word(header.size - word_bytes));
}

// The process and the thread that were on the CPU, which any record but a sample names just before its time.
std::uint64_t ids_of(const PerfRing& ring) {
  const perf_event_header header = ring.peek();
  return header.type == PERF_RECORD_SAMPLE ? field(ring, 1) : ring.word(header.size - 2 * word_bytes);
}

// Takes the kernel's stack, without the mark in front of it. Returns the place of the next field.
std::size_t decode_kernel_stack(const PerfRing& ring, Sample& sample, Batch& batch) {
  constexpr std::size_t count_field = 3;
  const std::size_t count =
      std::min<std::uint64_t>(field(ring, count_field), ring.peek().size / word_bytes - count_field - 1);
  if (count > 1)
    sample.kernel_stack = ring.bytes((count_field + 2) * word_bytes, (count - 1) * word_bytes, batch);
  return count_field + 1 + count;
}

Mapping decode_mapping(const PerfRing& ring, std::int64_t time_ns, Batch& batch) {
  const std::span<const char> path = ring.bytes(path_offset, ring.peek().size - path_offset, batch);
  return {.pid = low_half(field(ring, 1)),
          .begin = field(ring, 2),
          .end = field(ring, 2) + field(ring, 3),
          .file_offset = field(ring, 4),
          .inode = field(ring, 6),
          .path = {path.begin(), std::find(path.begin(), path.end(), '\0')},
          .unix_ns = to_unix_ns(time_ns),
          .device = makedev(low_half(field(ring, 5)), high_half(field(ring, 5)))};
}

}  // namespace

void PerfDecoder::add_late_ring(PerfRing ring, std::int64_t since_ns, std::int64_t now_ns) {
  cpus_.push_back(
      {.ring = std::move(ring), .known_ns = since_ns, .full_until_ns = now_ns, .is_in_gap = true});
  gap_end_ns_ = now_ns;
}

void PerfDecoder::add_process(int pid, const std::vector<int>& threads, Batch& batch) {
  for (const int thread : threads) catch_up(pid, thread, batch);
}

// The kernel tells of lost records only with the next one that fits, by when their time would have been
// billed to the kernel. So the room in the ring tells of them here. True if there is none for any record.
bool PerfDecoder::note_room(Cpu& cpu, std::int64_t until_ns) {
  const std::size_t room_bytes = cpu.ring.refresh();
  if (room_bytes <= sample_record_bytes + other_record_bytes) cpu.full_until_ns = until_ns;
  if (room_bytes > other_record_bytes) return false;
  cpu.gap_position = cpu.ring.end();
  cpu.is_in_gap |= cpu.gap_position == cpu.ring.position();
  return true;
}

void PerfDecoder::release(std::int64_t now_ns) {
  for (Cpu& cpu : cpus_) {
    if (note_room(cpu, now_ns)) gap_end_ns_ = now_ns;
    cpu.ring.release();
  }
}

void PerfDecoder::decode_until(std::int64_t horizon_ns, Batch& batch) {
  using Next = std::pair<std::int64_t, Cpu*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> earliest;
  const auto enqueue = [&](Cpu& cpu) {
    if (const std::int64_t time_ns = next_time_ns(cpu.ring); time_ns <= horizon_ns)
      earliest.emplace(time_ns, &cpu);
  };
  for (Cpu& cpu : cpus_) {
    note_room(cpu, horizon_ns + 1);
    enqueue(cpu);
  }
  while (!earliest.empty()) {
    const auto [time_ns, cpu] = earliest.top();
    earliest.pop();
    has_seen_a_record_ = true;
    if (time_ns > 0) {
      decode(*cpu, time_ns, batch);
    } else {
      ++batch.lost_samples;
    }
    cpu->ring.pop();
    cpu->is_in_gap = cpu->ring.position() == cpu->gap_position;
    enqueue(*cpu);
  }
  for (Cpu& cpu : cpus_) run_until(cpu, horizon_ns, batch);
}

// Without privilege the kernel drops each sample that falls in kernel mode, but context switches still tell
// how long the program was on the CPU. Whole periods beyond the one under way had no sample.
void PerfDecoder::run_until(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  if (time_ns <= cpu.known_ns) return;
  const bool was_full = cpu.known_ns < cpu.full_until_ns;
  const std::int64_t elapsed_ns = time_ns - std::exchange(cpu.known_ns, time_ns);
  std::int64_t ran_ns = cpu.is_running ? elapsed_ns : 0;
  if (cpu.is_in_gap) {
    // The switches were lost too, so only the CPU's clock knows.
    ran_ns = std::clamp<std::int64_t>(probe_.cpu_ns(&cpu - cpus_.data()) - cpu.ran_ns, 0, elapsed_ns);
    cpu.is_running = false;
    if (!was_full && 2 * ran_ns < elapsed_ns) cpu.is_in_gap = false;
  }
  if (ran_ns == 0) return;
  cpu.ran_ns += ran_ns;
  cpu.unexplained_ns += ran_ns;
  threads_[cpu.thread].since_sample_ns += ran_ns;
  const std::int64_t missed_periods = cpu.unexplained_ns / period_ns_ - 1;
  if (missed_periods <= 0) return;
  const std::int64_t missed_ns = missed_periods * period_ns_;
  cpu.unexplained_ns -= missed_ns;
  if (was_full) batch.lost_samples += missed_periods;
  batch.events.emplace_back(
      Unsampled{{time_ns - period_ns_ / 2 - missed_ns, time_ns - period_ns_ / 2},
                sees_kernel_ || was_full ? Unsampled::Cause::unknown : Unsampled::Cause::kernel,
                cpu.thread,
                cpu.pid});
}

// A new thread's first sample comes a whole period after its start, however it is opened. Threads that are
// all alike would therefore bill what they do first to what they do next.
std::int64_t PerfDecoder::take_unseen_start(const Cpu& cpu, Thread& thread, std::int64_t time_ns,
                                            Batch& batch) const {
  const std::int64_t half_ns = period_ns_ / 2;
  const std::int64_t unseen_ns =
      thread.is_new ? std::clamp<std::int64_t>(thread.since_sample_ns - half_ns, 0, half_ns) : 0;
  thread = {.is_counted = thread.is_counted};
  if (unseen_ns > 0) {
    batch.events.emplace_back(Unsampled{{time_ns - half_ns, time_ns - half_ns + unseen_ns},
                                        Unsampled::Cause::thread_start,
                                        cpu.thread,
                                        cpu.pid});
  }
  return unseen_ns;
}

// The records of a thread's start, or of a process's mappings, may have been lost.
PerfDecoder::Process& PerfDecoder::catch_up(int pid, int thread_id, Batch& batch) {
  Process& process = processes_[pid];
  const auto read_name = [&](int thread) {
    if (std::string name = probe_.thread_name(pid, thread); !name.empty())
      batch.events.emplace_back(TaskNews::of_name(pid, thread, std::move(name)));
  };
  if (!std::exchange(threads_[thread_id].is_counted, true)) {
    ++process.thread_count;
    read_name(thread_id);
  }
  if (process.followed_since_ns >= gap_end_ns_) return process;
  process.followed_since_ns = gap_end_ns_;
  for (Mapping& mapping : probe_.mappings(pid)) batch.events.emplace_back(std::move(mapping));
  read_name(pid);
  if (std::vector<std::string> arguments = probe_.arguments(pid); !arguments.empty())
    batch.events.emplace_back(
        TaskNews{.pid = pid, .parent_pid = probe_.parent(pid), .words = std::move(arguments)});
  return process;
}

void PerfDecoder::decode(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const perf_event_header header = cpu.ring.peek();
  const bool is_switch = header.type == PERF_RECORD_SWITCH;
  const bool leaves_cpu =
      header.type == PERF_RECORD_EXIT || (is_switch && (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0);
  if (cpu.is_in_gap && cpu.known_ns >= cpu.full_until_ns) {
    // The first record after a gap tells whether the program has been on the CPU since.
    cpu.is_in_gap = false;
    cpu.is_running = true;
  }
  if (is_switch && !leaves_cpu) cpu.is_running = false;
  if (header.type == PERF_RECORD_LOST) cpu.full_until_ns = std::max(cpu.full_until_ns, time_ns);
  run_until(cpu, time_ns, batch);
  cpu.is_running = !leaves_cpu;
  cpu.pid = low_half(ids_of(cpu.ring));
  cpu.thread = high_half(ids_of(cpu.ring));

  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      decode_sample(cpu, time_ns, batch);
      break;
    case PERF_RECORD_MMAP2:
      batch.events.emplace_back(decode_mapping(cpu.ring, time_ns, batch));
      break;
    case PERF_RECORD_COMM:
      decode_name(cpu, time_ns, batch);
      break;
    case PERF_RECORD_FORK:
      decode_fork(cpu.ring, batch);
      break;
    case PERF_RECORD_EXIT:
      decode_exit(cpu, time_ns, batch);
      break;
    default:
      break;
  }
}

void PerfDecoder::decode_name(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const PerfRing& ring = cpu.ring;
  const int pid = low_half(field(ring, 1));
  const bool is_exec = (ring.peek().misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (is_exec) batch.events.emplace_back(TaskNews{TaskNews::Kind::exec, pid});
  const std::span<const char> name = ring.bytes(2 * word_bytes, ring.peek().size - 2 * word_bytes, batch);
  batch.events.emplace_back(TaskNews::of_name(pid, high_half(field(ring, 1)),
                                              {name.begin(), std::find(name.begin(), name.end(), '\0')}));
  if (!is_exec) return;
  processes_[pid] = {.thread_count = 1, .followed_since_ns = time_ns};
  threads_[cpu.thread].is_counted = true;
  batch.events.emplace_back(ImageEnd{pid});
  batch.events.emplace_back(TaskNews{.pid = pid, .words = probe_.arguments(pid)});
}

void PerfDecoder::decode_fork(const PerfRing& ring, Batch& batch) {
  const int pid = low_half(field(ring, 1));
  const int parent_pid = high_half(field(ring, 1));
  const int thread = low_half(field(ring, 2));
  threads_[thread] = {.is_new = true, .is_counted = true};
  batch.events.emplace_back(TaskNews{TaskNews::Kind::start, pid, pid == parent_pid ? thread : 0, parent_pid,
                                     high_half(field(ring, 2))});
  if (pid != parent_pid) {
    const auto parent = processes_.find(parent_pid);
    const std::int64_t since_ns = parent != processes_.end() ? parent->second.followed_since_ns : 0;
    processes_[pid] = {.followed_since_ns = since_ns};
    batch.events.emplace_back(Fork{pid, parent_pid});
  }
  ++processes_[pid].thread_count;
}

void PerfDecoder::decode_exit(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const auto entry = threads_.extract(cpu.thread);
  if (!entry) return;
  // A thread takes the period under way with it. That time was not the kernel's, and may be all the thread
  // had.
  if (const std::int64_t last_ns = std::min(entry.mapped().since_sample_ns % period_ns_, cpu.unexplained_ns);
      last_ns > 0) {
    cpu.unexplained_ns -= last_ns;
    // It follows the time of the last sample, half of which lies after that sample.
    const std::int64_t end_ns = time_ns + period_ns_ / 2;
    batch.events.emplace_back(
        Unsampled{{end_ns - last_ns, end_ns}, Unsampled::Cause::thread_end, cpu.thread, cpu.pid});
  }
  const int pid = low_half(field(cpu.ring, 1));
  batch.events.emplace_back(TaskNews{TaskNews::Kind::end, pid, cpu.thread});
  if (!entry.mapped().is_counted || --processes_[pid].thread_count > 0) return;
  processes_.erase(pid);
  batch.events.emplace_back(ImageEnd{pid});
  batch.events.emplace_back(TaskNews{TaskNews::Kind::end, pid});
  // The exec of a set-id or unreadable program looks like an end, but the process lives on.
  if (std::string name = cpu.thread == pid ? probe_.name_if_alive(pid) : ""; !name.empty())
    batch.dropped_programs.push_back(std::move(name));
}

void PerfDecoder::decode_sample(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const PerfRing& ring = cpu.ring;
  cpu.unexplained_ns = std::max(cpu.unexplained_ns - period_ns_, -4 * period_ns_);
  Sample sample{.pid = low_half(field(ring, 1)), .thread = cpu.thread};
  CpuInterval interval = CpuInterval::around(time_ns, period_ns_);
  if (are_arguments_due(++catch_up(sample.pid, cpu.thread, batch).sample_count)) {
    if (std::vector<std::string> arguments = probe_.arguments(sample.pid); !arguments.empty())
      batch.events.emplace_back(TaskNews{.pid = sample.pid, .words = std::move(arguments)});
  }
  interval.begin_ns += take_unseen_start(cpu, threads_[cpu.thread], time_ns, batch);
  const bool is_in_kernel = (ring.peek().misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  (is_in_kernel ? sample.kernel : sample.user) = interval;

  const std::size_t abi_field = has_kernel_stacks_ ? decode_kernel_stack(ring, sample, batch) : 3;
  const std::uint64_t abi = field(ring, abi_field);
  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    std::array<std::uint64_t, 64> values;
    const std::size_t count = std::popcount(architecture.perf_registers);
    for (std::size_t i = 0; i < count; ++i) values[i] = field(ring, abi_field + 1 + i);
    sample.registers = registers_from_perf(std::span(values).first(count));
    // The room for the stack comes first, and how much of it was filled comes last.
    const std::size_t stack_offset = (abi_field + 2 + count) * word_bytes;
    const std::uint64_t room_bytes = field(ring, abi_field + 1 + count);
    const std::size_t record_bytes = ring.peek().size;
    if (room_bytes < record_bytes && stack_offset + room_bytes < record_bytes &&
        abi == PERF_SAMPLE_REGS_ABI_64)
      sample.stack =
          ring.bytes(stack_offset, std::min(room_bytes, ring.word(stack_offset + room_bytes)), batch);
  }
  batch.events.emplace_back(sample);
}

}  // namespace joules::sample
