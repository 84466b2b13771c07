#pragma once

#include <string>

#include "record/gpu/cuda_driver.hpp"
#include "selftest/kernels.hpp"

namespace joules::record {

/// The self-test's kernels on one GPU. They need only its driver, and must run on the thread that made this.
class GpuKernels {
 public:
  /// Throws Error, which says what is missing.
  explicit GpuKernels(const std::string& uuid);

  const std::string& model() const { return model_; }
  /// Returns when it has run for that long.
  void run(std::size_t kernel, double seconds);

 private:
  void check(int status, const char* step) const;
  int find_device(const std::string& uuid) const;

  cuda::Api api_{};
  std::string model_;
  int multiprocessor_count_ = 0;
  unsigned long long buffer_ = 0;
  std::array<cuda::Function, selftest::kernel_count> functions_{};
};

}  // namespace joules::record
