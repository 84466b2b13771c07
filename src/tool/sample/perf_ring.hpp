#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <span>
#include <vector>

#include "os/file.hpp"

namespace joules::sample {

/// The buffer into which the kernel writes one CPU's records.
class PerfRing {
 public:
  /// Check with operator bool: locked memory is scarce. `data_bytes` is a power of two.
  PerfRing(const os::File& event, std::size_t data_bytes);
  PerfRing(PerfRing&& other) noexcept;
  PerfRing& operator=(PerfRing&&) = delete;
  ~PerfRing();
  explicit operator bool() const { return page_ != nullptr; }

  /// The header of the oldest unread record; its size is 0 if there is none.
  perf_event_header peek() const;
  /// Bytes of that record, valid until the next call of this or of pop().
  std::span<const char> bytes(std::size_t offset, std::size_t size);
  std::uint64_t word(std::size_t offset) const;
  /// Gives that record's room back to the kernel.
  void pop();

 private:
  perf_event_mmap_page* page_ = nullptr;
  std::size_t mapped_bytes_;
  std::span<const char> data_;
  std::uint64_t tail_ = 0;
  std::vector<char> unwrapped_;
};

}  // namespace joules::sample
