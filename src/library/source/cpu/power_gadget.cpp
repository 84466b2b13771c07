// Intel Power Gadget's EnergyLib, which Intel has withdrawn but older Windows machines still have.
#include <array>
#include <cmath>
#include <mutex>
#include <string_view>
#include <utility>

#include "source/sources.hpp"

namespace joules::source::power_gadget {
namespace {

struct Api {
  bool (*initialize)();
  bool (*socket_count)(int*);
  bool (*register_count)(int*);
  bool (*register_function)(int, int*);
  bool (*register_name)(int, wchar_t*);
  bool (*read_sample)();
  bool (*power_data)(int socket, int register_index, double* results, int* result_count);
};

// A register of this function gives mean watts, then joules so far, then milliwatt-hours so far.
constexpr int energy_function = 1;
constexpr int joules_result = 1;

enum Failure : int { no_sample = 1, no_energy = 2 };

struct KnownRegister {
  std::wstring_view name;
  domain::Family family;
};
constexpr KnownRegister known_registers[] = {
    {L"Processor", domain::package}, {L"DRAM", domain::dram}, {L"IA", domain::core}, {L"GT", domain::uncore}};

// The library has one latest sample for the whole process. Never destroyed: the poller may outlive statics.
std::mutex& library_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

std::string explain_failure(int error) {
  return error == no_sample ? "Power Gadget's driver gives no sample" : "Power Gadget gives no energy for it";
}

class Sampler {
 public:
  explicit Sampler(const Api& api) : api_(api) {}

  Reading read(int socket, int register_index, std::int64_t now_ns) {
    const std::lock_guard lock(library_mutex());
    // A sample can fail as a counter wraps.
    if (std::exchange(sampled_ns_, now_ns) != now_ns) has_sample_ = api_.read_sample() || api_.read_sample();
    if (!has_sample_) return {.error = no_sample};
    std::array<double, 16> results{};
    int count = 0;
    if (!api_.power_data(socket, register_index, results.data(), &count) || count <= joules_result)
      return {.error = no_energy};
    const double joules = results[joules_result];
    if (!std::isfinite(joules) || joules < 0) return {.error = no_energy};
    return {.count = static_cast<std::uint64_t>(std::llround(joules * 1e6))};
  }

 private:
  Api api_;
  std::int64_t sampled_ns_ = -1;
  bool has_sample_ = false;
};

const KnownRegister* identify(const Api& api, int register_index) {
  const std::lock_guard lock(library_mutex());
  int function = 0;
  std::array<wchar_t, 1024> name{};
  if (!api.register_function(register_index, &function) || function != energy_function ||
      !api.register_name(register_index, name.data()))
    return nullptr;
  for (const KnownRegister& known : known_registers) {
    if (known.name == name.data()) return &known;
  }
  return nullptr;
}

bool start(const Api& api, int& sockets, int& registers) {
  const std::lock_guard lock(library_mutex());
  if (!api.initialize() || !api.socket_count(&sockets) || !api.register_count(&registers)) return false;
  api.read_sample();  // energy takes two samples
  return true;
}

}  // namespace

Finding find_in(const os::DynamicLibrary& library) {
  Api api{};
  library.find("IntelEnergyLibInitialize", api.initialize);
  library.find("GetNumNodes", api.socket_count);
  library.find("GetNumMsrs", api.register_count);
  library.find("GetMsrFunc", api.register_function);
  library.find("GetMsrName", api.register_name);
  library.find("ReadSample", api.read_sample);
  library.find("GetPowerData", api.power_data);
  if (!api.initialize || !api.socket_count || !api.register_count || !api.register_function ||
      !api.register_name || !api.read_sample || !api.power_data)
    return {.reason = "its library lacks a function of Power Gadget 3"};
  int sockets = 0;
  int registers = 0;
  if (!start(api, sockets, registers))
    return {.reason = "its library does not start: it needs an Intel processor, and its driver running"};

  Finding finding;
  const auto sampler = std::make_shared<Sampler>(api);
  for (int index = 0; index < registers; ++index) {
    const KnownRegister* known = identify(api, index);
    for (int socket = 0; known != nullptr && socket < sockets; ++socket) {
      auto sensor = tried(make_sensor(
          named(known->family, std::to_string(socket)),
          [=](std::int64_t now_ns) { return sampler->read(socket, index, now_ns); }, explain_failure));
      const bool is_readable = sensor->channel.problem.empty();
      if (!is_readable && known->family.kind == Kind::package) finding.reason = sensor->channel.problem;
      // Power Gadget also lists the registers that a processor lacks.
      if (is_readable || known->family.kind == Kind::package) finding.sensors.push_back(std::move(sensor));
    }
  }
  if (finding.sensors.empty()) finding.reason = "it lists no energy register";
  return finding;
}

}  // namespace joules::source::power_gadget
