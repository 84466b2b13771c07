// AMD GPUs through AMD SMI.
#include "os/dynamic_library.hpp"
#include "source/gpu/amd_library.hpp"
#include "source/gpu/amd_smi_api.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

constexpr int known_abi_versions[] = {26, 25, 24};
constexpr int unknown_abi_version = 0;

int read_amd_smi_watts(const amd_smi::Api& api, int abi_version, void* gpu, double* watts) {
  if (abi_version == unknown_abi_version) return amd_not_supported;
  amd_smi::PowerInfo info{};
  if (const int status = call_amd(api.power, gpu, &info)) return status;
  const std::size_t first = amd_smi::first_power_word(abi_version);
  for (const std::uint32_t value : {info.words[first], info.words[first + 1]}) {
    if (value == 0 || value >= 0xFFFF) continue;
    *watts = value;
    return 0;
  }
  return amd_not_supported;
}

// Asks for the number of handles, then for the handles.
template <typename Function, typename... Owner>
std::vector<void*> list_handles(Function* function, Owner... owner) {
  std::uint32_t count = 0;
  if (call_amd(function, owner..., &count, nullptr) != 0) return {};
  std::vector<void*> handles(count);
  if (count == 0 || call_amd(function, owner..., &count, handles.data()) != 0) return {};
  if (count < handles.size()) handles.resize(count);
  return handles;
}

Finding open_amd_smi(const os::DynamicLibrary& file, int abi_version, const Settings& settings) {
  amd_smi::Api api{};
  file.find("amdsmi_init", api.init);
  file.find("amdsmi_status_code_to_string", api.status_text);
  file.find("amdsmi_get_socket_handles", api.sockets);
  file.find("amdsmi_get_processor_handles", api.processors);
  file.find("amdsmi_get_gpu_bdf_id", api.pci_address);
  file.find("amdsmi_get_energy_count", api.energy);
  file.find("amdsmi_get_power_info", api.power);

  AmdLibrary library{.explain = explain_amd_status("AMD SMI", api.status_text)};
  if (const int status = call_amd(api.init, amd_smi::init_gpus))
    return {.reason = library.explain(status),
            .fix = status == amd_smi::no_permission ? amd_permission_fix : ""};
  for (void* const socket : list_handles(api.sockets)) {
    for (void* const gpu : list_handles(api.processors, socket)) {
      AmdDevice& device = library.devices.emplace_back();
      if (std::uint64_t address = 0; call_amd(api.pci_address, gpu, &address) == 0)
        device.pci_address = address;
      device.energy = [=](auto*... results) { return call_amd(api.energy, gpu, results...); };
      device.power = [=](double* watts) { return read_amd_smi_watts(api, abi_version, gpu, watts); };
    }
  }
  return find_amd_gpus_in(library, settings);
}

}  // namespace

Finding find_amd_smi(const Settings& settings) {
  if (!may_have_amd_driver(settings)) return {.reason = "no amdgpu driver"};
  for (const int abi_version : known_abi_versions) {
    const std::string name = "libamd_smi.so." + std::to_string(abi_version);
    const os::DynamicLibrary file({name.c_str(), ("/opt/rocm/lib/" + name).c_str()});
    if (file) return open_amd_smi(file, abi_version, settings);
  }
  const os::DynamicLibrary file({"libamd_smi.so", "/opt/rocm/lib/libamd_smi.so"});
  if (!file) return {.reason = "libamd_smi.so was not found"};
  return open_amd_smi(file, unknown_abi_version, settings);
}

}  // namespace joules::source
