// A CUDA program for the stand-in driver, on a card that rests at 60 W:
//
//   sim-cuda mix SEED SECONDS MIX_SECONDS STREAMS IDLE_SHARE SHORTEST LONGEST WATTS WATTS WATTS
//   sim-cuda tour                    copies, a graph, two callers of a kernel, a fork and a second GPU
//   sim-cuda layers                  four callers in turn, whose stacks look alike
//   sim-cuda steady SECONDS END      one kernel, queued far ahead, and then: sync, return, _exit or abort
//   sim-cuda flood COUNT DEPTH BITS  prints the nanoseconds of a launch from 2^BITS stacks, and its memory
#include <cuda.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>

#include "sim/gpu_scene.hpp"
#include "sim/workload.hpp"

// These have names outside an anonymous namespace, so that the tests can spell them.
namespace app {

// Keeps a call from becoming a jump, and two such functions from being merged.
#define KEEP_FRAME(number) asm volatile("" : : "r"(number))

constexpr double rest_watts = 60;
constexpr std::array<const char*, 3> symbols = {"_Z5lightPf", "_Z6mediumIdEvPT_", "heavy"};
std::array<CUfunction, 3> kernels;

void check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  std::fprintf(stderr, "sim-cuda: error %d\n", status);
  std::exit(1);
}

void use_device(int device) {
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
}

void load(const std::vector<double>& watts) {
  check(cuInit(0));
  use_device(0);
  std::string text;
  for (std::size_t i = 0; i < symbols.size(); ++i)
    text += symbols.at(i) + (" " + std::to_string(watts.at(i) - rest_watts) + " " + std::to_string(i) + "\n");
  CUmodule module = nullptr;
  check(cuModuleLoadData(&module, text.c_str()));
  for (std::size_t i = 0; i < symbols.size(); ++i)
    check(cuModuleGetFunction(&kernels.at(i), module, symbols.at(i)));
}

[[gnu::noinline]] void launch(std::size_t kernel, double seconds, CUstream stream = nullptr) {
  std::int64_t length_ns = std::llround(seconds * 1e9);
  void* parameter = &length_ns;
  check(cuLaunchKernel(kernels.at(kernel), 1, 1, 1, 1, 1, 1, 0, stream, &parameter, nullptr));
}

// Their frames are alike, so only their return addresses tell the stacks apart.
template <int number>
[[gnu::noinline]] void step(std::size_t kernel, double seconds, CUstream stream = nullptr) {
  launch(kernel, seconds, stream);
  KEEP_FRAME(number);
}

void sleep_until_ns(std::int64_t time_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(time_ns - sim::now_ns()));
}

void mix(const sim::KernelMix& planned) {
  load(planned.watts);
  std::vector<CUstream> streams(planned.streams);
  for (CUstream& stream : streams) check(cuStreamCreate(&stream, 0));
  const std::vector<sim::PlannedKernel> plan = sim::plan_kernels(planned);
  const std::int64_t start_ns = sim::now_ns();
  for (const sim::PlannedKernel& each : plan) {
    sleep_until_ns(start_ns + std::llround((each.start_seconds - 0.001) * 1e9));
    std::array{step<0>, step<1>, step<2>}.at(each.kernel)(each.kernel, each.seconds, streams[each.stream]);
  }
  check(cuCtxSynchronize());
}

[[gnu::noinline]] void upload() {
  check(cuMemcpyHtoDAsync(0, nullptr, 500'000'000, nullptr));
  check(cuMemsetD8Async(0, 0, 200'000'000, nullptr));
}

[[gnu::noinline]] void replay(CUgraphExec graph) {
  for (int turn = 0; turn < 5; ++turn) check(cuGraphLaunch(graph, nullptr));
}

// As nvcc makes them: a host function with the kernel's name, which calls a stub, which calls the runtime.
[[gnu::noinline]] void stub_of_heavy() asm("__device_stub_heavy");
void stub_of_heavy() {
  launch(2, 0.1);
  KEEP_FRAME(0);
}

extern "C" [[gnu::noinline]] void heavy() {
  stub_of_heavy();
  KEEP_FRAME(0);
}

[[gnu::noinline]] void elsewhere() {
  use_device(1);
  for (int turn = 0; turn < 8; ++turn) heavy();
  check(cuCtxSynchronize());
}

