// Fails to compile where Joules' declarations differ from NVIDIA's headers.
#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include <algorithm>
#include <array>

#include "injected/cuda/cupti_api.h"
#include "record/gpu/cuda_driver.hpp"
#include "sim/vendors/same_abi.hpp"

namespace cuda = joules::record::cuda;

#define COUNTERPART(Ours, Theirs) \
  template <>                     \
  struct sim::Counterpart<Ours> { \
    using Type = Theirs;          \
  }
COUNTERPART(cuda::Context, CUcontext);
COUNTERPART(cuda::Module, CUmodule);
COUNTERPART(cuda::Function, CUfunction);
COUNTERPART(cuda::Stream, CUstream);
COUNTERPART(cuda::Uuid, CUuuid);

constexpr cuda::Api driver{};
static_assert(sim::same_abi(driver.init, cuInit));
static_assert(sim::same_abi(driver.error_string, cuGetErrorString));
static_assert(sim::same_abi(driver.device_count, cuDeviceGetCount));
static_assert(sim::same_abi(driver.device, cuDeviceGet));
static_assert(sim::same_abi(driver.uuid, cuDeviceGetUuid) && sizeof(cuda::Uuid) == sizeof(CUuuid));
static_assert(sim::same_abi(driver.name, cuDeviceGetName));
static_assert(sim::same_abi(driver.attribute, cuDeviceGetAttribute));
static_assert(sim::same_abi(driver.retain_context, cuDevicePrimaryCtxRetain));
static_assert(sim::same_abi(driver.set_context, cuCtxSetCurrent));
static_assert(sim::same_abi(driver.load_module, cuModuleLoadData));
static_assert(sim::same_abi(driver.function, cuModuleGetFunction));
static_assert(sim::same_abi(driver.allocate, cuMemAlloc_v2));
static_assert(sim::same_abi(driver.launch, cuLaunchKernel));
static_assert(sim::same_abi(driver.synchronize, cuCtxSynchronize));
static_assert(cuda::multiprocessor_count_attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

template <typename... Kernels>
constexpr bool kernels_agree = ((offsetof(cupti_kernel, start_ns) == offsetof(Kernels, start) &&
                                 offsetof(cupti_kernel, end_ns) == offsetof(Kernels, end) &&
                                 offsetof(cupti_kernel, device) == offsetof(Kernels, deviceId) &&
                                 offsetof(cupti_kernel, correlation) == offsetof(Kernels, correlationId) &&
                                 offsetof(cupti_kernel, name) == offsetof(Kernels, name)) &&
                                ...);
static_assert(kernels_agree<CUpti_ActivityKernel5, CUpti_ActivityKernel8, CUpti_ActivityKernel9,
                            CUpti_ActivityKernel10, CUpti_ActivityKernel11>);

template <typename Copy>
constexpr bool copy_agrees(std::size_t correlation_at) {
  return offsetof(cupti_copy, start_ns) == offsetof(Copy, start) &&
         offsetof(cupti_copy, end_ns) == offsetof(Copy, end) &&
         offsetof(cupti_copy, device) == offsetof(Copy, deviceId) &&
         correlation_at == offsetof(Copy, correlationId);
}
static_assert(copy_agrees<CUpti_ActivityMemcpy5>(offsetof(cupti_copy, correlation)));
static_assert(copy_agrees<CUpti_ActivityMemcpy6>(offsetof(cupti_copy, correlation)));
static_assert(copy_agrees<CUpti_ActivityMemset4>(offsetof(cupti_copy, correlation)));
static_assert(copy_agrees<CUpti_ActivityMemcpyPtoP4>(offsetof(cupti_copy, peer_correlation)));
static_assert(offsetof(cupti_copy, direction) == offsetof(CUpti_ActivityMemcpy6, copyKind));
static_assert(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD == 1 && CUPTI_ACTIVITY_MEMCPY_KIND_DTOD == 8 &&
              CUPTI_ACTIVITY_MEMCPY_KIND_PTOP == 10);

template <typename... Devices>
constexpr bool devices_agree = ((offsetof(cupti_device, id) == offsetof(Devices, id) &&
                                 offsetof(cupti_device, uuid) == offsetof(Devices, uuid) &&
                                 offsetof(cupti_device, is_visible) == offsetof(Devices, isCudaVisible)) &&
                                ...);
static_assert(devices_agree<CUpti_ActivityDevice4, CUpti_ActivityDevice5, CUpti_ActivityDevice6>);
static_assert(offsetof(cupti_call, correlation) == offsetof(CUpti_CallbackData, correlationId));

template <std::size_t count>
constexpr bool are(const std::array<int, count>& ours, std::initializer_list<int> theirs) {
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end());
}
#define ID(function) CUPTI_DRIVER_TRACE_CBID_##function
static_assert(are(std::array{CUPTI_KERNEL_LAUNCHES},
                  {ID(cuLaunchKernel), ID(cuLaunchKernel_ptsz), ID(cuLaunchCooperativeKernel),
                   ID(cuLaunchCooperativeKernel_ptsz), ID(cuLaunchKernelEx), ID(cuLaunchKernelEx_ptsz)}));
