#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "domain/context.hpp"
#include "meter/accumulator.hpp"
#include "os/file.hpp"
#include "source/discovery.hpp"

namespace joules::meter {

domain::Context read_context(const source::Settings& settings, const source::Discovery& discovery);

/// The open sensors of this machine and their running totals, shared by every meter of the process.
/// A background poller keeps the totals up to date while any meter runs.
class Machine : public std::enable_shared_from_this<Machine> {
 public:
  /// The same object for as long as the environment's settings stay the same. Throws Error if they are bad.
  static std::shared_ptr<Machine> current();
  explicit Machine(source::Settings settings);

  const source::Settings& settings() const { return settings_; }
  const source::Discovery& discovery() const { return discovery_; }
  const domain::Context& context() const { return context_; }
  std::size_t sensor_count() const { return discovery_.sensors.size(); }

  enum class Moment {
    start,      ///< slow sensors first, so that their delay is outside the interval
    stop,       ///< slow sensors last
    midway,     ///< slow sensors only if their step has passed
    fast_only,  ///< slow sensors keep their earlier tallies
  };
  /// Reads the sensors into `tallies`, one for each, and returns the time of the fast ones' reading.
  std::int64_t read(Moment moment, std::span<Tally> tallies) noexcept;
  double resolution_seconds(std::size_t sensor) const;

  /// The poller lives while there are users, and reads while there are running intervals.
  void add_user();
  void remove_user() noexcept { --users_; }
  void add_running() noexcept;
  void remove_running() noexcept { running_.fetch_sub(1, std::memory_order_relaxed); }
  /// A forked child has no poller until this is called.
  void ensure_poller() noexcept;

 private:
  struct Group {
    std::mutex* mutex = nullptr;
    std::vector<std::size_t> sensors;
    std::int64_t poll_period_ns = INT64_MAX;
    std::int64_t read_ns = 0;
  };

  std::int64_t read_group(Group& group, Moment moment, std::int64_t min_age_ns,
                          std::span<Tally> tallies) noexcept;
  void poll_while_used() noexcept;

  /// Lost together with the counters' descriptors when the program closes all of its own, as a daemon does.
  os::File marker_ = os::File::open_marker();
  std::uint64_t marker_inode_ = marker_.status().inode;
  source::Settings settings_;
  source::Discovery discovery_;
  domain::Context context_;
  std::vector<Accumulator> accumulators_;
  Group fast_;
  Group slow_;
  std::atomic<int> users_{0};
  std::atomic<int> running_{0};
  /// The process generation in which the poller runs; 0 if it does not.
  std::atomic<unsigned> poller_generation_{0};
};

}  // namespace joules::meter
