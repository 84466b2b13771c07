// AMD's GPUs, named and chosen in one way whichever source reads them.
#pragma once

#include <optional>
#include <vector>

#include "source/gpu/gpu_card.hpp"

namespace joules::source {

struct AmdGpu {
  Channel channel;
  std::optional<std::uint64_t> pci_address;
  /// Nothing if only a library knows it.
  std::optional<GpuCard> card;
  /// An MI250's second die, whose energy the first reports.
  bool is_second_die = false;
};

struct AmdGpus {
  std::vector<AmdGpu> gpus;
  domain::Warnings warnings;
};

/// The cards in the order of the PCI bus, then those of a library's addresses that are no card's.
AmdGpus list_amd_gpus(const Settings& settings, const std::vector<std::uint64_t>& library_addresses = {});

/// The power file of a GPU that has a card.
std::unique_ptr<Sensor> open_amd_gauge(const AmdGpu& gpu);

}  // namespace joules::source
