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

/// The domains that differ only in their number, such as package-0 and package-1.
struct Family {
  /// A number follows if it ends in - or _.
  std::string_view stem;
  Kind kind;
  /// The vendor's time between two steps of the counter; 0 if that depends on the source.
  double step_seconds = 0;
  /// The scale of its column in the CSV of CPPJoules and pyJoules.
  double csv_units_per_joule = 1e6;
  /// What it contains besides the packages, unless its source knows better.
  bool covers_dram = false;
  bool covers_gpus = false;

  constexpr bool is_numbered() const { return stem.ends_with('-') || stem.ends_with('_'); }
};

inline constexpr Family package{"package-", Kind::package, 0.001};
inline constexpr Family dram{"dram-", Kind::dram, 0.001};
inline constexpr Family core{"core-", Kind::part};
inline constexpr Family uncore{"uncore-", Kind::part};
inline constexpr Family psys{"psys", Kind::machine, 0.001, 1e6, true, true};
inline constexpr Family numbered_psys{"psys-", Kind::machine, 0.001, 1e6, true, true};
inline constexpr Family external{"external", Kind::machine, 0, 1e6, true, true};
inline constexpr Family estimated_cpu{"estimated-cpu", Kind::package};
inline constexpr Family nvidia_gpu{"nvidia_gpu_", Kind::gpu, 0.1, 1e3};
inline constexpr Family amd_gpu{"amd_gpu_", Kind::gpu};
inline constexpr Family intel_gpu{"intel_gpu_", Kind::gpu};
inline constexpr Family apple_gpu{"apple_gpu_", Kind::gpu};
/// An integrated GPU overlaps its package.
inline constexpr Family amd_apu{"amd_apu_", Kind::part};
inline constexpr Family intel_igpu{"intel_igpu_", Kind::part};

inline constexpr std::array families = {&package,       &dram,      &core,          &uncore,     &psys,
                                        &numbered_psys, &external,  &estimated_cpu, &nvidia_gpu, &amd_gpu,
                                        &intel_gpu,     &apple_gpu, &amd_apu,       &intel_igpu};

/// Stands for a name that a device's maker, or a later version of Joules, chose.
inline constexpr Family unknown_family{"", Kind::part};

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
  bool is_readable = true;
  bool is_estimate = false;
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

/// The quality of a sum of two values. One that lacks a part is at best a lower bound.
Quality quality_of_sum(Quality a, Quality b);

/// A part without a value, NaN, leaves the sum of the others.
void add_known(double& sum, double part);

}  // namespace joules::domain
