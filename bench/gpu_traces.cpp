// The division of a GPU's energy on real cards' readings, beside an external meter: gpu-traces FOLDER
//
// The folder has, for each trace, NAME-edges.csv with the times at which a kernel starts and ends,
// NAME-smi.csv with nvidia-smi's readings, and NAME-meter.csv with the meter's mean of each millisecond.
// Times are in ms.
#include <cstdio>
#include <fstream>

#include "attribute/kernel_binner.hpp"
#include "profile/gpu_profile.hpp"

namespace {

using namespace joules;

// No interval includes the sensor's own error, which Yang, Adámek and Armour found to be mostly within this.
constexpr double steady_sensor_error = 0.06;

// The first and the last column.
std::vector<std::pair<std::int64_t, double>> read_ns_and_values(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw Error("cannot read " + path);
  std::vector<std::pair<std::int64_t, double>> rows;
  while (std::getline(file, line))
    rows.emplace_back(std::llround(std::stod(line) * 1e6), std::stod(line.substr(line.rfind(',') + 1)));
  return rows;
}

// The traces have no energy counter, so each reading stands for the time since the one before it changed.
std::vector<attribute::SensorStep> steps_of(const std::vector<std::pair<std::int64_t, double>>& readings) {
  std::vector<attribute::SensorStep> steps;
  std::optional<std::int64_t> start_ns;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].second == readings[i - 1].second) continue;
    const std::int64_t gap_ns = readings[i].first - readings[i - 1].first;
    const std::int64_t end_ns = readings[i].first - gap_ns / 2;
    if (start_ns)
      steps.push_back({*start_ns, end_ns, readings[i].second * static_cast<double>(end_ns - *start_ns) * 1e-9,
                       gap_ns / 2});
    start_ns = end_ns;
  }
  return steps;
}

bool divide(const std::string& folder, const char* name) {
  const std::string stem = folder + "/" + name;
  auto edges = read_ns_and_values(stem + "-edges.csv");
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  const auto meter = read_ns_and_values(stem + "-meter.csv");
  attribute::KernelBinner binner;
  double metered_joules = 0;
  for (std::size_t i = 0; i + 1 < edges.size(); i += 2) {
    binner.add({edges[i].first, edges[i + 1].first});
    for (const auto& [ns, watts] : meter)
      metered_joules += ns >= edges[i].first && ns < edges[i + 1].first ? watts * 1e-3 : 0;
  }
  profile::GpuProfile gpu{.pools = {{}}};
  profile::CallTable& calls = gpu.kernels.calls;
  calls.add_site({calls.add_frame(profile::Trie::root, calls.add_function({.name = "load"}), false)});
  for (const attribute::SensorStep& step : steps_of(read_ns_and_values(stem + "-smi.csv")))
    gpu.pools[0].windows.push_back(binner.close(step));
  gpu.set_costs({});
  const profile::GpuRow kernel = gpu.rows().front();
  const bool holds =
      std::abs(kernel.joules - metered_joules) <= kernel.margin_joules + steady_sensor_error * metered_joules;
  std::printf("%-16s %7.0f J %7.0f J %6.1f %% %6.1f %% %9.1f %% %s\n", name, metered_joules, kernel.joules,
              100 * (kernel.joules / metered_joules - 1), 100 * kernel.margin_joules / kernel.joules,
              100 * gpu.shares->unexplained_joules / gpu.joules(), holds ? "" : "  MISSED");
  return holds;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: gpu-traces FOLDER");
  std::printf("%-16s %9s %9s %8s %9s %11s\n", "trace", "meter", "kernel", "error", "±", "unexplained");
  bool is_met = true;
  for (const char* name : {"a100-step", "a100-square", "rtx3090-square", "rtx4090-step"})
    is_met &= divide(argv[1], name);
  return is_met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
