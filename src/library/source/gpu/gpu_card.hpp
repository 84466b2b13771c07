// A GPU as Linux shows it: a hwmon chip, and the PCI device behind that.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source {

/// A PCI domain in the upper half, and bus, device and function in the lowest 16 bits. Drops what tells one
/// GPU's partitions apart: the function, and the bits above the bus.
constexpr std::uint64_t whole_gpu_address(std::uint64_t address) { return address & 0xFFFF'FFFF'0000'FFF8; }

struct GpuCard {
  std::string hwmon_folder;
  /// Such as 0000:03:00.0. Empty, with no address, if the folder is a copy without its device.
  std::string pci_name;
  std::optional<std::uint64_t> pci_address;

  bool has(const std::string& file) const;
  std::string attribute(const std::string& file) const;
  /// The driver has switched it off, and a read would fail or wake it.
  bool is_asleep() const;
};

/// The cards come in the order of the PCI bus.
std::vector<GpuCard> list_gpu_cards(const Settings& settings,
                                    std::initializer_list<std::string_view> drivers);

/// The channel has no name yet. It is not the job's if a container, a control group or a file mode denies it.
Channel describe_gpu_card(const Settings& settings, const GpuCard& card);

/// A sensor that takes the card to use nothing while it sleeps, and does not read it then.
std::unique_ptr<Sensor> letting_it_sleep(const GpuCard& card, std::unique_ptr<Sensor> sensor);

}  // namespace joules::source
