#include "source/gpu/cuda_visibility.hpp"

#include <algorithm>

#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

std::optional<std::size_t> find_by_uuid_prefix(const std::vector<CudaDevice>& devices,
                                               std::string_view prefix) {
  const auto matches = [&](const CudaDevice& device) { return device.uuid.starts_with(prefix); };
  if (!prefix.starts_with("GPU-") || std::count_if(devices.begin(), devices.end(), matches) != 1)
    return std::nullopt;
  return std::find_if(devices.begin(), devices.end(), matches) - devices.begin();
}

bool are_all_alike(const std::vector<CudaDevice>& devices) {
  return std::all_of(devices.begin(), devices.end(),
                     [&](const CudaDevice& device) { return device.model == devices.front().model; });
}

}  // namespace

CudaVisibility find_visible_devices(const Settings& settings, const std::vector<CudaDevice>& devices,
                                    const std::function<std::string(const std::string&)>& mig_parent_uuid) {
  CudaVisibility result{.visible = std::vector<bool>(devices.size(), !settings.cuda_visible_devices)};
  if (!settings.cuda_visible_devices) return result;

  bool has_number = false;
  for (const std::string_view piece : text::split(*settings.cuda_visible_devices, ',')) {
    const std::string entry(text::trim(piece));
    std::optional<std::size_t> index = text::parse_unsigned(entry);
    has_number |= index.has_value();
    if (entry.starts_with("MIG-")) {
      // Either MIG-GPU-<uuid>/<instance>/<slice>, or the slice's own UUID.
      const bool names_parent = entry.starts_with("MIG-GPU-");
      index = find_by_uuid_prefix(
          devices, names_parent ? entry.substr(4, entry.find('/') - 4) : mig_parent_uuid(entry));
      if (index)
        result.warnings.push_back(
            {"gpu_slice", text::quoted(entry) + " has no counter of its own: its whole GPU is counted"});
    } else if (!index) {
      index = find_by_uuid_prefix(devices, entry);
    }
    // CUDA drops an entry that it cannot resolve, and all that follow it.
    if (!index || *index >= devices.size()) {
      if (!entry.empty() && entry != "-1") {
        result.warnings.push_back({"unknown_gpu:CUDA_VISIBLE_DEVICES",
                                   "CUDA_VISIBLE_DEVICES names no GPU with " + text::quoted(entry) +
                                       ", so that entry and those after it are not counted"});
      }
      break;
    }
    result.visible[*index] = true;
  }

  const bool hides_some =
      std::find(result.visible.begin(), result.visible.end(), false) != result.visible.end();
  if (has_number && hides_some && !settings.cuda_orders_by_pci_bus && !are_all_alike(devices)) {
    result.warnings.push_back(
        {"gpu_order",
         "CUDA numbers GPUs of different models by speed, so the total may include the wrong GPU; set "
         "CUDA_DEVICE_ORDER=PCI_BUS_ID, or put UUIDs in CUDA_VISIBLE_DEVICES"});
  }
  return result;
}

}  // namespace joules::source
