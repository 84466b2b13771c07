#include "source/estimate/calibration.hpp"

#include <map>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/properties.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

constexpr std::size_t max_calibration_bytes = 1 << 20;
constexpr std::string_view point_prefix = "watts-at-load-";

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error("the calibration " + text::quoted(path) + " cannot be used: " + cause +
              "; run `joules calibrate` again");
}

double positive_number(const std::string& path, const text::Property& property) {
  const auto value = text::parse_typed_double(property.value);
  if (!value || *value <= 0 || *value > 1e6) {
    refuse(path, "line " + std::to_string(property.line) + " has " + text::quoted(property.value) +
                     " in place of a positive number");
  }
  return *value;
}

}  // namespace

std::string system_calibration_file(const Settings& settings) {
  return (settings.root.empty() ? os::system_config_folder() : settings.root + "/etc") +
         "/joules/calibration";
}

Calibration load_calibration(const std::string& path) {
  const std::string content = os::read_text(path, max_calibration_bytes, "run `joules calibrate` again");

  Calibration calibration{.threads = 0};
  std::string format;
  std::map<double, double> watts_by_load;
  for (const text::Property& property : text::parse_properties(content)) {
    const std::string key = text::to_lower(property.key);
    if (key == "format") format = property.value;
    if (key == "cpu") calibration.cpu = property.value;
    if (key == "sockets") calibration.sockets = static_cast<int>(positive_number(path, property));
    if (key == "threads") calibration.threads = static_cast<int>(positive_number(path, property));
    if (!key.starts_with(point_prefix)) continue;
    const auto load = text::parse_typed_double(std::string_view(key).substr(point_prefix.size()));
    if (!load) refuse(path, "line " + std::to_string(property.line) + " names no load between 0 and 1");
    watts_by_load[*load] = positive_number(path, property);
  }
  if (format.empty()) refuse(path, "it has no `format` line");
  if (format != "1")
    refuse(path, "its format is " + text::quoted(format) + ", and this version of Joules reads 1");
  if (calibration.threads < 1) refuse(path, "it has no `threads` line");
  if (watts_by_load.empty() || watts_by_load.begin()->first != 0 || watts_by_load.rbegin()->first != 1) {
    refuse(path, "its curve does not run from load 0 to load 1");
  }
  for (const auto& [load, watts] : watts_by_load) calibration.curve.push_back({load, watts});
  return calibration;
}

std::string format_calibration(const Calibration& calibration) {
  std::string out = "# CPU + DRAM power against CPU load, recorded by `joules calibrate`.\nformat = 1\n";
  out += "cpu = " + text::printable(calibration.cpu) + "\n";
  out += "sockets = " + std::to_string(calibration.sockets) + "\n";
  out += "threads = " + std::to_string(calibration.threads) + "\n";
  for (const domain::CurvePoint& point : calibration.curve) {
    out += std::string(point_prefix) + text::fixed(point.load, 4) + " = " +
           text::significant(point.watts, 5) + "\n";
  }
  return out;
}

}  // namespace joules::source
