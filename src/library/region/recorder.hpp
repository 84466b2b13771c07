#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "attribute/attributor.hpp"
#include "meter/window_reader.hpp"
#include "region/table.hpp"
#include "region/thread_registry.hpp"

namespace joules::region {

/// Joins what threads did to what the machine drew, on a background thread. Never destroyed once started.
class RegionRecorder {
 public:
  /// Opens the counters. False if that was done before.
  bool start();
  /// Call it after adding a thread to the registry.
  void ensure_poller();
  ThreadRegistry& registry() { return registry_; }
  RegionTableData table();

  /// What went wrong in a thread that cannot report it.
  std::atomic<bool> left_out_of_order{false};
  std::atomic<bool> left_in_another_thread{false};
  std::atomic<bool> ran_out_of_memory{false};

 private:
  struct HeldWindow {
    attribute::Window window;
    ThreadRegistry::Usage usage;
    double unmarked_cpu_seconds = 0;
  };

  void poll_while_needed() noexcept;
  bool poller_may_end();
  void await_step();
  void look(bool note_sleep);
  void hold_window();
  void release_windows(std::size_t kept);
  Measurement cpu_measurement() const;
  domain::Warnings misuse_warnings() const;

  ThreadRegistry registry_;
  std::atomic<bool> started_{false};
  std::atomic<bool> has_poller_{false};
  /// Guards all that follows. Taken before the registry's lock.
  std::mutex mutex_;
  /// The reason why no energy can be read.
  std::string problem_;
  std::shared_ptr<meter::Machine> machine_;
  std::optional<meter::WindowReader> reader_;
  meter::Machine::Moment moment_ = meter::Machine::Moment::fast_only;
  std::optional<std::size_t> quick_counter_;
  std::optional<attribute::Attributor> attributor_;
  WindowHistory history_;
  /// These windows wait until more is known of where threads sleep.
  std::deque<HeldWindow> held_;
  /// The poller's CPU time since the latest window.
  std::int64_t poller_cpu_ns_ = 0;
  std::int64_t process_cpu_ns_ = 0;
  double overcounted_cpu_seconds_ = 0;
};

/// Marks the calling thread as inside the recorder, where a region, as in operator new, is skipped.
class InsideRecorder {
 public:
  InsideRecorder() noexcept { ++depth; }
  InsideRecorder(const InsideRecorder&) = delete;
  InsideRecorder& operator=(const InsideRecorder&) = delete;
  ~InsideRecorder() { --depth; }
  static bool now() noexcept { return depth > 0; }

 private:
  static inline thread_local int depth = 0;
};

}  // namespace joules::region
