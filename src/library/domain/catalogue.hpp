// Every domain that Joules knows by name, and which of them make the total.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "joules/joules.hpp"
#include "text/strings.hpp"

namespace joules::domain {

/// Meters of one kind overlap, so only those that come first in this order count.
enum class Preference { module, direct, named_file, external, board, node, battery, estimate };

/// The domains that differ only in their number, such as package-0 and package-1.
struct Family {
  /// A number follows if it ends in - or _.
  std::string_view stem;
  Kind kind;
  /// A generous bound on what one of them can draw, for a device that tells no power limit.
  double most_watts;
  Preference preference = Preference::direct;
  /// The vendor's time between two steps of the counter; 0 if that depends on the source.
  double step_seconds = 0;
  /// The scale of its column in the CSV of CPPJoules and pyJoules.
  double csv_units_per_joule = 1e6;

  constexpr bool is_numbered() const { return stem.ends_with('-') || stem.ends_with('_'); }
};

// The largest processors are rated at 500 W, GPUs at 1.4 kW, and servers with eight GPUs at about 15 kW.
inline constexpr double most_package_watts = 1000;
inline constexpr double most_gpu_watts = 1800;
inline constexpr double most_module_watts = 4000;
inline constexpr double most_node_watts = 30'000;

/// Where the package's counter wraps on most of Intel's processors.
inline constexpr double intel_counter_range_joules = 262'144;

inline constexpr Family package{"package-", Kind::package, most_package_watts, Preference::direct, 0.001};
inline constexpr Family dram{"dram-", Kind::dram, most_package_watts, Preference::direct, 0.001};
inline constexpr Family core{"core-", Kind::part, most_package_watts};
inline constexpr Family uncore{"uncore-", Kind::part, most_package_watts};
inline constexpr Family psys{"psys", Kind::machine, most_module_watts, Preference::direct, 0.001};
inline constexpr Family numbered_psys{"psys-", Kind::machine, most_module_watts, Preference::direct, 0.001};
inline constexpr Family external{"external", Kind::machine, most_node_watts, Preference::external};
inline constexpr Family estimated_cpu{"estimated-cpu", Kind::package, most_node_watts, Preference::estimate};
inline constexpr Family nvidia_gpu{"nvidia_gpu_", Kind::gpu, most_gpu_watts, Preference::direct, 0.1, 1e3};
inline constexpr Family amd_gpu{"amd_gpu_", Kind::gpu, most_gpu_watts};
inline constexpr Family intel_gpu{"intel_gpu_", Kind::gpu, most_gpu_watts};
inline constexpr Family apple_gpu{"apple_gpu_", Kind::gpu, most_gpu_watts};
/// An integrated GPU overlaps its package.
inline constexpr Family amd_apu{"amd_apu_", Kind::part, most_gpu_watts};
inline constexpr Family intel_igpu{"intel_igpu_", Kind::part, most_gpu_watts};

/// A GH200: a CPU, a GPU and their memory. Its parts' meters leave out a quarter of it.
inline constexpr Family superchip{"module-", Kind::machine, most_module_watts, Preference::module};
inline constexpr Family board{"board", Kind::machine, 400, Preference::board};
inline constexpr Family battery{"battery", Kind::machine, 500, Preference::battery};
inline constexpr Family node{"node", Kind::machine, most_node_watts, Preference::node};
/// What a node's own controller measures. The first two are sums over all sockets.
inline constexpr Family node_cpu{"node-cpu", Kind::package, most_module_watts, Preference::node};
inline constexpr Family node_memory{"node-memory", Kind::dram, most_module_watts, Preference::node};
inline constexpr Family node_gpu{"node-gpu-", Kind::gpu, most_module_watts, Preference::node};

/// The files that the user names in JOULES_HWMON, by the extent that is given with them.
inline constexpr Family named_machine{"hwmon-machine", Kind::machine, most_node_watts,
                                      Preference::named_file};
inline constexpr Family named_cpu{"hwmon-cpu", Kind::package, most_module_watts, Preference::named_file};
inline constexpr Family named_dram{"hwmon-dram", Kind::dram, most_module_watts, Preference::named_file};
inline constexpr Family named_gpu{"hwmon-gpu", Kind::gpu, most_node_watts, Preference::named_file};
inline constexpr Family named_part{"hwmon-part-", Kind::part, most_node_watts, Preference::named_file};

inline constexpr std::array families = {
    &package,       &dram,       &core,       &uncore,    &psys,      &numbered_psys, &external,
    &estimated_cpu, &nvidia_gpu, &amd_gpu,    &intel_gpu, &apple_gpu, &amd_apu,       &intel_igpu,
    &superchip,     &board,      &battery,    &node,      &node_cpu,  &node_memory,   &node_gpu,
    &named_machine, &named_cpu,  &named_dram, &named_gpu, &named_part};

/// Stands for a name that a device's maker, or a later version of Joules, chose.
inline constexpr Family unknown_family{"", Kind::part, most_module_watts};

constexpr const Family& family_of(std::string_view name) {
  for (const Family* family : families) {
    if (!name.starts_with(family->stem)) continue;
    const std::string_view number = name.substr(family->stem.size());
    if (number.empty() != family->is_numbered() &&
        number.find_first_not_of("0123456789") == std::string_view::npos)
      return *family;
  }
  return unknown_family;
}

/// Energy that is divided among activities of its own. The CPU's pool includes DRAM and any stand-in.
enum class Pool { cpu, gpu };

constexpr Pool pool_of(Kind kind) { return kind == Kind::gpu ? Pool::gpu : Pool::cpu; }

/// What decides whether a domain counts.
struct Extent {
  Kind kind = Kind::part;
  Preference preference = Preference::direct;
  bool is_readable = true;
  /// What a stand-in for the packages contains besides them.
  bool covers_dram = false;
  bool covers_gpus = false;
  bool belongs_to_job = true;
};

/// Says of each domain whether it is in the total. No two domains in the total overlap.
std::vector<bool> choose_total(std::span<const Extent> extents);

/// The Quality or Kind, up to `last`, that has this name in any letter case.
template <typename Enum>
std::optional<Enum> from_name(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (static_cast<Enum>(value) == text::to_lower(text::trim(name))) return static_cast<Enum>(value);
  }
  return std::nullopt;
}

/// Why a sound domain has no value before its meter's first start.
inline constexpr const char* never_started_reason = "the meter was never started";

/// Whether a value over that time is `unresolved` by a counter with that step.
constexpr bool is_too_short(double seconds, double step_seconds) { return seconds < 2 * step_seconds; }

/// The quality of a sum of two values. One that lacks a part is at best a lower bound.
Quality quality_of_sum(Quality a, Quality b);

/// A part without a value, NaN, leaves the sum of the others.
void add_known(double& sum, double part);

}  // namespace joules::domain
