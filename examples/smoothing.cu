// An ordinary CUDA program, which knows nothing of Joules:
//
//   nvcc -O2 -g smoothing.cu -o smoothing && joules profile --gpu-kernels -- ./smoothing
//
// Each batch is smoothed and sharpened a different number of times, so that the kernels' mix changes.
#include <chrono>
#include <iostream>
#include <random>
#include <stdexcept>

constexpr int count = 1 << 25;
constexpr int block = 256;

__global__ void average_neighbours(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (in[(i + count - 1) % count] + in[i] + in[(i + 1) % count]) / 3;
}

__global__ void iterate_map(float* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[i] + 1e-4F * threadIdx.x;
  for (int turn = 0; turn < 300; ++turn) value = value * value - 1.7F;
  values[i] = value / 2;
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void smooth(float* values, float* scratch, int times) {
  for (int turn = 0; turn < times; ++turn) {
    average_neighbours<<<count / block, block>>>(values, scratch);
    average_neighbours<<<count / block, block>>>(scratch, values);
  }
}

void sharpen(float* values, int times) {
  for (int turn = 0; turn < times; ++turn) iterate_map<<<count / block, block>>>(values);
}

int main() try {
  float* values = nullptr;
  check(cudaMalloc(&values, 2 * sizeof(float) * count));
  check(cudaMemset(values, 0, 2 * sizeof(float) * count));
  std::minstd_rand random(1);
  std::uniform_int_distribution<int> times(0, 600);
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (std::chrono::steady_clock::now() < end) {
    smooth(values, values + count, times(random));
    sharpen(values, times(random));
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  }
  check(cudaFree(values));
} catch (const std::exception& error) {
  std::cerr << "smoothing: " << error.what() << '\n';
  return 1;
}
