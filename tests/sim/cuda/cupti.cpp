// A stand-in for CUPTI. It takes the least helpful reading of NVIDIA's manual: a record is placed at the
// launch, and its buffer is kept until all kernels in it have run. SIM_CUPTI=taken and SIM_CUPTI=old-clock
// make it worse.
#include <cupti_runtime_cbid.h>

#include <condition_variable>
#include <cstring>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/cuda/hooks.hpp"
#include "sim/workload.hpp"

namespace {

using Kernel = CUpti_ActivityKernel9;
using Copy = CUpti_ActivityMemcpy6;
using Memset = CUpti_ActivityMemset4;
using Device = CUpti_ActivityDevice5;

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size_bytes = 0;
  std::size_t valid_bytes = 0;
  std::int64_t complete_ns = 0;
};

struct State {
  std::mutex mutex;
  /// Held while buffers are handed over, so that a flush returns only after the worker's have been too.
  std::mutex delivery_mutex;
  std::condition_variable filled;
  std::list<Buffer> buffers;
  CUpti_CallbackFunc on_call = nullptr;
  std::array<bool, CUPTI_DRIVER_TRACE_CBID_SIZE> is_watched{};
  bool is_runtime_watched = false;
  std::array<bool, CUPTI_ACTIVITY_KIND_COUNT> is_enabled{};
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  /// From the monotonic clock to that of the records.
  std::int64_t offset_ns =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() - sim::now_ns();
};

State& state = *new State;

bool has_quirk(const char* name) {
  const char* quirk = std::getenv("SIM_CUPTI");
  return quirk != nullptr && std::strcmp(quirk, name) == 0;
}

std::size_t size_of(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return sizeof(Kernel);
  if (kind == CUPTI_ACTIVITY_KIND_MEMCPY) return sizeof(Copy);
  return kind == CUPTI_ACTIVITY_KIND_MEMSET ? sizeof(Memset) : sizeof(Device);
}

template <typename Record>
void place(const Record& record, std::int64_t complete_ns) {
  if (!state.is_enabled.at(record.kind)) return;
  const std::lock_guard lock(state.mutex);
  if (state.buffers.empty() ||
      state.buffers.back().valid_bytes + sizeof record > state.buffers.back().size_bytes) {
    Buffer& next = state.buffers.emplace_back();
    std::size_t most_records = 0;
    state.request(&next.bytes, &next.size_bytes, &most_records);
    state.filled.notify_one();
  }
  Buffer& buffer = state.buffers.back();
  std::memcpy(buffer.bytes + buffer.valid_bytes, &record, sizeof record);
  buffer.valid_bytes += sizeof record;
  buffer.complete_ns = std::max(buffer.complete_ns, complete_ns);
}

template <typename Record>
Record record_of(const sim::CudaWork& work) {
  Record record{};
  record.kind = work.kind;
  record.start = work.start_ns + state.offset_ns;
  record.end = work.end_ns + state.offset_ns;
  record.deviceId = work.device;
  record.correlationId = work.correlation;
  return record;
}

void on_work(const sim::CudaWork& work) {
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) return place(record_of<Memset>(work), work.end_ns);
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    auto copy = record_of<Copy>(work);
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    return place(copy, work.end_ns);
  }
  auto kernel = record_of<Kernel>(work);
  kernel.name = work.name;
  place(kernel, work.end_ns);
}

void on_device(std::uint32_t id, const CUuuid& uuid) {
  Device device{};
  device.kind = CUPTI_ACTIVITY_KIND_DEVICE;
  device.id = id;
  device.uuid = uuid;
  device.isCudaVisible = 1;
  place(device, 0);
}

void on_call(CUpti_driver_api_trace_cbid function, CUpti_ApiCallbackSite site, std::uint32_t correlation) {
  if (!state.is_watched.at(function)) return;
  CUpti_CallbackData data{};
  data.callbackSite = site;
  data.correlationId = correlation;
  // As if each launch had come through the runtime, which is how most do.
  if (function == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel && state.is_runtime_watched)
    state.on_call(nullptr, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                  &data);
  state.on_call(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, function, &data);
}

void forget_unfinished_times(const Buffer& buffer) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer.bytes, buffer.valid_bytes, &record) == CUPTI_SUCCESS) {
    auto* kernel = reinterpret_cast<Kernel*>(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        static_cast<std::int64_t>(kernel->end) - state.offset_ns > sim::now_ns())
      kernel->start = kernel->end = 0;
  }
}

void deliver(bool only_full, bool is_forced) {
  const std::lock_guard delivering(state.delivery_mutex);
  std::unique_lock lock(state.mutex);
  std::list<Buffer> ready;
  for (auto next = state.buffers.begin(); next != state.buffers.end();) {
    const auto buffer = next++;
    if (only_full && next == state.buffers.end()) break;
    if (is_forced || buffer->complete_ns <= sim::now_ns()) ready.splice(ready.end(), state.buffers, buffer);
  }
  lock.unlock();
  for (const Buffer& buffer : ready) {
    if (is_forced) forget_unfinished_times(buffer);
    state.complete(nullptr, 0, buffer.bytes, buffer.size_bytes, buffer.valid_bytes);
  }
}

[[noreturn]] void deliver_full_buffers() {
  for (;;) {
    std::unique_lock lock(state.mutex);
    state.filled.wait_for(lock, std::chrono::milliseconds(20));
    lock.unlock();
    deliver(true, false);
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* /*user*/) {
  static const sim::CudaHooks hooks{on_call, on_work, on_device};
  if (has_quirk("taken") || state.on_call != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  *subscriber = reinterpret_cast<CUpti_SubscriberHandle>(&state);
  state.on_call = callback;
  sim::cuda_hooks = &hooks;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId function) {
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
    state.is_runtime_watched |= function == CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000;
    return CUPTI_SUCCESS;
  }
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || function >= state.is_watched.size())
    return CUPTI_ERROR_INVALID_PARAMETER;
  state.is_watched.at(function) = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc now_ns) {
  if (has_quirk("old-clock")) return CUPTI_ERROR_NOT_SUPPORTED;
  state.offset_ns = static_cast<std::int64_t>(now_ns()) - sim::now_ns();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  std::thread(deliver_full_buffers).detach();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  state.is_enabled.at(kind) = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t valid_bytes,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + size_of((*record)->kind);
  if (next >= buffer + valid_bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
  deliver(false, (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0);
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
