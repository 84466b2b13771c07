#include "unwind/point_table.hpp"

namespace joules::unwind {

void PointTable::enter(Slots& slots, const CodePoint& point) {
  std::size_t slot = first_slot(point.file_offset);
  while (slots[slot & (slots.size() - 1)].load(std::memory_order_relaxed) != nullptr) ++slot;
  slots[slot & (slots.size() - 1)].store(&point, std::memory_order_release);
}

const CodePoint& PointTable::add(CodePoint point) {
  if (2 * points_.size() >= all_slots_.back().size()) {
    Slots& larger = all_slots_.emplace_back(2 * all_slots_.back().size());
    for (const CodePoint& earlier : points_) enter(larger, earlier);
    slots_.store(&larger, std::memory_order_release);
  }
  enter(all_slots_.back(), points_.emplace_back(std::move(point)));
  return points_.back();
}

}  // namespace joules::unwind
