#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>

#include "os/file.hpp"
#include "sample/event.hpp"

namespace joules::sample {

/// The room that each sample takes in a ring, however little of it the stack fills.
inline constexpr std::size_t sample_record_bytes = 65'528;

/// The buffer into which the kernel writes one CPU's records.
class PerfRing {
 public:
  /// Check with operator bool: locked memory is scarce. `data_bytes` is a power of two.
  PerfRing(const os::File& event, std::size_t data_bytes);
  PerfRing(PerfRing&& other) noexcept;
  PerfRing& operator=(PerfRing&&) = delete;
  ~PerfRing();
  explicit operator bool() const { return page_ != nullptr; }

  /// Takes in the records that were written since the last call, and returns the room that is left.
  std::size_t refresh();
  /// These count bytes from the ring's start: to the oldest unread record, and past the newest.
  std::uint64_t position() const { return position_; }
  std::uint64_t end() const { return head_; }

  /// The header of the oldest unread record; its size is 0 if there is none.
  perf_event_header peek() const;
  std::uint64_t word(std::size_t offset) const;
  /// Bytes of that record, valid until release(). Those that wrap around are copied into the batch.
  std::span<const char> bytes(std::size_t offset, std::size_t size, Batch& batch) const;
  void pop();
  /// Gives the room of the records that were popped back to the kernel.
  void release();

 private:
  perf_event_mmap_page* page_ = nullptr;
  std::size_t mapped_bytes_;
  std::span<const char> data_;
  std::uint64_t tail_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t head_ = 0;
};

}  // namespace joules::sample
