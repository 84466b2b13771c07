// Where one thread spends its time. Only that thread writes, and the recorder reads without stopping it.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "os/system.hpp"
#include "os/thread.hpp"
#include "region/paths.hpp"

namespace joules::region {

/// One path in one thread.
struct RegionPlace {
  std::int64_t elapsed_ns(std::int64_t now_ns) const noexcept {
    const std::int64_t word = stopwatch.load(std::memory_order_relaxed);
    return (word >> 1) + ((word & 1) != 0 ? now_ns : 0);
  }

  /// Twice the nanoseconds spent here. While the thread is here, less twice its arrival time, plus 1: a
  /// single word, so that no reader can see half of a change.
  std::atomic<std::int64_t> stopwatch{0};
  std::atomic<std::uint64_t> calls{0};
  RegionPlace* latest_inner = nullptr;
  std::string_view name;
  std::uint32_t path = 0;

  /// Only the recorder touches what follows.
  std::int64_t counted_ns = 0;
  std::uint64_t counted_calls = 0;
};

class RegionThread {
 public:
  explicit RegionThread(std::size_t unique_number) : number(unique_number) {
    RegionPlace& outside = places[RegionPaths::outside];
    outside.stopwatch = 1 - 2 * os::monotonic_ns();
    place_ = &outside;
  }

  RegionPlace& place() const noexcept { return *place_.load(std::memory_order_acquire); }

  /// Where entering that name leads from the present place; null the first time.
  RegionPlace* find_inner(std::string_view name) noexcept {
    RegionPlace& outer = place();
    if (outer.latest_inner == nullptr || outer.latest_inner->name != name) {
      const auto known = inner_places_.find({&outer, name});
      if (known == inner_places_.end()) return nullptr;
      outer.latest_inner = known->second;
    }
    return outer.latest_inner;
  }
  void remember_inner(RegionPlace& inner) { inner_places_.emplace(Step{&place(), inner.name}, &inner); }

  void enter(RegionPlace& inner) noexcept {
    add(inner.calls, std::uint64_t{1});
    move_to(inner);
  }
  void move_to(RegionPlace& next) noexcept {
    const std::int64_t mark = 2 * os::monotonic_ns() - 1;
    add(place().stopwatch, mark);
    add(next.stopwatch, -mark);
    place_.store(&next, std::memory_order_release);
  }

  const std::size_t number;
  /// The regions that are open. The thread's own.
  std::size_t depth = 0;

  /// The recorder's lock guards these three.
  std::unordered_map<std::uint32_t, RegionPlace> places;
  os::ThreadProbe probe;
  std::int64_t counted_cpu_ns = probe.cpu_ns().value_or(0);

 private:
  struct Step {
    const RegionPlace* outer;
    std::string_view name;
    bool operator==(const Step&) const = default;
  };
  struct StepHash {
    std::size_t operator()(const Step& step) const {
      return std::hash<std::string_view>()(step.name) + step.outer->path;
    }
  };

  // Only one thread writes the number, so this needs no locked instruction.
  template <typename Number>
  static void add(std::atomic<Number>& sum, Number amount) noexcept {
    sum.store(sum.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

  std::atomic<RegionPlace*> place_;
  std::unordered_map<Step, RegionPlace*, StepHash> inner_places_;
};

}  // namespace joules::region
