#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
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
      tail_(other.tail_),
      position_(other.position_),
      head_(other.head_) {}

PerfRing::~PerfRing() {
  if (page_ != nullptr) ::munmap(page_, mapped_bytes_);
}

std::size_t PerfRing::refresh() {
  // Acquire: the kernel moves the head only after it has written the record.
  head_ = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
  return data_.size() - std::min<std::uint64_t>(head_ - tail_, data_.size());
}

perf_event_header PerfRing::peek() const {
  const std::uint64_t unread_bytes = head_ - position_;
  if (unread_bytes == 0) return {};
  const auto header = std::bit_cast<perf_event_header>(word(0));
  return header.size <= unread_bytes && header.size % sizeof header == 0 ? header : perf_event_header{};
}

std::uint64_t PerfRing::word(std::size_t offset) const {
  // Words are aligned, so none straddles the end.
  std::uint64_t value = 0;
  std::memcpy(&value, &data_[(position_ + offset) & (data_.size() - sizeof value)], sizeof value);
  return value;
}

std::span<const char> PerfRing::bytes(std::size_t offset, std::size_t size, Batch& batch) const {
  const std::span<const char> to_end = data_.subspan((position_ + offset) & (data_.size() - 1));
  if (size <= to_end.size()) return to_end.first(size);
  std::vector<char>& copy = batch.copies.emplace_back();
  copy.reserve(size);
  copy.assign(to_end.begin(), to_end.end());
  copy.insert(copy.end(), data_.data(), data_.data() + (size - to_end.size()));
  return copy;
}

void PerfRing::pop() {
  position_ += peek().size;
  // Another CPU wrote the records. Most are samples, so the place of the one after the next can be guessed.
  constexpr std::size_t line_bytes = 64;
  const std::uint64_t guess = position_ + sample_record_bytes;
  for (std::uint64_t at = guess - 8; at < std::min(head_, guess + 8 * line_bytes); at += line_bytes)
    __builtin_prefetch(&data_[at & (data_.size() - 1)]);
}

void PerfRing::release() {
  if (std::exchange(tail_, position_) == position_) return;
  // Release: our reads of the record are done before the kernel may overwrite it.
  __atomic_store_n(&page_->data_tail, tail_, __ATOMIC_RELEASE);
}

}  // namespace joules::sample
