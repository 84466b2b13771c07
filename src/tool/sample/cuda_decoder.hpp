// What the CUDA tracer of one process has sent.
#pragma once

#include <string_view>

#include "injected/cuda/messages.h"
#include "sample/event.hpp"

namespace joules::sample {

struct CudaFailure {
  std::string reason;
};

struct CudaDevice {
  std::uint32_t id = 0;
  bool is_visible = false;
  std::string uuid;
};

struct CudaName {
  std::uint64_t key = 0;
  std::string symbol;
};

struct CudaStack {
  std::uint64_t key = 0;
  /// The leaf first.
  std::vector<std::uint64_t> return_addresses;
  bool is_complete = true;
};

using CudaWork = tracer_work;
using CudaProgress = tracer_progress;
/// The process has ended, or is no longer traced.
struct CudaEnd {};

using CudaEvent = std::variant<CudaWork, CudaProgress, CudaName, CudaStack, std::vector<Mapping>, CudaDevice,
                               CudaFailure, CudaEnd>;

/// CUDA's 16 bytes, as NVML spells them.
std::string nvml_uuid(std::span<const std::uint8_t> bytes);

class CudaDecoder {
 public:
  explicit CudaDecoder(int pid) : pid_(pid) {}

  /// Takes the next bytes, and appends the messages that they complete. False, after a CudaFailure, if they
  /// are none that the tracer would send.
  bool decode(std::string_view bytes, std::vector<CudaEvent>& events);

 private:
  bool decode_message(std::uint32_t message, std::string_view body, std::vector<CudaEvent>& events) const;

  int pid_;
  std::string unfinished_;
};

}  // namespace joules::sample
