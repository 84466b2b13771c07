// How the stand-in driver tells the stand-in CUPTI what goes on. NVIDIA's own two have a private way too.
#pragma once

#include <cupti_activity.h>
#include <cupti_driver_cbid.h>

#include <atomic>
#include <cstdint>

namespace sim {

struct CudaWork {
  CUpti_ActivityKind kind;
  /// Only a kernel has one.
  const char* name;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint32_t device;
  std::uint32_t correlation;
};

struct CudaHooks {
  void (*on_call)(CUpti_driver_api_trace_cbid function, CUpti_ApiCallbackSite site,
                  std::uint32_t correlation);
  void (*on_work)(const CudaWork& work);
  void (*on_device)(std::uint32_t device, const CUuuid& uuid);
};

extern std::atomic<const CudaHooks*> cuda_hooks;

}  // namespace sim
