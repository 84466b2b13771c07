#include "record/gpu/selftest_kernels.hpp"

#include "os/dynamic_library.hpp"
#include "os/system.hpp"
#include "sample/cuda_decoder.hpp"
#include "selftest/result.hpp"

namespace joules::record {
namespace {

// It is larger than any GPU's cache, and the memory kernel wraps at it.
constexpr std::size_t gpu_buffer_bytes = std::size_t{1} << 28;
constexpr std::size_t waiting_kernel = 2;
// So many threads are resident at once on every GPU, so all blocks start and end together.
constexpr unsigned blocks_for_a_multiprocessor = 4;
constexpr unsigned threads_in_a_block = 256;

// The driver compiles this for any GPU from Maxwell on. Each kernel works until the GPU's clock has gone on
// by its first parameter, in nanoseconds. The stores keep the work from being optimised away.
constexpr const char* kernels_ptx = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry arithmetic(.param .u64 length, .param .u64 buffer) {
  .reg .pred go_on;
  .reg .u32 turn;
  .reg .u64 now, deadline, address;
  .reg .f32 a, b, c, d;
  ld.param.u64 deadline, [length];
  mov.u64 now, %globaltimer;
  add.u64 deadline, deadline, now;
  mov.u32 turn, %tid.x;
  cvt.rn.f32.u32 a, turn;
  mul.f32 a, a, 0.003;
  add.f32 b, a, 0.1;
  add.f32 c, a, 0.2;
  add.f32 d, a, 0.3;
AGAIN:
  mov.u32 turn, 0;
TURN:
  fma.rn.f32 a, a, a, -1.9;
  fma.rn.f32 b, b, b, -1.9;
  fma.rn.f32 c, c, c, -1.9;
  fma.rn.f32 d, d, d, -1.9;
  add.u32 turn, turn, 1;
  setp.lt.u32 go_on, turn, 256;
  @go_on bra TURN;
  mov.u64 now, %globaltimer;
  setp.lt.u64 go_on, now, deadline;
  @go_on bra AGAIN;
  fma.rn.f32 a, a, b, c;
  add.f32 a, a, d;
  ld.param.u64 address, [buffer];
  st.global.f32 [address], a;
  ret;
}

.visible .entry memory(.param .u64 length, .param .u64 buffer) {
  .reg .pred go_on;
  .reg .u32 turn, thread, count, sum, a, b, c, d;
  .reg .u64 now, deadline, start, address, offset, stride;
  ld.param.u64 deadline, [length];
  ld.param.u64 start, [buffer];
  mov.u64 now, %globaltimer;
  add.u64 deadline, deadline, now;
  mov.u32 a, %ctaid.x;
  mov.u32 b, %ntid.x;
  mov.u32 c, %tid.x;
  mov.u32 d, %nctaid.x;
  mad.lo.u32 thread, a, b, c;
  mul.lo.u32 count, d, b;
  mul.wide.u32 offset, thread, 16;
  mul.wide.u32 stride, count, 16;
  mov.u32 sum, 0;
AGAIN:
  mov.u32 turn, 0;
TURN:
  and.b64 offset, offset, 0xFFFFFFF;
  add.u64 address, start, offset;
  ld.global.v4.u32 {a, b, c, d}, [address];
  mad.lo.u32 sum, a, b, sum;
  mad.lo.u32 sum, c, d, sum;
  add.u64 offset, offset, stride;
  add.u32 turn, turn, 1;
  setp.lt.u32 go_on, turn, 8;
  @go_on bra TURN;
  mov.u64 now, %globaltimer;
  setp.lt.u64 go_on, now, deadline;
  @go_on bra AGAIN;
  st.global.u32 [start], sum;
  ret;
}

.visible .entry waiting(.param .u64 length, .param .u64 buffer) {
  .reg .pred go_on;
  .reg .u64 now, deadline;
  ld.param.u64 deadline, [length];
  mov.u64 now, %globaltimer;
  add.u64 deadline, deadline, now;
AGAIN:
  mov.u64 now, %globaltimer;
  setp.lt.u64 go_on, now, deadline;
  @go_on bra AGAIN;
  ret;
}
)";

}  // namespace

