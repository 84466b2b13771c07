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
#include "source/cpu/cpu_time.hpp"
#include "source/discovery.hpp"

namespace joules::meter {

inline constexpr const char* no_thread_reason =
    "the system has no thread to spare for reading the counters; raise `ulimit -u`";

domain::Context read_context(const source::Settings& settings, const source::Discovery& discovery);

/// All of a Machine that holds descriptors.
struct OpenFiles {
  explicit OpenFiles(const source::Settings& settings)
      : discovery(source::discover(settings)), cpu_time(settings) {}

  /// No other file has its inode, so it tells whether the rest are still open.
  os::File marker = os::File::open_marker();
  std::uint64_t marker_inode = marker.status().inode;
  source::Discovery discovery;
  source::CpuTimeReader cpu_time;
};

/// The open sensors of this machine and their running totals, shared by every meter of the process.
/// A background poller keeps the totals up to date while any meter runs.
class Machine : public std::enable_shared_from_this<Machine> {
 public:
  /// The same object for as long as the environment's settings stay the same. Throws Error if they are bad.
  static std::shared_ptr<Machine> current();
  explicit Machine(source::Settings settings);
  ~Machine();

  const source::Settings& settings() const { return settings_; }
  const source::Discovery& discovery() const { return files_->discovery; }
  const domain::Context& context() const { return context_; }
  std::size_t sensor_count() const { return discovery().sensors.size(); }
  const source::Channel& channel(std::size_t sensor) const { return discovery().sensors[sensor]->channel; }
  /// The first sensor whose channel is readable and passes the test.
  std::optional<std::size_t> find_readable(const std::function<bool(const source::Channel&)>& test) const;

  enum class Moment {
    start,      ///< slow sensors first, so that their delay is outside the interval
    stop,       ///< slow sensors last
    midway,     ///< slow sensors only if their step has passed
    cpu_only,   ///< the same, but the GPUs are left to the poller
    fast_only,  ///< slow sensors keep their earlier tallies
    poll,       ///< each sensor only if it would otherwise go unread for too long
  };
  /// Reads the sensors into `tallies`, one for each, and returns the time of the fast ones' reading.
  std::int64_t read(Moment moment, std::span<Tally> tallies) noexcept;
  /// Asks one slow sensor now, however lately it was read.
  Tally read_one(std::size_t sensor) noexcept;
  double resolution_seconds(std::size_t sensor) const;
  std::optional<source::CpuTime> read_cpu_time() noexcept;
  bool is_idle_time_exact() const { return files_->cpu_time.is_idle_time_exact(); }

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
    std::int64_t checked_ns = 0;
    std::int64_t suspended_ns = 0;
    bool has_stream = false;
  };

  std::int64_t read_group(Group& group, Moment moment, std::span<Tally> tallies) noexcept;
  void ask(std::size_t index, Moment moment, std::int64_t now_ns) noexcept;
  void read_slow_group(Moment moment, std::span<Tally> tallies) noexcept;
  bool is_due(std::size_t sensor, Moment moment, std::int64_t now_ns) const noexcept;
  void check_for_suspension(Group& group) noexcept;
  void poll_while_used() noexcept;
  /// False once the program has closed our descriptors, as daemons do. It may have reused their numbers.
  bool owns_descriptors() noexcept;

  source::Settings settings_;
  std::unique_ptr<OpenFiles> files_;
  std::atomic<bool> lost_descriptors_{false};
  domain::Context context_;
  std::vector<Accumulator> accumulators_;
  /// When each sensor was last asked, under its group's lock.
  std::vector<std::int64_t> asked_ns_;
  std::int64_t poll_tick_ns_;
  Group fast_;
  Group slow_;
  std::atomic<int> users_{0};
  std::atomic<int> running_{0};
  /// The process generation in which the poller runs; 0 if it does not.
  std::atomic<unsigned> poller_generation_{0};
};

}  // namespace joules::meter
