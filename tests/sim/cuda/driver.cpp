// A stand-in for libcuda. A module is text, with a line of "name added_watts account" for each kernel, and a
// kernel runs for as many nanoseconds as its first parameter says. It numbers the GPUs the other way round
// from NVML.
#include <dlfcn.h>

#include <cstring>
#include <deque>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "sim/cuda/hooks.hpp"
#include "sim/workload.hpp"

std::atomic<const sim::CudaHooks*> sim::cuda_hooks;

struct CUfunc_st {
  std::string name;
  float added_watts = 0;
  std::uint16_t account = 0;
  CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
};
struct CUmod_st {
  std::deque<CUfunc_st> functions;
};
struct CUgraph_st {
  std::vector<std::pair<const CUfunc_st*, std::int64_t>> nodes;
};
struct CUstream_st {
  std::int64_t end_ns = 0;
  CUgraph_st* capture = nullptr;
};
struct CUctx_st {
  int device = 0;
  std::int64_t end_ns = 0;
  CUstream_st default_stream;
};

namespace {

constexpr std::uint16_t copy_account = 20;
constexpr std::int64_t copied_bytes_in_a_ns = 10;
// A real queue is as deep as about a thousand launches.
constexpr std::int64_t longest_queue_ns = 2'000'000'000;
constexpr const char* selftest_kernels = "arithmetic 240 0\nmemory 130 1\nwaiting 20 2\n";

sim::Shared* machine = nullptr;
std::mutex queue_mutex;
std::array<CUctx_st, 8> contexts;
thread_local CUctx_st* current = contexts.data();
std::atomic<std::uint32_t> call_count;

unsigned nvml_index_of(int device) { return machine->gpu_count - 1 - device; }

void sleep_until_ns(std::int64_t time_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(time_ns - sim::now_ns()));
}

// Inlined, so that the callback's stack has the driver's function on it as a real one does.
template <typename Work>
[[gnu::always_inline]] inline CUresult traced(CUpti_driver_api_trace_cbid function, Work work) {
  const std::uint32_t correlation = ++call_count;
  const sim::CudaHooks* hooks = sim::cuda_hooks;
  if (hooks != nullptr) hooks->on_call(function, CUPTI_API_ENTER, correlation);
  work(correlation);
  if (hooks != nullptr) hooks->on_call(function, CUPTI_API_EXIT, correlation);
  return CUDA_SUCCESS;
}

void enqueue(const CUfunc_st& function, std::int64_t length_ns, CUstream named, std::uint32_t correlation) {
  CUstream_st& stream = named != nullptr ? *named : current->default_stream;
  if (stream.capture != nullptr) {
    stream.capture->nodes.emplace_back(&function, length_ns);
    return;
  }
  std::unique_lock lock(queue_mutex);
  const std::int64_t now_ns = sim::now_ns();
  const std::int64_t start_ns = std::max(now_ns, stream.end_ns);
  const std::int64_t end_ns = stream.end_ns = start_ns + length_ns;
  current->end_ns = std::max(current->end_ns, end_ns);
  lock.unlock();
  if (function.added_watts > 0) {
    sim::GpuQueue& queue = machine->gpu_queue;
    const std::uint64_t turn = queue.count++;
    sim::GpuQueue::Slot& slot = queue.slots[turn % queue.slots.size()];
    slot.work = {start_ns, end_ns, function.added_watts, function.account,
                 static_cast<std::uint16_t>(nvml_index_of(current->device))};
    slot.turn = turn + 1;
  }
  if (const sim::CudaHooks* hooks = sim::cuda_hooks)
    hooks->on_work({function.kind, function.name.c_str(), start_ns, end_ns,
                    static_cast<std::uint32_t>(current->device), correlation});
  if (start_ns - now_ns > longest_queue_ns) sleep_until_ns(start_ns - longest_queue_ns);
}

