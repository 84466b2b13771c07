#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <utility>

#include "sample/perf_ring.hpp"

namespace joules::sample {

PerfRing::PerfRing(const os::File& event, std::size_t data_bytes)
    : mapped_bytes_(::getpagesize() + data_bytes) {
  void* memory = ::mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, event.descriptor(), 0);
  if (memory == MAP_FAILED) return;
  page_ = static_cast<perf_event_mmap_page*>(memory);
  data_ = {static_cast<const char*>(memory) + ::getpagesize(), data_bytes};
}

PerfRing::PerfRing(PerfRing&& other) noexcept
    : page_(std::exchange(other.page_, nullptr)),
      mapped_bytes_(other.mapped_bytes_),
      data_(other.data_),
      tail_(other.tail_) {}

PerfRing::~PerfRing() {
  if (page_ != nullptr) ::munmap(page_, mapped_bytes_);
}

perf_event_header PerfRing::peek() const {
  // Acquire: the kernel moves the head only after it has written the record.
  const std::uint64_t unread_bytes = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE) - tail_;
  if (unread_bytes == 0) return {};
  const auto header = std::bit_cast<perf_event_header>(word(0));
  return header.size <= unread_bytes && header.size % sizeof header == 0 ? header : perf_event_header{};
}

std::uint64_t PerfRing::word(std::size_t offset) const {
  // Words are aligned, so none straddles the end.
  std::uint64_t value = 0;
  std::memcpy(&value, &data_[(tail_ + offset) & (data_.size() - sizeof value)], sizeof value);
  return value;
}

std::span<const char> PerfRing::bytes(std::size_t offset, std::size_t size) {
  const std::span<const char> to_end = data_.subspan((tail_ + offset) & (data_.size() - 1));
  if (size <= to_end.size()) return to_end.first(size);
  unwrapped_.assign(to_end.begin(), to_end.end());
  unwrapped_.insert(unwrapped_.end(), data_.data(), data_.data() + (size - to_end.size()));
  return unwrapped_;
}

void PerfRing::pop() {
  tail_ += peek().size;
  // Release: our reads of the record are done before the kernel may overwrite it.
  __atomic_store_n(&page_->data_tail, tail_, __ATOMIC_RELEASE);
}

}  // namespace joules::sample
