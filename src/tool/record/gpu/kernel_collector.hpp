#pragma once

#include <deque>
#include <optional>
#include <set>
#include <utility>

#include "attribute/kernel_binner.hpp"
#include "domain/warning.hpp"
#include "sample/cuda_decoder.hpp"
#include "unwind/file_opener.hpp"

namespace joules::record {

struct LaunchingStack {
  std::shared_ptr<const unwind::AddressSpace> space;
  sample::CudaStack addresses;
};

/// A kernel and the stack that launched it, neither of which has been looked up yet.
struct LaunchSite {
  std::shared_ptr<const std::string> symbol;
  /// Null if none was taken.
  std::shared_ptr<const LaunchingStack> stack;
};

struct KernelDelivery {
  /// Sites are numbered in the order of their delivery.
  std::vector<LaunchSite> sites;
  /// Each with the number of its pool.
  std::deque<std::pair<std::size_t, attribute::GpuWindow>> windows;
};

/// Puts the kernels of all traced processes into the steps of their GPUs' sensors. It reads no debug
/// information, so that it keeps up with any program. Times are on the monotonic clock.
class KernelCollector {
 public:
  /// There is a pool for each UUID, and a last one for all other GPUs.
  explicit KernelCollector(std::vector<std::string> uuids);

  /// Kernels before this are left out, and the windows' times count from it.
  void start(std::int64_t start_ns) { start_ns_ = start_ns; }
  void add(std::uint64_t connection, std::span<sample::CudaEvent> events, std::int64_t now_ns);
  void add(std::size_t pool, attribute::SensorStep step);

  /// All kernels up to this time have come.
  std::int64_t complete_until_ns(std::int64_t now_ns) const;
  /// Whether a process is still traced, or a kernel has ended after the latest step of its GPU.
  bool awaits_a_step() const;
  /// Closes the steps for which no kernel is awaited, or with `is_last` all of them.
  void close_steps(std::int64_t now_ns, bool is_last);
  KernelDelivery take() { return std::exchange(delivery_, {}); }

  /// What is missing, and why.
  domain::Warnings warnings() const;

 private:
  struct Pool {
    attribute::KernelBinner binner;
    std::deque<attribute::SensorStep> steps;
    std::int64_t latest_step_ns = 0;
    std::int64_t latest_kernel_ns = 0;
  };
  struct Process {
    std::int64_t complete_until_ns = 0;
    sample::CudaProgress progress{};
    unwind::AddressSpaces spaces;
    std::shared_ptr<const unwind::AddressSpace> space = std::make_shared<unwind::AddressSpace>();
    std::unordered_map<std::uint32_t, std::size_t> pool_of_device;
    /// Their GPU's record has not come yet.
    std::vector<sample::CudaWork> unplaced;
    std::unordered_map<std::uint64_t, std::shared_ptr<const LaunchingStack>> stacks;
    std::unordered_map<std::uint64_t, std::uint64_t> shortened_keys;
    /// By the kernel's name, the key of the latest stack that was new.
    std::unordered_map<std::uint64_t, std::uint64_t> sampled_stacks;
    /// By the keys of the name and the stack.
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> sites;
  };

  void add(Process& process, sample::CudaWork work);
  void add(Process& process, const sample::CudaProgress& progress);
  void add(Process& process, sample::CudaName& name);
  void add(Process& process, sample::CudaStack& stack);
  void add(Process& process, std::vector<sample::Mapping>& mappings);
  void add(Process& process, const sample::CudaDevice& device);
  void add(Process& process, const sample::CudaFailure& failure);
  void add(Process& process, const sample::CudaEnd& end);
  void place_the_rest(Process& process);
  std::uint32_t site_of(Process& process, const sample::CudaWork& work);

  std::vector<std::string> uuids_;
  std::vector<Pool> pools_;
  std::optional<std::int64_t> start_ns_;
  std::map<std::uint64_t, Process> processes_;
  std::unordered_map<std::uint64_t, std::shared_ptr<const std::string>> symbols_;
  unwind::FileOpener opener_;
  std::uint32_t site_count_ = 0;
  KernelDelivery delivery_;

  std::set<std::string> failures_;
  bool has_met_cuda_ = false;
  std::uint64_t launch_count_ = 0;
  std::uint64_t record_count_ = 0;
  std::uint64_t unrecorded_count_ = 0;
  std::uint64_t lost_count_ = 0;
  double kernel_seconds_ = 0;
  double guessed_stack_seconds_ = 0;
  double unmetered_seconds_ = 0;
};

}  // namespace joules::record
