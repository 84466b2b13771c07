#include <algorithm>
#include <bit>
#include <queue>
#include <utility>

#include "sample/perf_decoder.hpp"

namespace joules::sample {
namespace {

constexpr std::size_t word_bytes = 8;
constexpr std::size_t path_offset = 9 * word_bytes;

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

// Of the thread that was on the CPU, which any record but a sample names just before its time.
int thread_of(const PerfRing& ring) {
  const perf_event_header header = ring.peek();
  return high_half(header.type == PERF_RECORD_SAMPLE ? field(ring, 1)
                                                     : ring.word(header.size - 2 * word_bytes));
}

Mapping decode_mapping(PerfRing& ring) {
  const std::span<const char> path = ring.bytes(path_offset, ring.peek().size - path_offset);
  return {.pid = low_half(field(ring, 1)),
          .begin = field(ring, 2),
          .end = field(ring, 2) + field(ring, 3),
          .file_offset = field(ring, 4),
          .inode = field(ring, 6),
          .path = {path.begin(), std::find(path.begin(), path.end(), '\0')}};
}

}  // namespace

PerfDecoder::PerfDecoder(std::vector<PerfRing> rings, std::int64_t period_ns, bool sees_kernel)
    : period_ns_(period_ns), sees_kernel_(sees_kernel) {
  cpus_.reserve(rings.size());
  for (PerfRing& ring : rings) cpus_.push_back({std::move(ring)});
}

void PerfDecoder::decode_until(std::int64_t horizon_ns, Batch& batch) {
  using Next = std::pair<std::int64_t, Cpu*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> earliest;
  const auto enqueue = [&](Cpu& cpu) {
    if (const std::int64_t time_ns = next_time_ns(cpu.ring); time_ns <= horizon_ns)
      earliest.emplace(time_ns, &cpu);
  };
  for (Cpu& cpu : cpus_) enqueue(cpu);
  while (!earliest.empty()) {
    const auto [time_ns, cpu] = earliest.top();
    earliest.pop();
    if (time_ns > 0) {
      decode(*cpu, time_ns, batch);
    } else {
      ++batch.lost_samples;
    }
    cpu->ring.pop();
    enqueue(*cpu);
  }
  for (Cpu& cpu : cpus_) run_until(cpu, horizon_ns, !sees_kernel_, batch);
}

// Without privilege the kernel drops each sample that falls in kernel mode, but context switches still tell
// how long the program was on the CPU. Whole periods beyond the one under way had no sample.
void PerfDecoder::run_until(Cpu& cpu, std::int64_t time_ns, bool is_kernel, Batch& batch) {
  if (cpu.running_ns == 0 || time_ns <= cpu.running_ns) return;
  cpu.unexplained_ns += time_ns - cpu.running_ns;
  threads_[cpu.thread].since_sample_ns += time_ns - cpu.running_ns;
  cpu.running_ns = time_ns;
  const std::int64_t missed_ns = (cpu.unexplained_ns / period_ns_ - 1) * period_ns_;
  if (missed_ns <= 0) return;
  cpu.unexplained_ns -= missed_ns;
  batch.events.emplace_back(Unsampled{{time_ns - period_ns_ / 2 - missed_ns, time_ns - period_ns_ / 2},
                                      is_kernel ? Unsampled::Cause::kernel : Unsampled::Cause::unknown,
                                      cpu.thread});
}

// A new thread's first sample comes a whole period after its start, however it is opened. Threads that are
// all alike would therefore bill what they do first to what they do next.
std::int64_t PerfDecoder::take_unseen_start(const Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const Thread thread = std::exchange(threads_[cpu.thread], {});
  const std::int64_t half_ns = period_ns_ / 2;
  const std::int64_t unseen_ns =
      thread.is_new ? std::clamp<std::int64_t>(thread.since_sample_ns - half_ns, 0, half_ns) : 0;
  if (unseen_ns > 0) {
    batch.events.emplace_back(Unsampled{
        {time_ns - half_ns, time_ns - half_ns + unseen_ns}, Unsampled::Cause::thread_start, cpu.thread});
  }
  return unseen_ns;
}

// A thread takes the period under way with it. That time was not the kernel's, and may be all the thread had.
void PerfDecoder::end_thread(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const auto entry = threads_.extract(cpu.thread);
  const std::int64_t last_ns =
      entry ? std::min(entry.mapped().since_sample_ns % period_ns_, cpu.unexplained_ns) : 0;
  if (last_ns <= 0) return;
  cpu.unexplained_ns -= last_ns;
  // It follows the time of the last sample, half of which lies after that sample.
  const std::int64_t end_ns = time_ns + period_ns_ / 2;
  batch.events.emplace_back(Unsampled{{end_ns - last_ns, end_ns}, Unsampled::Cause::thread_end, cpu.thread});
}

void PerfDecoder::decode(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  const perf_event_header header = cpu.ring.peek();
  const bool is_switch = header.type == PERF_RECORD_SWITCH;
  const bool leaves_cpu =
      header.type == PERF_RECORD_EXIT || (is_switch && (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0);
  if (is_switch && !leaves_cpu) cpu.running_ns = 0;
  run_until(cpu, time_ns, !sees_kernel_ && header.type != PERF_RECORD_LOST, batch);
  cpu.running_ns = leaves_cpu ? 0 : std::max(cpu.running_ns, time_ns);
  cpu.thread = thread_of(cpu.ring);
  if (header.type == PERF_RECORD_EXIT) end_thread(cpu, time_ns, batch);

  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      decode_sample(cpu, time_ns, batch);
      break;
    case PERF_RECORD_MMAP2:
      batch.events.emplace_back(decode_mapping(cpu.ring));
      break;
    case PERF_RECORD_COMM:
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) break;
      thread_counts_[low_half(field(cpu.ring, 1))] = 1;
      batch.events.emplace_back(ImageEnd{low_half(field(cpu.ring, 1))});
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      decode_task(cpu.ring, batch);
      break;
    case PERF_RECORD_LOST:
      batch.lost_samples += field(cpu.ring, 2);
      break;
    default:
      break;
  }
}

