// NVIDIA Jetson. Each model has rails of its own, of which some lie inside others.
#include <algorithm>
#include <map>

#include "os/file.hpp"
#include "source/board/jetson.hpp"
#include "source/board/meter_file.hpp"
#include "source/counter_file.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

using Rails = std::map<std::string, MeterFile, std::less<>>;

constexpr double jetson_step_seconds = 0.1;

struct JetsonModel {
  const char* name;
  /// These add up to the board.
  std::string_view total_rails;
  /// The same chips are on other boards, so a name such as VIN does not tell a Jetson by itself.
  std::string_view other_rails;
};

// The first model whose rails are all there is used.
constexpr JetsonModel jetson_models[] = {
    {"TX1 or TX2, with its carrier", "VDD_IN VDD_MUX"},
    {"TX1", "VDD_IN", "VDD_GPU VDD_CPU"},
    {"TX2", "VDD_IN", "VDD_SYS_CPU"},
    {"Xavier NX, Orin NX or Orin Nano", "VDD_IN", "VDD_CPU_GPU_CV"},
    {"Nano", "POM_5V_IN"},
    {"AGX Xavier", "GPU CPU SOC CV VDDRQ SYS5V"},
    // The memory's rail, VDDQ_VDD2_1V8AO, lies inside VIN_SYS_5V0.
    {"AGX Orin", "VDD_GPU_SOC VDD_CPU_CV VIN_SYS_5V0"},
    {"AGX Thor, with its carrier", "VIN", "VDD_CPU_SOC_MSS"},
    {"AGX Thor", "VDD_GPU VDD_CPU_SOC_MSS VIN_SYS_5V0"},
};

void add_rail(Rails& rails, const MeterFile& file) {
  if (file.label.empty() || file.label == "NC" || file.method != Method::gauge) return;
  // A chip that has a power file has done the multiplication with more digits.
  if (file.voltage_path.empty() || !rails.contains(file.label)) rails[file.label] = file;
}

std::vector<std::string> paths_in(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  for (const std::string& name : os::list_directory(folder)) {
    if (name.starts_with(prefix)) paths.push_back(folder + "/" + name);
  }
  return paths;
}

// JetPack 4 has a driver of its own, outside hwmon, which counts in milliwatts.
void add_jetpack_4_rails(const std::string& folder, Rails& rails) {
  for (const std::string number : {"0", "1", "2"}) {
    add_rail(rails, {.path = folder + "/in_power" + number + "_input",
                     .watts_per_unit = 1e-3,
                     .label = read_attribute(folder + "/rail_name_" + number)});
  }
}

Rails find_rails(const Settings& settings) {
  std::vector<std::string> chips;
  for (const HwmonChip& chip : list_hwmon_chips(settings)) {
    if (chip.driver == "ina3221" || chip.driver == "ina238") chips.push_back(chip.folder);
  }
  for (const std::string& device : paths_in(settings.sys_path("bus/i2c/drivers/ina3221"), "")) {
    for (const std::string& chip : paths_in(device + "/hwmon", "hwmon")) chips.push_back(chip);
  }
  Rails rails;
  for (const std::string& chip : chips) {
    for (const MeterFile& file : list_hwmon_files(chip)) add_rail(rails, file);
  }
  for (const std::string& device : paths_in(settings.sys_path("bus/i2c/drivers/ina3221x"), "")) {
    for (const std::string& folder : paths_in(device, "iio")) add_jetpack_4_rails(folder, rails);
  }
  return rails;
}

bool has_rails(const Rails& rails, std::string_view names) {
  const std::vector<std::string_view> wanted = text::words(names);
  return std::all_of(wanted.begin(), wanted.end(),
                     [&](std::string_view name) { return rails.contains(name); });
}

}  // namespace

Finding find_jetson(const Settings& settings) {
  constexpr const char* root_fix =
      "JetPack 4 may show its rails to root only: let a group read them, or use sudo.";
  const Rails rails = find_rails(settings);
  const auto* model = std::find_if(std::begin(jetson_models), std::end(jetson_models), [&](const auto& each) {
    return has_rails(rails, each.total_rails) && has_rails(rails, each.other_rails);
  });
  const bool is_jetpack_4 = !paths_in(settings.sys_path("bus/i2c/drivers/ina3221x"), "").empty();
  if (model == std::end(jetson_models)) {
    if (rails.empty())
      return is_jetpack_4 ? Finding{.reason = "no rail of the Jetson can be read", .fix = root_fix}
                          : Finding{};
    return {.reason = "the power rails match no known Jetson model",
            .fix = "Name the rails that make up the board in JOULES_HWMON."};
  }

  std::vector<MeterFile> total;
  for (const std::string_view name : text::words(model->total_rails))
    total.push_back(rails.find(name)->second);
  Finding finding{.reason = std::string("NVIDIA Jetson ") + model->name};
  finding.sensors.push_back(
      open_meter_files(named(domain::board, "", {.resolution_seconds = jetson_step_seconds}), total));
  if (const std::string& problem = finding.sensors.front()->channel.problem; !problem.empty()) {
    finding.reason += ": " + problem;
    if (is_jetpack_4) finding.fix = root_fix;
    return finding;
  }
  for (const auto& [name, file] : rails) {
    finding.sensors.push_back(
        open_meter_files({.name = "rail-" + name, .resolution_seconds = jetson_step_seconds}, {file}));
  }
  return finding;
}

}  // namespace joules::source
