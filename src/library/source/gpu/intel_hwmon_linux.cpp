// Intel GPUs through the energy counters of the i915 and xe drivers.
#include "os/system.hpp"
#include "source/counter_file.hpp"
#include "source/gpu/gpu_card.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

constexpr std::string_view integrated_gpu_slot = "0000:00:02.0";

// The first counter is the card's. The second is the chip's alone, for where the first is absent or stays 0.
std::unique_ptr<Sensor> open_widest_counter(const GpuCard& card, const Channel& channel) {
  auto [whole_card, error] = open_counter_file(channel, card.hwmon_folder + "/energy1_input");
  if (!card.has("energy2_input") || (error == 0 && whole_card->read(os::monotonic_ns()).count > 0))
    return std::move(whole_card);
  return open_counter_file(channel, card.hwmon_folder + "/energy2_input").sensor;
}

}  // namespace

Finding find_intel_hwmon(const Settings& settings) {
  Finding finding;
  // The chips named i915_gtN are parts of the one named i915.
  for (const GpuCard& card : list_gpu_cards(settings, {"i915", "xe"})) {
    const bool is_integrated = card.pci_name == integrated_gpu_slot;
    Channel channel = named(is_integrated ? domain::intel_igpu : domain::intel_gpu,
                            std::to_string(finding.sensors.size()), describe_gpu_card(settings, card));
    channel.resolution_seconds = 0.01;
    finding.sensors.push_back(letting_it_sleep(card, open_widest_counter(card, channel)));
    if (finding.reason.empty()) finding.reason = finding.sensors.back()->channel.problem;
  }
  if (finding.sensors.empty())
    finding.reason = "no discrete Intel GPU with the i915 or xe driver of Linux 6.2 or later";
  return finding;
}

}  // namespace joules::source