// Its frame is realigned, so callers whose frames differ a little all end at the same depth.
[[gnu::noinline]] void aligned(std::size_t kernel) {
  alignas(128) std::array<char, 8> scratch{};
  asm volatile("" : : "r"(scratch.data()) : "memory");
  launch(kernel, 1e-4);
  KEEP_FRAME(0);
}

template <std::size_t words>
[[gnu::noinline]] void layer() {
  std::array<long, words> scratch;
  asm volatile("" : : "r"(scratch.data()) : "memory");
  aligned(0);
  KEEP_FRAME(0);
}

void layers() {
  load({120, 200, 380});
  const std::array all = {layer<8>, layer<6>, layer<4>, layer<2>};
  for (std::size_t turn = 0; turn < 2000; ++turn) all.at(turn % all.size())();
  check(cuCtxSynchronize());
}

void tour() {
  load({120, 200, 380});
  std::thread other_gpu(elsewhere);
  upload();
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec ready = nullptr;
  check(cuStreamCreate(&stream, 0));
  check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int node = 0; node < 40; ++node) launch(1, 0.002, stream);
  check(cuStreamEndCapture(stream, &graph));
  check(cuGraphInstantiate(&ready, graph, 0));
  replay(ready);
  const pid_t child = ::fork();
  if (child == 0) std::exit(0);
  ::waitpid(child, nullptr, 0);
  for (int turn = 0; turn < 100; ++turn) {
    step<0>(0, 0.001);
    step<1>(0, 0.003);
  }
  check(cuCtxSynchronize());
  other_gpu.join();
  std::puts("toured");
}

void steady(double seconds, const std::string& end) {
  load({120, 200, 380});
  const std::int64_t end_ns = sim::now_ns() + std::llround(seconds * 1e9);
  for (int turn = 0; turn < (seconds + (end == "sync" ? 0 : 0.5)) / 0.004; ++turn) launch(2, 0.004);
  sleep_until_ns(end_ns);
  if (end == "sync") check(cuCtxSynchronize());
  if (end == "_exit") ::_exit(3);
  const rlimit no_core{};
  if (end == "abort" && ::setrlimit(RLIMIT_CORE, &no_core) == 0) std::abort();
}

// Each of the lowest bits of `path` chooses one of two calls.
[[gnu::noinline]] void descend(int depth, std::uint64_t path) {  // NOLINT(misc-no-recursion)
  if (depth == 0) {
    launch(0, 1e-7);
    KEEP_FRAME(0);
  } else if (path % 2 == 0) {
    descend(depth - 1, path / 2);
    KEEP_FRAME(1);
  } else {
    descend(depth - 1, path / 2);
    asm volatile("nop");
  }
}

long resident_kib() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void flood(long count, int depth, int bits) {
  load({rest_watts, rest_watts, rest_watts});
  std::mt19937_64 random(1);
  long early_kib = 0;
  const std::int64_t start_ns = sim::now_ns();
  for (long turn = 0; turn < count; ++turn) {
    descend(depth, random() % (std::uint64_t{1} << bits));
    if (turn == count / 5) early_kib = resident_kib();
  }
  std::printf("%.0f %ld %ld\n", static_cast<double>(sim::now_ns() - start_ns) / static_cast<double>(count),
              early_kib, resident_kib());
  check(cuCtxSynchronize());
}

}  // namespace app

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const auto number = [&](int index) { return std::atof(argv[index]); };
  if (mode == "mix" && argc == 12) {
    app::mix({.watts = {number(9), number(10), number(11)},
              .seconds = number(3),
              .shortest_seconds = number(7),
              .longest_seconds = number(8),
              .mix_seconds = number(4),
              .streams = std::atoi(argv[5]),
              .idle_share = number(6),
              .seed = static_cast<unsigned>(number(2))});
  } else if (mode == "layers") {
    app::layers();
  } else if (mode == "tour") {
    app::tour();
  } else if (mode == "steady" && argc == 4) {
    app::steady(number(2), argv[3]);
  } else if (mode == "flood" && argc == 5) {
    app::flood(std::atol(argv[2]), std::atoi(argv[3]), std::atoi(argv[4]));
  } else {
    std::fputs("usage: see the top of tests/sim/cuda/program.cpp\n", stderr);
    return 2;
  }
}