void inject() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  void* library = path != nullptr ? ::dlopen(path, RTLD_NOW) : nullptr;
  auto* initialize =
      library != nullptr ? reinterpret_cast<int (*)()>(::dlsym(library, "InitializeInjection")) : nullptr;
  if (initialize != nullptr && initialize() != 1) std::abort();
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) {
  machine = sim::map_shared();
  if (machine == nullptr || machine->gpu_count == 0) return CUDA_ERROR_NO_DEVICE;
  inject();
  for (unsigned device = 0; device < machine->gpu_count && sim::cuda_hooks != nullptr; ++device) {
    CUuuid uuid{};
    cuDeviceGetUuid(&uuid, static_cast<int>(device));
    sim::cuda_hooks.load()->on_device(device, uuid);
  }
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** words) {
  *words = "simulated failure";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(machine->gpu_count);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  std::string digits = machine->gpus[nvml_index_of(device)].uuid.data() + std::strlen("GPU-");
  std::erase(digits, '-');
  for (std::size_t at = 0; at < sizeof uuid->bytes; ++at)
    uuid->bytes[at] = static_cast<char>(std::stoi(digits.substr(2 * at, 2), nullptr, 16));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", machine->gpus[nvml_index_of(device)].model.data());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  *value = 108;
  return attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = &contexts.at(device);
  (*context)->device = device;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t /*size_bytes*/) {
  *address = 1 << 20;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  static auto& modules = *new std::deque<CUmod_st>;
  const char* text = static_cast<const char*>(image);
  const bool is_ptx = std::strstr(text, ".version") != nullptr;
  *module = &modules.emplace_back();
  std::istringstream lines(is_ptx ? selftest_kernels : text);
  for (CUfunc_st function; lines >> function.name >> function.added_watts >> function.account;) {
    if (!is_ptx || std::strstr(text, (".entry " + function.name + "(").c_str()) != nullptr)
      (*module)->functions.push_back(function);
  }
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* found, CUmodule module, const char* name) {
  for (CUfunc_st& function : module->functions) {
    *found = &function;
    if (function.name == name) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  static auto& streams = *new std::deque<CUstream_st>;
  *stream = &streams.emplace_back();
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned /*grid_x*/, unsigned /*grid_y*/, unsigned /*grid_z*/,
                        unsigned /*block_x*/, unsigned /*block_y*/, unsigned /*block_z*/,
                        unsigned /*shared_bytes*/, CUstream stream, void** parameters, void** /*extra*/) {
  return traced(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, [&](std::uint32_t correlation) {
    enqueue(*function, *static_cast<const std::int64_t*>(parameters[0]), stream, correlation);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr /*to*/, const void* /*from*/, std::size_t size_bytes,
                           CUstream stream) {
  static const auto& copy = *new CUfunc_st{"", 25, copy_account, CUPTI_ACTIVITY_KIND_MEMCPY};
  return traced(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, [&](std::uint32_t correlation) {
    enqueue(copy, static_cast<std::int64_t>(size_bytes) / copied_bytes_in_a_ns, stream, correlation);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr /*to*/, unsigned char /*value*/, std::size_t size_bytes,
                         CUstream stream) {
  static const auto& fill = *new CUfunc_st{"", 90, copy_account + 1, CUPTI_ACTIVITY_KIND_MEMSET};
  return traced(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, [&](std::uint32_t correlation) {
    enqueue(fill, static_cast<std::int64_t>(size_bytes) / copied_bytes_in_a_ns, stream, correlation);
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  static auto& graphs = *new std::deque<CUgraph_st>;
  return traced(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
                [&](std::uint32_t /*correlation*/) { stream->capture = &graphs.emplace_back(); });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return traced(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
                [&](std::uint32_t /*correlation*/) { *graph = std::exchange(stream->capture, nullptr); });
}

CUresult cuGraphInstantiate(CUgraphExec* ready, CUgraph graph, unsigned long long /*flags*/) {
  *ready = reinterpret_cast<CUgraphExec>(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
  return traced(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, [&](std::uint32_t correlation) {
    for (const auto& [function, length_ns] : reinterpret_cast<CUgraph>(ready)->nodes)
      enqueue(*function, length_ns, stream, correlation);
  });
}

// It spins at the end, as a real one does, so that the next launch follows at once.
CUresult cuCtxSynchronize() {
  std::unique_lock lock(queue_mutex);
  const std::int64_t end_ns = current->end_ns;
  lock.unlock();
  sleep_until_ns(end_ns - 200'000);
  while (sim::now_ns() < end_ns) std::this_thread::yield();
  return CUDA_SUCCESS;
}

// The name that programs from before CUDA 13 call.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return cuDeviceGetUuid_v2(uuid, device);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
