// What two series can be compared in.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace joules::compare {

enum class Metric { total, program, package, dram, gpu, seconds, external, net, watts, edp };
using Metrics = std::vector<Metric>;

struct MetricTraits {
  Metric metric;
  const char* name;
  const char* unit;
  /// It completes "uses less ...".
  const char* subject;
  const char* title;
};

inline constexpr std::array<MetricTraits, 10> all_metrics = {{
    {Metric::total, "total", "J", "energy in total", "Whole machine"},
    {Metric::program, "program", "J", "energy of its own", "The program's own energy"},
    {Metric::package, "package", "J", "package energy", "Packages"},
    {Metric::dram, "dram", "J", "DRAM energy", "DRAM"},
    {Metric::gpu, "gpu", "J", "GPU energy", "GPUs"},
    {Metric::seconds, "seconds", "s", "time", "Time"},
    {Metric::external, "external", "J", "energy at the external meter", "External meter"},
    {Metric::net, "net", "J", "energy above idle", "Energy above idle"},
    {Metric::watts, "watts", "W", "power", "Mean power"},
    {Metric::edp, "edp", "J·s", "energy × time", "Energy-delay product"},
}};

constexpr const MetricTraits& traits_of(Metric metric) {
  return all_metrics[static_cast<std::size_t>(metric)];
}
constexpr const char* name_of(Metric metric) { return traits_of(metric).name; }

constexpr std::optional<Metric> metric_named(std::string_view name) {
  for (const MetricTraits& traits : all_metrics) {
    if (name == traits.name) return traits.metric;
  }
  return std::nullopt;
}

inline bool contains(const Metrics& metrics, Metric metric) {
  return std::find(metrics.begin(), metrics.end(), metric) != metrics.end();
}

}  // namespace joules::compare
