#include "source/cpu/emi.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "os/file.hpp"
#include "os/system.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::source::emi {
namespace {

constexpr double joules_per_picowatt_hour = 3.6e-9;
constexpr std::uint32_t most_metadata_bytes = 1 << 20;

enum Fault : int { short_answer = -1, unknown_version = -2 };

std::string explain_fault(int error) {
  if (error == short_answer) return "an energy meter's answer is cut short";
  if (error == unknown_version) return "an energy meter has a version above 2";
  return "an energy meter cannot be read: " + os::describe_error(error);
}

// 0, or the error.
int ask(const Device& device, Request request, void* answer, std::size_t bytes) {
  const std::ptrdiff_t size = device(request, {static_cast<char*>(answer), bytes});
  if (size < 0) return static_cast<int>(-size);
  return static_cast<std::size_t>(size) < bytes ? short_answer : 0;
}

template <typename Number>
std::optional<Number> number_at(std::string_view bytes, std::size_t offset) {
  if (offset + sizeof(Number) > bytes.size()) return std::nullopt;
  Number number;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

// Takes one channel off the front, and gives its name as lower-case words joined by hyphens: none if it does
// not count picowatt-hours. Nothing if the bytes end too soon.
std::optional<std::string> take_channel(std::string_view& bytes, std::size_t unit_at, std::size_t size_at) {
  const auto name_bytes = number_at<std::uint16_t>(bytes, size_at);
  const std::size_t name_at = size_at + sizeof(std::uint16_t);
  if (!name_bytes || name_at + *name_bytes > bytes.size()) return std::nullopt;
  const std::string_view utf16 = bytes.substr(name_at, *name_bytes);
  const bool is_energy = number_at<std::uint32_t>(bytes, unit_at) == picowatt_hours;
  bytes.remove_prefix(name_at + *name_bytes);
  std::string name;
  for (std::size_t at = 0; is_energy; at += 2) {
    const std::uint16_t c = number_at<std::uint16_t>(utf16, at).value_or(0);
    if (c == 0) break;
    const bool is_plain = (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
    name += is_plain ? static_cast<char>(c) : '-';
  }
  return text::to_lower(name);
}

int read_channel_names(const Device& device, std::vector<std::string>& names) {
  std::uint16_t version = 0;
  std::uint32_t size = 0;
  if (const int error = ask(device, get_version, &version, sizeof version)) return error;
  if (version != 1 && version != 2) return unknown_version;
  if (const int error = ask(device, get_metadata_size, &size, sizeof size)) return error;
  std::string metadata(std::min(size, most_metadata_bytes), '\0');
  const std::ptrdiff_t answered = device(get_metadata, metadata);
  if (answered < 0) return static_cast<int>(-answered);

  std::string_view bytes = std::string_view(metadata).substr(0, static_cast<std::size_t>(answered));
  const auto count = version == 1 ? 1 : number_at<std::uint16_t>(bytes, v2_channel_count_at);
  if (!count) return short_answer;
  if (version == 2) bytes.remove_prefix(v2_channels_at);
  while (names.size() < *count) {
    const auto name = version == 1 ? take_channel(bytes, v1_unit_at, v1_name_size_at)
                                   : take_channel(bytes, channel_unit_at, channel_name_size_at);
    if (!name) return short_answer;
    names.push_back(*name);
  }
  return 0;
}

// Nothing for one core of an AMD processor: each has a device of its own, and all are inside the package.
std::optional<Channel> describe_meter(const std::string& name) {
  constexpr std::string_view prefix = "rapl-package";
  if (name.empty()) return std::nullopt;
  Channel channel{
      .name = "emi-" + name, .resolution_seconds = 0.02, .joules_per_count = joules_per_picowatt_hour};
  if (!name.starts_with(prefix)) return channel;
  const auto words = text::split(std::string_view(name).substr(prefix.size()), '-');
  if (words.back() == "core") return std::nullopt;
  if (words.size() != 2 || !text::parse_unsigned(words[0])) return channel;
  if (words[1] == "pp0") return named(domain::core, words[0], channel);
  if (words[1] == "pp1") return named(domain::uncore, words[0], channel);
  if (words[1] == "pkg") return named(domain::package, words[0], channel);
  if (words[1] == "dram") return named(domain::dram, words[0], channel);
  return channel;
}

// One request answers for all of a device's channels.
class Meter {
 public:
  Meter(Device device, std::size_t channels) : device_(std::move(device)), measurements_(channels) {}

  Reading read(std::size_t channel, std::int64_t now_ns) {
    if (std::exchange(read_ns_, now_ns) != now_ns)
      error_ =
          ask(device_, get_measurement, measurements_.data(), measurements_.size() * sizeof(Measurement));
    return {.count = error_ == 0 ? measurements_[channel].picowatt_hours : 0, .error = error_};
  }

 private:
  Device device_;
  std::vector<Measurement> measurements_;
  std::int64_t read_ns_ = -1;
  int error_ = 0;
};

// A processor of several dies may show its one counter once for each, also under another number.
bool repeats(Sensor& known, Sensor& candidate) {
  if (known.channel.name == candidate.channel.name) return true;
  if (known.channel.kind != candidate.channel.kind || known.channel.kind == Kind::part) return false;
  const auto count = [](Sensor& sensor) {
    return static_cast<double>(sensor.read(os::monotonic_ns()).count);
  };
  const double before = count(known);
  const double between = count(candidate);
  return between > 0 && between >= before * (1 - 1e-6) && between <= count(known) * (1 + 1e-6);
}

}  // namespace

Finding find_in(const std::vector<Device>& devices) {
  Finding finding;
  for (const Device& device : devices) {
    std::vector<std::string> names;
    if (const int error = read_channel_names(device, names)) {
      finding.reason = explain_fault(error);
      finding.warnings.push_back({"unreadable_meter", finding.reason + ", so what it covers is left out"});
      continue;
    }
    const auto meter = std::make_shared<Meter>(device, names.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
      const auto channel = describe_meter(names[index]);
      if (!channel) continue;
      // Windows also lists the counters that a processor lacks, which stay at 0.
      if (const Reading first = meter->read(index, 0); first.error == 0 && first.count == 0) continue;
      auto sensor = tried(make_sensor(
          *channel, [=](std::int64_t now_ns) { return meter->read(index, now_ns); }, explain_fault));
      if (!sensor->channel.problem.empty()) finding.reason = sensor->channel.problem;
      if (std::none_of(finding.sensors.begin(), finding.sensors.end(),
                       [&](const auto& known) { return repeats(*known, *sensor); }))
        finding.sensors.push_back(std::move(sensor));
    }
  }
  const auto is_package = [](const auto& sensor) { return sensor->channel.kind == Kind::package; };
  if (finding.reason.empty() && std::none_of(finding.sensors.begin(), finding.sensors.end(), is_package)) {
    finding.reason =
        devices.empty() ? "no energy meter device" : "no energy meter counts the processor's package";
    finding.fix =
        "Windows 11 has an energy meter device for Intel and AMD processors, but not in a virtual machine.";
  }
  return finding;
}

}  // namespace joules::source::emi
