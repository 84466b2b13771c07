// The kernel's side of a perf ring, after kernel/events/ring_buffer.c.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "sample/perf_ring.hpp"

namespace sim {

struct Task {
  int pid = 0;
  int thread = 0;
};

class PerfRing {
 public:
  explicit PerfRing(std::size_t data_bytes)
      : memory_(::memfd_create("ring", MFD_CLOEXEC)), data_bytes_(data_bytes) {
    const std::size_t size = ::getpagesize() + data_bytes;
    void* memory = ::ftruncate(memory_.descriptor(), static_cast<off_t>(size)) != 0
                       ? MAP_FAILED
                       : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                                memory_.descriptor(), 0);
    if (memory == MAP_FAILED) throw std::runtime_error("there is no memory for a ring");
    page_ = static_cast<perf_event_mmap_page*>(memory);
  }
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing() { ::munmap(page_, ::getpagesize() + data_bytes_); }

  joules::sample::PerfRing reader() const { return {memory_, data_bytes_}; }
  std::uint64_t written_bytes() const { return head_; }
  std::uint64_t lost_records() const { return all_lost_; }

  void sample(Task task, std::int64_t time_ns, const joules::sample::Registers& registers = {},
              std::span<const char> stack = {}) {
    if (!begin(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, joules::sample::sample_record_bytes, task, time_ns))
      return;
    const std::uint64_t end = head_ - 8 + joules::sample::sample_record_bytes;
    put({pair(task.pid, task.thread), static_cast<std::uint64_t>(time_ns), PERF_SAMPLE_REGS_ABI_64});
    put_registers(registers);
    const std::uint64_t room_bytes = end - head_ - 16;
    put({room_bytes});
    stack = stack.first(std::min(stack.size(), room_bytes));
    put_bytes(stack);
    head_ = end - 8;
    put({stack.size()});
    publish();
  }
  void switch_in(Task task, std::int64_t time_ns) { record(PERF_RECORD_SWITCH, 0, {}, task, time_ns); }
  void switch_out(Task task, std::int64_t time_ns) {
    record(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, {}, task, time_ns);
  }
  void exec(Task task, std::int64_t time_ns) {
    record(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, {pair(task.pid, task.thread), 0}, task, time_ns);
  }
  void fork(Task parent, Task child, std::int64_t time_ns) {
    record(PERF_RECORD_FORK, 0, {pair(child.pid, parent.pid), pair(child.thread, parent.thread), 0}, parent,
           time_ns);
  }
  void exit(Task task, std::int64_t time_ns) {
    record(PERF_RECORD_EXIT, 0, {pair(task.pid, 1), pair(task.thread, 1), 0}, task, time_ns);
  }

 private:
  using Words = std::initializer_list<std::uint64_t>;

  static std::uint64_t pair(int low, int high) {
    return static_cast<std::uint64_t>(high) << 32U | static_cast<unsigned>(low);
  }

  void record(std::uint32_t type, std::uint16_t misc, Words fields, Task task, std::int64_t time_ns) {
    if (!begin(type, misc, 8 * (3 + fields.size()), task, time_ns)) return;
    put(fields);
    put({pair(task.pid, task.thread), static_cast<std::uint64_t>(time_ns)});
    publish();
  }

  // A loss is told only in front of the next record that fits.
  bool begin(std::uint32_t type, std::uint16_t misc, std::size_t bytes, Task task, std::int64_t time_ns) {
    constexpr std::uint16_t lost_bytes = 40;
    const std::uint64_t used_bytes = head_ - __atomic_load_n(&page_->data_tail, __ATOMIC_ACQUIRE);
    if (used_bytes + bytes + (untold_lost_ > 0 ? lost_bytes : 0) >= data_bytes_) {
      ++untold_lost_;
      ++all_lost_;
      return false;
    }
    if (untold_lost_ > 0) {
      put({std::bit_cast<std::uint64_t>(perf_event_header{PERF_RECORD_LOST, 0, lost_bytes}), 0,
           std::exchange(untold_lost_, 0), pair(task.pid, task.thread), static_cast<std::uint64_t>(time_ns)});
    }
    put({std::bit_cast<std::uint64_t>(perf_event_header{type, misc, static_cast<std::uint16_t>(bytes)})});
    return true;
  }

  void put_registers(const joules::sample::Registers& registers) {
    // The reader's own table tells in which place it expects each.
    static const joules::sample::Registers places = [] {
      std::array<std::uint64_t, 64> numbers{};
      std::iota(numbers.begin(), numbers.end(), 1);
      return joules::sample::registers_from_perf(numbers);
    }();
    std::array<std::uint64_t, 65> values{};
    for (std::size_t number = 0; number < registers.general.size(); ++number)
      values.at(places.general[number]) = registers.general[number];
    values.at(places.pc) = registers.pc;
    const auto count = static_cast<std::size_t>(std::popcount(joules::sample::architecture.perf_registers));
    put_bytes({reinterpret_cast<const char*>(&values[1]), 8 * count});
  }

  void put(Words words) { put_bytes({reinterpret_cast<const char*>(words.begin()), 8 * words.size()}); }
  void put_bytes(std::span<const char> bytes) {
    char* data = reinterpret_cast<char*>(page_) + ::getpagesize();
    while (!bytes.empty()) {
      const std::size_t count = std::min(bytes.size(), data_bytes_ - head_ % data_bytes_);
      std::memcpy(data + head_ % data_bytes_, bytes.data(), count);
      head_ += count;
      bytes = bytes.subspan(count);
    }
  }
  void publish() { __atomic_store_n(&page_->data_head, head_, __ATOMIC_RELEASE); }

  joules::os::File memory_;
  std::size_t data_bytes_;
  perf_event_mmap_page* page_ = nullptr;
  std::uint64_t head_ = 0;
  std::uint64_t untold_lost_ = 0;
  std::uint64_t all_lost_ = 0;
};

}  // namespace sim
