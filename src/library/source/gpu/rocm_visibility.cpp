#include "source/gpu/rocm_visibility.hpp"

#include <algorithm>
#include <numeric>

#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

std::optional<std::size_t> resolve_rocm_entry(std::string_view entry, const std::vector<std::size_t>& devices,
                                              const std::vector<std::string>& uuids) {
  if (const auto number = text::parse_unsigned(entry))
    return *number < devices.size() ? std::optional(devices[*number]) : std::nullopt;
  const std::string prefix = text::to_lower(entry);
  if (!prefix.starts_with("gpu-")) return std::nullopt;
  std::optional<std::size_t> found;
  for (const std::size_t device : devices) {
    if (!text::to_lower(uuids[device]).starts_with(prefix)) continue;
    // One GPU's partitions share its UUID.
    if (found && uuids[*found] != uuids[device]) return std::nullopt;
    found = device;
  }
  return found;
}

}  // namespace

std::optional<std::vector<std::size_t>> find_visible_rocm_devices(const Settings& settings,
                                                                  const std::vector<std::string>& uuids,
                                                                  domain::Warnings& warnings) {
  if (!settings.rocr_visible_devices && !settings.hip_visible_devices && !settings.cuda_visible_devices)
    return std::nullopt;
  std::vector<std::size_t> devices(uuids.size());
  std::iota(devices.begin(), devices.end(), std::size_t{0});

  // Each list numbers what the one before it left, and ends at the first entry that names nothing.
  const auto narrow = [&](const std::string& variable, const std::optional<std::string>& list) {
    if (!list) return;
    std::vector<std::size_t> kept;
    for (const std::string_view piece : text::split(*list, ',')) {
      const std::string_view entry = text::trim(piece);
      const auto device = resolve_rocm_entry(entry, devices, uuids);
      if (!device && !entry.empty() && entry != "-1") {
        warnings.push_back(
            {"unknown_gpu:" + variable, variable + " names no AMD GPU with " + text::quoted(entry) +
                                            ", so that entry and those after it are not counted"});
      }
      if (!device || std::count(kept.begin(), kept.end(), *device) > 0) break;
      kept.push_back(*device);
    }
    devices = std::move(kept);
  };
  narrow("ROCR_VISIBLE_DEVICES", settings.rocr_visible_devices);
  if (settings.hip_visible_devices) {
    narrow("HIP_VISIBLE_DEVICES", settings.hip_visible_devices);
  } else {
    narrow("CUDA_VISIBLE_DEVICES", settings.cuda_visible_devices);
  }
  return devices;
}

}  // namespace joules::source
