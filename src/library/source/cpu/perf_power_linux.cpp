// The perf `power` PMU: the RAPL counters again, guarded by perf_event_paranoid instead of a file mode.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "os/perf_event.hpp"
#include "os/system.hpp"
#include "source/counter_file.hpp"
#include "source/cpu/powercap.hpp"
#include "source/cpu/rapl_quirks.hpp"
#include "source/sources.hpp"
#include "text/cpu_list.hpp"
#include "text/number.hpp"

namespace joules::source {
namespace {

constexpr const char* perf_permission_fix =
    R"(Prefer the fix for powercap, which is narrower. Otherwise, also after a reboot:
  echo 'kernel.perf_event_paranoid = 0' | sudo tee /etc/sysctl.d/70-joules.conf && sudo sysctl --system
This exposes the power draw, and the activity of every process and of the kernel, to all users.)";

struct Event {
  const char* file;
  domain::Family family;
};

constexpr std::array events = {Event{"energy-pkg", domain::package}, Event{"energy-ram", domain::dram},
                               Event{"energy-cores", domain::core}, Event{"energy-gpu", domain::uncore},
                               Event{"energy-psys", domain::psys}};

class PerfCounter final : public Sensor {
 public:
  PerfCounter(Channel description, os::File file) : Sensor(std::move(description)), file_(std::move(file)) {}

  Reading read(std::int64_t /*now_ns*/) noexcept override {
    std::array<char, sizeof(std::uint64_t)> bytes;
    const std::ptrdiff_t size = file_.read(bytes);
    if (size != std::ssize(bytes)) return {.error = size < 0 ? static_cast<int>(-size) : ENODATA};
    Reading reading;
    std::memcpy(&reading.count, bytes.data(), bytes.size());
    return reading;
  }

  std::string explain(int error) const override {
    return "cannot read the perf event: " + os::describe_error(error);
  }

 private:
  os::File file_;
};

// Such as "event=0x02".
std::optional<std::uint64_t> parse_config(std::string_view term) {
  if (term.starts_with("event=0x")) return text::parse_unsigned(term.substr(8), 16);
  return term.starts_with("event=") ? text::parse_unsigned(term.substr(6)) : std::nullopt;
}

Channel describe(const Settings& settings, const Event& event, int cpu, std::size_t instance, double scale) {
  const std::string file = "devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/physical_package_id";
  const auto socket = text::parse_unsigned(read_attribute(settings.sys_path(file)));
  // The modulus is 2^64, for which its predecessor stands in at a cost of 2^-32 J a wrap.
  return named(event.family, event.family.is_numbered() ? std::to_string(socket.value_or(instance)) : "",
               {.joules_per_count = scale, .modulus = UINT64_MAX, .is_stream = true});
}

// Intel has a counter for each die. Some kernels list AMD's one socket counter once for each die.
bool repeats_a_socket(const CpuInfo& processor, const Sensors& known, const Channel& channel) {
  return !processor.is_intel && std::any_of(known.begin(), known.end(), [&](const auto& sensor) {
    return sensor->channel.name == channel.name;
  });
}

// powercap shows the same packages' limits, also to those who may not read its counters.
void add_power_limits(const Settings& settings, Sensors& sensors) {
  for (const PackageLimits& limits : read_package_limits(settings)) {
    for (const auto& sensor : sensors) {
      if (sensor->channel.name == limits.name) sensor->channel.limit_watts = limits.highest_watts;
    }
  }
}

// Linux lists psys wherever its register can be read, and a hypervisor may answer every read with 0. A real
// one steps each millisecond, and perf counts from 0.
bool is_only_a_dead_psys(const CpuInfo& processor, const Sensors& sensors) {
  if (!processor.is_guest || sensors.size() != 1 || sensors[0]->channel.kind != Kind::machine ||
      !sensors[0]->channel.problem.empty())
    return false;
  os::sleep_real_ns(3'000'000);
  return sensors[0]->read(0).count == 0;
}

}  // namespace

Finding find_perf_power_with(const Settings& settings, const PerfOpener& open_counter) {
  const std::string pmu = settings.sys_path("bus/event_source/devices/power");
  const auto type = text::parse_unsigned(read_attribute(pmu + "/type"));
  const std::vector<int> cpus = text::parse_cpu_list(read_attribute(pmu + "/cpumask"));
  if (!type || cpus.empty())
    return {.reason = "the kernel has no `power` PMU (perf's energy events) for this processor"};

  const CpuInfo processor = read_cpu_info(settings);
  Finding finding;
  for (const Event& event : events) {
    const std::string file = pmu + "/events/" + event.file;
    const auto config = parse_config(read_attribute(file));
    const auto scale = text::parse_double(read_attribute(file + ".scale"));
    if (!config || !scale || *scale <= 0) continue;
    const std::size_t instances = event.family.kind == Kind::machine ? 1 : cpus.size();
    for (std::size_t instance = 0; instance < instances; ++instance) {
      Channel channel = describe(settings, event, cpus[instance], instance, *scale);
      if (repeats_a_socket(processor, finding.sensors, channel)) continue;
      os::File counter = open_counter(static_cast<std::uint32_t>(*type), *config, cpus[instance]);
      if (counter) {
        finding.sensors.push_back(std::make_unique<PerfCounter>(std::move(channel), std::move(counter)));
        continue;
      }
      const bool denied = counter.open_error() == EACCES || counter.open_error() == EPERM;
      finding.reason = std::string(denied ? "no permission: " : "") + "cannot open the perf event " +
                       event.file + ": " + os::describe_error(counter.open_error());
      if (denied) finding.fix = perf_permission_fix;
      // Before Linux 5.17, AMD machines list events that do not exist.
      if (counter.open_error() == EINVAL && event.family.kind != Kind::package) continue;
      finding.sensors.push_back(unreadable_sensor(std::move(channel), finding.reason));
    }
  }
  if (is_only_a_dead_psys(processor, finding.sensors))
    return {.reason = "this virtual machine lists only `psys`, the platform's counter, which stands still"};
  if (finding.sensors.empty() && finding.reason.empty())
    finding.reason = "the `power` PMU lists no energy event";
  add_power_limits(settings, finding.sensors);
  note_rapl_quirks(processor, finding);
  return finding;
}

Finding find_perf_power(const Settings& settings) {
  return find_perf_power_with(settings, os::open_perf_counter);
}

}  // namespace joules::source