void PerfDecoder::decode_task(PerfRing& ring, Batch& batch) {
  const int pid = low_half(field(ring, 1));
  const int parent_pid = high_half(field(ring, 1));
  if (ring.peek().type == PERF_RECORD_FORK) {
    threads_[low_half(field(ring, 2))] = {.is_new = true};
    if (pid != parent_pid) batch.events.emplace_back(Fork{pid, parent_pid});
    thread_counts_[pid] = pid != parent_pid ? 1 : thread_counts_[pid] + 1;
  } else if (--thread_counts_[pid] <= 0) {
    thread_counts_.erase(pid);
    batch.events.emplace_back(ImageEnd{pid});
  }
}

void PerfDecoder::decode_sample(Cpu& cpu, std::int64_t time_ns, Batch& batch) {
  PerfRing& ring = cpu.ring;
  cpu.unexplained_ns = std::max(cpu.unexplained_ns - period_ns_, -4 * period_ns_);
  Sample sample{.pid = low_half(field(ring, 1)), .thread = cpu.thread};
  CpuInterval interval = CpuInterval::around(time_ns, period_ns_);
  interval.begin_ns += take_unseen_start(cpu, time_ns, batch);
  const bool is_in_kernel = (ring.peek().misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  (is_in_kernel ? sample.kernel : sample.user) = interval;

  const std::uint64_t abi = field(ring, 3);
  std::span<const char> stack;
  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    std::array<std::uint64_t, 64> values{};
    const std::size_t count = std::popcount(architecture.perf_registers);
    for (std::size_t i = 0; i < count; ++i) values[i] = field(ring, 4 + i);
    sample.registers = registers_from_perf(std::span(values).first(count));
    // The room for the stack comes first, and how much of it was filled comes last.
    const std::size_t stack_offset = (5 + count) * word_bytes;
    const std::uint64_t room_bytes = field(ring, 4 + count);
    const std::size_t record_bytes = ring.peek().size;
    if (room_bytes < record_bytes && stack_offset + room_bytes < record_bytes &&
        abi == PERF_SAMPLE_REGS_ABI_64)
      stack = ring.bytes(stack_offset, std::min(room_bytes, ring.word(stack_offset + room_bytes)));
  }
  batch.add_sample(sample, stack);
}

}  // namespace joules::sample
