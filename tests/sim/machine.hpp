// A machine whose true energy is known: a sysfs tree in a temporary folder, and a thread that steps its
// counters.
//
//   sim::Machine machine;                       // this process and its children now measure it
//   auto& package = machine.add_package(0, {.watts = 20});
//   auto m = joules::measure([&] { machine.run_for(0.1); });
//   EXPECT_NEAR(m.joules(), package.true_joules(), 1e-5);
//
// Its time stands still except in run_for() and between start() and pause().
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "sim/gpu_card.hpp"
#include "sim/processor.hpp"
#include "sim/shared.hpp"

namespace sim {

struct CounterSpec {
  /// Drawn at all times. Workloads add theirs to the first package.
  double watts = 0;
  double range_joules = 262143.32885;
  double start_joules = 1;
  double step_seconds = 0.001;
};

class Counter {
 public:
  /// Since it was added, up to the machine's present.
  double true_joules() const { return true_joules_; }
  const std::string& path() const { return path_; }

  void set_watts(double watts) { watts_ = watts; }
  /// The energy that it would have counted meanwhile is lost.
  void freeze(bool frozen = true) { frozen_ = frozen; }
  /// From now on it shows this many times what it uses.
  void miscount(double factor) { gain_ = factor; }
  /// At its next step.
  void reset_to_zero() { reset_ = true; }
  /// At its next step it shows this much more, which it never used.
  void leap(double joules) { leap_joules_ = joules; }

  /// Returns at once, as a kernel launch does. The work runs after what was queued before, and adds `watts`.
  void launch(double watts, double seconds);
  /// Sleeps until the queue is empty.
  void synchronize();

 private:
  friend class Machine;
  void advance(double seconds, double workload_joules, bool force_step);
  double run_queue_until(std::int64_t time_ns);

  struct Kernel {
    double watts;
    std::int64_t start_ns;
    std::int64_t end_ns;
  };
  std::mutex queue_mutex_;
  std::deque<Kernel> queue_;

  CounterSpec spec_;
  std::string path_;
  std::vector<int> files_;
  Gpu* gpu_ = nullptr;
  std::atomic<double> true_joules_{0};
  std::atomic<double> watts_{0};
  std::atomic<double> gain_{1};
  std::atomic<double> leap_joules_{0};
  std::atomic<bool> frozen_{false};
  std::atomic<bool> reset_{false};
  double shown_joules_ = 0;
  double since_step_seconds_ = 0;
};

struct CpuSpec {
  std::string name = "Intel(R) Core(TM) i7-7700K CPU @ 4.20GHz";
  std::string vendor = "GenuineIntel";
  int sockets = 1;
  int threads = 8;
  bool is_guest = false;
  std::string flags = "fpu";
};

struct SimulatedGpu {
  Counter& counter;
  Gpu& nvml;
};

struct SimulatedAmdGpu {
  Counter& counter;
  Gpu& smi;
};

/// Another time than the real one, for all machines of this process. Whoever drives it calls
/// Machine::step_all() each millisecond.
struct Time {
  std::function<std::int64_t()> now_ns;
  std::function<void(std::int64_t)> sleep_ns;
};
inline std::optional<Time> driven_time;

class Machine {
 public:
  /// Sets JOULES_ROOT, puts the stand-in libraries on children's library path, and clears other settings.
  Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const std::string& root() const { return root_; }
  /// Until the machine is destroyed. nullopt unsets the variable.
  void set_variable(const std::string& name, const std::optional<std::string>& value);
  /// Writes in place below the root, creating folders, and returns the full path.
  std::string write(const std::string& relative_path, const std::string& content) const;
  /// Without it, the real /proc/cpuinfo is read.
  void set_cpu(const CpuSpec& cpu) const;
  /// Without it, the real machine's processes are seen to run, though they draw no simulated power.
  void hide_other_processes() const { write("proc/stat", "cpu  1 0 1 1 0 0 0 0 0 0\n"); }

  /// A powercap zone such as "intel-rapl:0:1", nested and linked as the kernel does it.
  Counter& add_zone(const std::string& id, const std::string& name, const CounterSpec& spec);
  Counter& add_package(int socket, const CounterSpec& spec);
  Counter& add_dram(int socket, const CounterSpec& spec);
  /// Another zone that shows the same counter.
  void add_mirror(Counter& counter, const std::string& id, const std::string& name);
  /// Any file of microjoules, such as a hwmon sensor.
  Counter& add_counter_file(const std::string& relative_path, const CounterSpec& spec);
  /// Its counter steps every 100 ms.
  SimulatedGpu add_gpu(double watts, const std::string& model = "Simulated GPU");
  /// One that runs the stand-in driver's kernels. Read it while paused.
  const GpuCard& add_cuda_gpu(const CardSpec& spec, const std::string& model = "Simulated GPU");
  /// Known to the stand-ins for AMD SMI and ROCm SMI, as the device on this PCI bus.
  SimulatedAmdGpu add_amd_gpu(double watts, unsigned bus);
  Shared& shared() { return *shared_; }
  /// Call it before start(). The other socket is the second package.
  void set_processor(const Processor& processor) { physics_ = Physics(processor); }

  void start();
  /// Every counter then shows its true energy, whatever its step.
  void pause();
  void run_for(double seconds);
  static void step_all();
  /// The longest that any machine of this process went without a step, in real time. It is about 1 ms,
  /// unless the computer withheld the CPU.
  static double longest_step_seconds() { return longest_step_seconds_; }

  /// What workloads declared under one account.
  double account_joules(std::size_t account) const;
  double account_cpu_seconds(std::size_t account) const;
  /// The account's part of the packages' energy, as processor.hpp defines it. Read it while paused.
  double true_share_joules(std::size_t account) const { return accounts_.at(account).true_share_joules; }

 private:
  std::string make_zone(const std::string& id, const std::string& name, const CounterSpec& spec) const;
  Counter& add_counter(const CounterSpec& spec);
  void attach_file(Counter& counter, const std::string& relative_path);
  Counter& attach_gpu(Gpu& gpu, const CounterSpec& spec);
  Gpu& name_gpu(const std::string& model);
  void step_cards(std::int64_t time_ns);
  void show_paused(bool is_paused);
  Supply supply_workloads(double seconds, Demand& demand);
  void step(bool force);

  std::string root_;
  Shared* shared_ = nullptr;
  std::map<std::string, std::optional<std::string>> previous_variables_;
  std::mutex mutex_;
  std::deque<Counter> counters_;
  /// By NVML's number.
  std::map<unsigned, GpuCard> cards_;
  std::uint64_t taken_gpu_work_ = 0;
  /// Workloads run on the first.
  std::vector<Counter*> packages_;
  Physics physics_;
  struct SteppedAccount {
    std::uint64_t nanojoules = 0;
    std::uint64_t cpu_ns = 0;
    double true_share_joules = 0;
  };
  std::array<SteppedAccount, std::tuple_size_v<decltype(Shared::accounts)>> accounts_;
  std::int64_t stepped_ns_ = 0;
  std::atomic<bool> running_{false};
  std::thread stepper_;
  static inline std::atomic<double> longest_step_seconds_{0};
};

}  // namespace sim
