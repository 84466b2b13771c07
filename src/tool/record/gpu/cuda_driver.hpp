// The part of CUDA's driver that the self-test calls, declared here so that no CUDA toolkit is needed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace joules::record::cuda {

using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Uuid = std::array<std::uint8_t, 16>;

inline constexpr int multiprocessor_count_attribute = 16;

struct Api {
  int (*init)(unsigned flags);
  int (*error_string)(int, const char**);
  int (*device_count)(int*);
  int (*device)(int* device, int ordinal);
  int (*uuid)(Uuid*, int device);
  int (*name)(char*, int size, int device);
  int (*attribute)(int* value, int attribute, int device);
  int (*retain_context)(Context*, int device);
  int (*set_context)(Context);
  int (*load_module)(Module*, const void* image);
  int (*function)(Function*, Module, const char* name);
  int (*allocate)(unsigned long long* address, std::size_t size_bytes);
  int (*launch)(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned shared_bytes,
                Stream, void** parameters, void** extra);
  int (*synchronize)();
};

}  // namespace joules::record::cuda
