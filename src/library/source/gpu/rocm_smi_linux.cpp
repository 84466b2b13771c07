// AMD GPUs through ROCm SMI, which AMD SMI replaces.
#include "os/dynamic_library.hpp"
#include "source/gpu/amd_library.hpp"
#include "source/gpu/amd_smi_api.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

int read_rocm_smi_watts(const rocm_smi::Api& api, std::uint32_t gpu, double* watts) {
  std::uint64_t microwatts = 0;
  int current_or_average = 0;
  int status = call_amd(api.power_uw, gpu, &microwatts, &current_or_average);
  if (status != 0) status = call_amd(api.average_power_uw, gpu, 0U, &microwatts);
  *watts = static_cast<double>(microwatts) * 1e-6;
  return status;
}

}  // namespace

Finding find_rocm_smi(const Settings& settings) {
  if (!may_have_amd_driver(settings)) return {.reason = "no amdgpu driver"};
  // Debian's builds and ROCm 7's have the version 1.
  const os::DynamicLibrary file({"librocm_smi64.so.1", "librocm_smi64.so.7", "librocm_smi64.so.6",
                                 "librocm_smi64.so.5", "librocm_smi64.so", "/opt/rocm/lib/librocm_smi64.so"});
  if (!file) return {.reason = "librocm_smi64.so was not found"};
  rocm_smi::Api api{};
  file.find("rsmi_init", api.init);
  file.find("rsmi_status_string", api.status_text);
  file.find("rsmi_num_monitor_devices", api.device_count);
  file.find("rsmi_dev_pci_id_get", api.pci_address);
  file.find("rsmi_dev_energy_count_get", api.energy);
  file.find("rsmi_dev_power_get", api.power_uw);
  file.find("rsmi_dev_power_ave_get", api.average_power_uw);

  AmdLibrary library{.explain = explain_amd_status("ROCm SMI", api.status_text)};
  std::uint32_t count = 0;
  int status = call_amd(api.init, std::uint64_t{0});
  if (status == 0) status = call_amd(api.device_count, &count);
  if (status != 0)
    return {.reason = library.explain(status),
            .fix = status == rocm_smi::no_permission ? amd_permission_fix : ""};
  for (std::uint32_t gpu = 0; gpu < count; ++gpu) {
    AmdDevice& device = library.devices.emplace_back();
    if (std::uint64_t address = 0; call_amd(api.pci_address, gpu, &address) == 0)
      device.pci_address = address;
    device.energy = [=](auto*... results) { return call_amd(api.energy, gpu, results...); };
    device.power = [=](double* watts) { return read_rocm_smi_watts(api, gpu, watts); };
  }
  return find_amd_gpus_in(library, settings);
}

}  // namespace joules::source
