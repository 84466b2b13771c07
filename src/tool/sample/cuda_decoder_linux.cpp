#include "os/system.hpp"
#include "sample/cuda_decoder.hpp"
#include "sample/mappings.hpp"

namespace joules::sample {
namespace {

// No sum or difference of such times overflows.
constexpr std::int64_t latest_cuda_ns = std::int64_t{1} << 60;

template <typename Value>
bool take_value(std::string_view& bytes, Value& value) {
  if (bytes.size() < sizeof value) return false;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

CudaStack read_cuda_stack(std::uint64_t key, std::string_view body) {
  CudaStack stack{key};
  for (std::uint64_t address = 0; stack.is_complete && take_value(body, address);) {
    stack.is_complete = address != 0 && stack.return_addresses.size() < TRACER_MAX_FRAMES;
    if (stack.is_complete) stack.return_addresses.push_back(address);
  }
  return stack;
}

}  // namespace

std::string nvml_uuid(std::span<const std::uint8_t> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string uuid = "GPU";
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at == 0 || (at >= 4 && at <= 10 && at % 2 == 0)) uuid += '-';
    uuid.append({digits[bytes[at] / 16], digits[bytes[at] % 16]});
  }
  return uuid;
}

bool CudaDecoder::decode_message(std::uint32_t message, std::string_view body,
                                 std::vector<CudaEvent>& events) const {
  const auto is_time = [](std::int64_t ns) { return 0 <= ns && ns <= latest_cuda_ns; };
  if (CudaWork work{}; message == TRACER_WORK && take_value(body, work)) {
    if (!is_time(work.start_ns) || !is_time(work.end_ns) || work.end_ns < work.start_ns) return false;
    events.emplace_back(work);
  } else if (CudaProgress progress{}; message == TRACER_PROGRESS && take_value(body, progress)) {
    if (!is_time(progress.complete_until_ns)) return false;
    events.emplace_back(progress);
  } else if (tracer_device device{}; message == TRACER_DEVICE && take_value(body, device)) {
    events.emplace_back(CudaDevice{device.id, device.is_visible != 0, nvml_uuid(device.uuid)});
  } else if (std::uint64_t key = 0; message == TRACER_NAME && take_value(body, key)) {
    events.emplace_back(CudaName{key, std::string(body)});
  } else if (message == TRACER_STACK && take_value(body, key)) {
    events.emplace_back(read_cuda_stack(key, body));
  } else if (message == TRACER_MAPPINGS) {
    events.emplace_back(parse_mappings(pid_, body, os::unix_ns()));
  } else if (message == TRACER_FAILURE) {
    events.emplace_back(CudaFailure{std::string(body)});
  } else {
    return false;
  }
  return true;
}

bool CudaDecoder::decode(std::string_view bytes, std::vector<CudaEvent>& events) {
  std::string_view rest = unfinished_ += bytes;
  tracer_header header{};
  for (std::string_view body = rest; take_value(body, header); body = rest = body.substr(header.size_bytes)) {
    const bool is_possible = header.size_bytes <= TRACER_MAX_MESSAGE_BYTES;
    if (is_possible && body.size() < header.size_bytes) break;
    if (is_possible && decode_message(header.message, body.substr(0, header.size_bytes), events)) continue;
    events.emplace_back(
        CudaFailure{"its tracer sent corrupt data; check the program for stray writes to memory"});
    return false;
  }
  unfinished_.erase(0, unfinished_.size() - rest.size());
  return true;
}

}  // namespace joules::sample
