#pragma once

#include <functional>
#include <list>
#include <map>

#include "os/file.hpp"
#include "sample/cuda_decoder.hpp"

namespace joules::sample {

inline constexpr const char* cuda_injection_variable = "CUDA_INJECTION64_PATH";

/// The profiler's end of the CUDA tracers' connections.
class CudaChannel {
 public:
  /// Sets the variables that make a program of that user load the tracer. Throws Error.
  CudaChannel(std::map<std::string, std::string>& environment, std::uint32_t user_id);

  /// Connections are numbered, since a pid may be used again. A new one comes first without any event.
  using Visitor = std::function<void(std::uint64_t connection, std::span<CudaEvent> events)>;
  /// Waits up to that long. False if nothing came.
  bool receive(int wait_ms, const Visitor& visit);

 private:
  struct Connection {
    os::File socket;
    std::uint64_t number;
    CudaDecoder decoder;
  };

  void accept(const Visitor& visit);
  bool read(Connection& connection, const Visitor& visit);

  os::File listener_;
  std::uint32_t user_id_;
  std::list<Connection> connections_;
  std::uint64_t accepted_count_ = 0;
  std::string bytes_ = std::string(1 << 18, '\0');
  std::vector<CudaEvent> events_;
};

}  // namespace joules::sample