GpuKernels::GpuKernels(const std::string& uuid) {
  const os::DynamicLibrary driver({"libcuda.so.1"});
  if (!driver) throw Error("libcuda.so.1 was not found; install the compute part of NVIDIA's driver");
  const auto find = [&](const char* name, auto*& function) {
    driver.find(name, function);
    if (function == nullptr) throw Error(std::string("the driver has no ") + name + "; upgrade it");
  };
  find("cuInit", api_.init);
  find("cuGetErrorString", api_.error_string);
  find("cuDeviceGetCount", api_.device_count);
  find("cuDeviceGet", api_.device);
  find("cuDeviceGetUuid", api_.uuid);
  find("cuDeviceGetName", api_.name);
  find("cuDeviceGetAttribute", api_.attribute);
  find("cuDevicePrimaryCtxRetain", api_.retain_context);
  find("cuCtxSetCurrent", api_.set_context);
  find("cuModuleLoadData", api_.load_module);
  find("cuModuleGetFunction", api_.function);
  find("cuMemAlloc_v2", api_.allocate);
  find("cuLaunchKernel", api_.launch);
  find("cuCtxSynchronize", api_.synchronize);

  check(api_.init(0), "start");
  const int device = find_device(uuid);
  std::array<char, 256> name{};
  check(api_.name(name.data(), name.size() - 1, device), "name the GPU");
  model_ = name.data();
  check(api_.attribute(&multiprocessor_count_, cuda::multiprocessor_count_attribute, device),
        "describe the GPU");
  cuda::Context context = nullptr;
  check(api_.retain_context(&context, device), "open the GPU");
  check(api_.set_context(context), "open the GPU");
  check(api_.allocate(&buffer_, gpu_buffer_bytes), "allocate 256 MiB");
  cuda::Module module = nullptr;
  check(api_.load_module(&module, kernels_ptx), "compile the kernels");
  for (std::size_t kernel = 0; kernel < functions_.size(); ++kernel)
    check(api_.function(&functions_.at(kernel), module, selftest::gpu_kernel_names.at(kernel)),
          "load a kernel");
}

void GpuKernels::check(int status, const char* step) const {
  if (status == 0) return;
  const char* words = nullptr;
  api_.error_string(status, &words);
  throw Error(std::string("CUDA could not ") + step + ": error " + std::to_string(status) +
              (words != nullptr ? std::string(", ") + words : ""));
}

// A GPU that slept when it was found has no UUID of NVIDIA's.
int GpuKernels::find_device(const std::string& uuid) const {
  int count = 0;
  check(api_.device_count(&count), "count the GPUs");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    cuda::Uuid its_uuid{};
    check(api_.device(&device, ordinal), "find a GPU");
    check(api_.uuid(&its_uuid, device), "identify a GPU");
    if (sample::nvml_uuid(its_uuid) == uuid || (count == 1 && !uuid.starts_with("GPU-"))) return device;
  }
  throw Error("CUDA does not show " + uuid + "; set CUDA_VISIBLE_DEVICES to that");
}

void GpuKernels::run(std::size_t kernel, double seconds) {
  auto length_ns = static_cast<std::uint64_t>(os::to_ns(seconds));
  std::array<void*, 2> parameters = {&length_ns, &buffer_};
  const bool fills_the_gpu = kernel != waiting_kernel;
  const unsigned blocks = fills_the_gpu ? blocks_for_a_multiprocessor * multiprocessor_count_ : 1;
  check(api_.launch(functions_.at(kernel), blocks, 1, 1, fills_the_gpu ? threads_in_a_block : 1, 1, 1, 0,
                    nullptr, parameters.data(), nullptr),
        "launch a kernel");
  check(api_.synchronize(), "run a kernel");
}

}  // namespace joules::record
