#pragma once

#include <future>
#include <mutex>

#include "meter/machine.hpp"
#include "process/child.hpp"
#include "record/gpu/kernel_collector.hpp"
#include "sample/cuda_channel.hpp"

namespace joules::record {

/// The job's NVIDIA GPUs that can be read, as numbers of the machine's sensors.
std::vector<std::size_t> nvidia_sensors(const meter::Machine& machine);

/// Their power now, in the same order; 0 where it is not known.
std::vector<double> read_nvidia_watts(meter::Machine& machine);

/// Feeds a KernelCollector from two threads: one hears the tracers, and one times the sensors' steps.
class GpuTracing {
 public:
  /// Makes the command load the tracer. Throws Error.
  GpuTracing(std::shared_ptr<meter::Machine> machine, process::Launch& launch);
  GpuTracing(const GpuTracing&) = delete;
  GpuTracing& operator=(const GpuTracing&) = delete;
  ~GpuTracing() { stop_threads(); }

  /// Without their windows, in the order of the deliveries' numbers.
  std::vector<attribute::GpuPool> pools() const;
  /// Starts to hear the tracers. Call it once the command's process has been forked.
  void open();
  /// Call it right after the meter's first reading.
  void start(std::int64_t start_ns);
  /// Once the program has ended: waits for the step that holds its last kernel, so that the meter counts it.
  void await_last_step();
  /// Waits a moment for the kernels and the steps up to `end_ns` after the start, and stops.
  void finish(std::int64_t end_ns);
  KernelDelivery take();
  domain::Warnings warnings() const;

 private:
  void listen();
  void time_steps(const std::vector<meter::Tally>& at_start);
  void wait_until(const std::function<bool()>& is_done, std::int64_t longest_ns);
  void stop_threads();

  std::shared_ptr<meter::Machine> machine_;
  std::vector<std::size_t> sensors_ = nvidia_sensors(*machine_);
  std::vector<double> start_watts_ = read_nvidia_watts(*machine_);
  /// Nothing if another tool has the driver's one place for a tracer.
  std::optional<sample::CudaChannel> channel_;
  std::atomic<bool> is_stopping_ = false;
  /// Guards the next three.
  mutable std::mutex mutex_;
  KernelCollector collector_;
  std::int64_t start_ns_ = 0;
  std::vector<std::int64_t> stepped_until_ns_ = std::vector<std::int64_t>(sensors_.size());
  std::future<void> listening_;
  std::future<void> timing_;
};

}  // namespace joules::record
