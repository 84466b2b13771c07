#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "symbols/location.hpp"
#include "unwind/frame_rule.hpp"

namespace joules::unwind {

/// What some code means for the frames next to it.
enum class Role : std::uint8_t {
  ordinary,
  /// CPython's loop over bytecode. Generated code that calls it is a trampoline.
  python_evaluator,
  /// It stands for a function of Python, and only calls the evaluator.
  python_trampoline,
  /// A runtime's helper that may run in its caller's frame.
  stub,
  yield_or_clock,
  openmp_runtime,
  openmp_spin
};

/// All that is known of one address in a program or library, or of a function that was generated.
struct CodePoint {
  std::uint64_t file_offset = 0;
  symbols::Location location;
  /// Nothing if the code has no unwind table.
  std::optional<FrameRule> rule;
  bool is_outermost = false;
  bool is_generated = false;
  Role role = Role::ordinary;
  symbols::Language language = symbols::Language::native;
  /// With Role::openmp_spin, the frame of a thread that does spin here.
  const symbols::Location* spinning = nullptr;
};

/// One thread adds points, and any number find them meanwhile, without a lock.
class PointTable {
 public:
  PointTable() : slots_(&all_slots_.emplace_back(least_slot_count)) {}

  const CodePoint* find(std::uint64_t file_offset) const {
    const Slots& slots = *slots_.load(std::memory_order_acquire);
    for (std::size_t slot = first_slot(file_offset);; ++slot) {
      const CodePoint* point = slots[slot & (slots.size() - 1)].load(std::memory_order_acquire);
      if (point == nullptr || point->file_offset == file_offset) return point;
    }
  }
  /// Its offset must be new. The point stays where it is for as long as the table lives.
  const CodePoint& add(CodePoint point);

 private:
  using Slots = std::vector<std::atomic<const CodePoint*>>;
  static constexpr std::size_t least_slot_count = 16;

  static std::size_t first_slot(std::uint64_t file_offset) {
    return file_offset * 0x9E3779B97F4A7C15U >> 36U;
  }
  static void enter(Slots& slots, const CodePoint& point);

  std::deque<CodePoint> points_;
  /// The smaller tables stay, since a thread may still be searching one.
  std::deque<Slots> all_slots_;
  std::atomic<const Slots*> slots_;
};

}  // namespace joules::unwind
