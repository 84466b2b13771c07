// Linux powercap: the RAPL counters of Intel and AMD processors, as files.
#include <algorithm>
#include <cerrno>
#include <cmath>

#include "os/system.hpp"
#include "source/counter_file.hpp"
#include "source/cpu/powercap.hpp"
#include "source/cpu/rapl_quirks.hpp"
#include "source/sources.hpp"
#include "text/number.hpp"

namespace joules::source {
namespace {

// The rule names the zone's own file because udev's MODE and GROUP apply only to device nodes.
constexpr const char* powercap_permission_fix =
    R"(Only root may read the CPU's energy counters. Let a group read them, also after a reboot, then log in again:
  sudo groupadd -f joules && sudo usermod -aG joules "$USER"
  echo 'ACTION=="add", SUBSYSTEM=="powercap", KERNEL=="intel-rapl*:*", RUN+="/bin/chgrp joules /sys%p/energy_uj", RUN+="/bin/chmod g+r /sys%p/energy_uj"' | sudo tee /etc/udev/rules.d/70-joules.rules
  sudo udevadm control --reload && sudo udevadm trigger --action=add --subsystem-match=powercap
This exposes the processor's power draw to that group, a side channel that can leak other users' keys
(PLATYPUS, CVE-2020-8694). On a shared machine, add only users whom you trust.)";

constexpr const char* container_fix =
    R"(Mount the host's counters under another root when you start the container:
  docker run -v /sys/devices/virtual/powercap:/host/sys/devices/virtual/powercap:ro -e JOULES_ROOT=/host ...
This exposes the whole host's power draw to the container, a side channel that can leak keys
(PLATYPUS, CVE-2020-8694).)";

Channel describe(const PowercapZone& zone, const PowercapZone* parent) {
  Channel channel;
  if (const std::string socket = zone.socket(); !socket.empty()) {
    channel = named(domain::package, socket, {.limit_watts = read_limits(zone).highest_watts});
  } else if (zone.name.starts_with(domain::psys.stem)) {
    channel = named(domain::psys, zone.name.substr(domain::psys.stem.size()));
  } else {
    const std::string parent_socket = parent != nullptr ? parent->socket() : "";
    channel.name = zone.name + "-" + (parent_socket.empty() ? "0" : parent_socket);
    channel.kind = domain::family_of(channel.name).kind;
  }
  // The file gives the largest count shown, 2^32 - 1 ticks: the modulus is one tick more.
  const auto largest = text::parse_unsigned(read_attribute(zone.path + "/max_energy_range_uj")).value_or(0);
  channel.modulus = largest + static_cast<std::uint64_t>(std::llround(static_cast<double>(largest) / 0x1p32));
  return channel;
}

// One rising counter seen through two files: a reading of one lies between two readings of the other.
bool is_same_counter(Sensor& first, Sensor& second) {
  if (!first.channel.problem.empty() || !second.channel.problem.empty()) return false;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const std::uint64_t before = first.read(0).count;
    const std::uint64_t between = second.read(0).count;
    if (before <= between && between <= first.read(0).count) return true;
    os::sleep_ns(1'000'000);
  }
  return false;
}

// Intel has a counter for each die. Some kernels list AMD's one socket counter once for each die.
bool repeats_a_die(const CpuInfo& cpu, const Sensors& known, Sensor& candidate) {
  return std::any_of(known.begin(), known.end(), [&](const auto& sensor) {
    if (sensor->channel.name != candidate.channel.name || cpu.is_intel) return false;
    return !candidate.channel.problem.empty() || is_same_counter(*sensor, candidate);
  });
}

// intel-rapl-mmio shows the same hardware through another bus: it only fills what intel-rapl cannot give.
void fill_from_mmio(Sensors& sensors, Sensors mmio) {
  for (auto& sensor : mmio) {
    const auto same_name = [&](const auto& other) { return other->channel.name == sensor->channel.name; };
    const auto count = std::count_if(sensors.begin(), sensors.end(), same_name);
    const auto twin = std::find_if(sensors.begin(), sensors.end(), same_name);
    if (count == 0) {
      sensors.push_back(std::move(sensor));
    } else if (count == 1 && !(*twin)->channel.problem.empty() && sensor->channel.problem.empty()) {
      *twin = std::move(sensor);
    }
  }
}

void explain_absence(const Settings& settings, const CpuInfo& cpu, bool saw_dangling_link, Finding& finding) {
  if (saw_dangling_link) {
    finding.reason =
        "the CPU's energy counters (powercap zones) are listed, but their folders are masked, as in a "
        "container";
    finding.fix = container_fix;
  } else if (cpu.is_guest) {
    finding.reason =
        "no RAPL hardware: this is a virtual machine, and its host hides the CPU's energy counters";
    finding.fix =
        "Measure on a physical machine, or have the host write its power to a file named in "
        "JOULES_POWER_FILE.";
  } else {
    finding.reason = "no RAPL hardware or driver: " + settings.sys_path("class/powercap") + " lists no zone";
    finding.fix =
        "On an Intel or AMD processor, load the driver now and at each boot; "
        "it exposes nothing to other users:\n"
        "  sudo modprobe intel_rapl_msr && echo intel_rapl_msr | sudo tee /etc/modules-load.d/joules.conf";
  }
}

}  // namespace

Finding find_powercap(const Settings& settings) {
  const auto [zones, saw_dangling_link] = list_powercap_zones(settings);
  const CpuInfo cpu = read_cpu_info(settings);
  Finding finding;
  Sensors mmio;
  for (const auto& [id, zone] : zones) {
    if (zone.name.empty()) {
      finding.warnings.push_back(
          {"unnamed_zone:" + zone.path,
           zone.path + " is left out: it has no readable name, so what this counter covers is unknown"});
      continue;
    }
    const auto parent = zones.find(id.substr(0, id.rfind(':')));
    auto [sensor, error] = open_counter_file(
        describe(zone, parent == zones.end() ? nullptr : &parent->second), zone.path + "/energy_uj");
    if (error == EACCES || error == EPERM) {
      finding.reason = "no permission: " + sensor->channel.problem;
      finding.fix = powercap_permission_fix;
    } else if (error != 0 && finding.reason.empty()) {
      finding.reason = sensor->channel.problem;
    }
    Sensors& bus = zone.is_mmio() ? mmio : finding.sensors;
    if (!repeats_a_die(cpu, bus, *sensor)) bus.push_back(std::move(sensor));
  }
  fill_from_mmio(finding.sensors, std::move(mmio));
  if (finding.sensors.empty()) explain_absence(settings, cpu, saw_dangling_link, finding);
  note_rapl_quirks(cpu, finding);
  return finding;
}

}  // namespace joules::source