static_assert(are(std::array{CUPTI_GRAPH_LAUNCHES}, {ID(cuGraphLaunch), ID(cuGraphLaunch_ptsz)}));
static_assert(are(std::array{CUPTI_CAPTURE_BEGINS},
                  {ID(cuStreamBeginCapture), ID(cuStreamBeginCapture_ptsz), ID(cuStreamBeginCapture_v2),
                   ID(cuStreamBeginCapture_v2_ptsz), ID(cuStreamBeginCaptureToGraph),
                   ID(cuStreamBeginCaptureToGraph_ptsz)}));
static_assert(are(std::array{CUPTI_CAPTURE_ENDS}, {ID(cuStreamEndCapture), ID(cuStreamEndCapture_ptsz)}));
static_assert(are(std::array{CUPTI_CONTEXT_ENDS},
                  {ID(cuCtxDestroy_v2), ID(cuDevicePrimaryCtxRelease), ID(cuDevicePrimaryCtxReset),
                   ID(cuDevicePrimaryCtxRelease_v2), ID(cuDevicePrimaryCtxReset_v2)}));
static_assert(are(std::array{CUPTI_ODD_MEMSETS},
                  {ID(cuMemsetD8Async), ID(cuMemsetD16Async), ID(cuMemsetD32Async), ID(cuMemsetD2D8Async),
                   ID(cuMemsetD2D16Async), ID(cuMemsetD2D32Async)}));
static_assert(are(std::array{CUPTI_COPY_RANGES},
                  {ID(cuMemcpy_v2), ID(cuMemsetD2D32_v2), ID(cuMemcpyHtoD_v2), ID(cuMemcpyHtoAAsync_v2),
                   ID(cuMemcpy), ID(cuMemcpyAsync), ID(cuMemcpyPeer), ID(cuMemcpy3DPeerAsync),
                   ID(cuMemcpyHtoD_v2_ptds), ID(cuMemsetD2D32_v2_ptds), ID(cuMemcpyAsync_ptsz),
                   ID(cuMemsetD2D32Async_ptsz), ID(cuMemcpyBatchAsync), ID(cuMemcpy3DBatchAsync_ptsz),
                   ID(cuMemcpyBatchAsync_v2), ID(cuMemcpy3DBatchAsync_v2_ptsz)}));
static_assert(are(std::array<int, 5>{CUPTI_COPY, CUPTI_MEMSET, CUPTI_DEVICE, CUPTI_KERNEL, CUPTI_PEER_COPY},
                  {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_DEVICE,
                   CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY2}));
static_assert(are(std::array<int, 5>{CUPTI_DRIVER_TOO_OLD, CUPTI_HAS_A_SUBSCRIBER, CUPTI_DRIVER_CALLS,
                                     CUPTI_ON_ENTRY, CUPTI_FLUSH_UNFINISHED_TOO},
                  {CUPTI_ERROR_NOT_INITIALIZED, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED,
                   CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED}));

#define RUNTIME(function) CUPTI_RUNTIME_TRACE_CBID_##function
static_assert(are(std::array{CUPTI_RUNTIME_KERNEL_LAUNCHES},
                  {RUNTIME(cudaLaunchKernel_v7000), RUNTIME(cudaLaunchKernel_ptsz_v7000),
                   RUNTIME(cudaLaunchCooperativeKernel_v9000),
                   RUNTIME(cudaLaunchCooperativeKernel_ptsz_v9000), RUNTIME(cudaLaunchKernelExC_v11060),
                   RUNTIME(cudaLaunchKernelExC_ptsz_v11060),
                   CUPTI_RUNTIME_TRACE_CBID___cudaLaunchKernel_v13000,
                   CUPTI_RUNTIME_TRACE_CBID___cudaLaunchKernel_ptsz_v13000}));
static_assert(are(std::array{CUPTI_RUNTIME_GRAPH_LAUNCHES},
                  {RUNTIME(cudaGraphLaunch_v10000), RUNTIME(cudaGraphLaunch_ptsz_v10000)}));
static_assert(are(std::array{CUPTI_RUNTIME_COPIES},
                  {RUNTIME(cudaMemcpy_v3020), RUNTIME(cudaMemcpy_ptds_v7000), RUNTIME(cudaMemcpyAsync_v3020),
                   RUNTIME(cudaMemcpyAsync_ptsz_v7000), RUNTIME(cudaMemset_v3020),
                   RUNTIME(cudaMemset_ptds_v7000), RUNTIME(cudaMemsetAsync_v3020),
                   RUNTIME(cudaMemsetAsync_ptsz_v7000)}));
static_assert(are(std::array<int, 2>{CUPTI_RUNTIME_CALLS, CUPTI_RUNTIME_RESET},
                  {CUPTI_CB_DOMAIN_RUNTIME_API, RUNTIME(cudaDeviceReset_v3020)}));
