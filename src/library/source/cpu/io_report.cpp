#include "source/cpu/io_report.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "os/system.hpp"
#include "text/strings.hpp"

namespace joules::source::io_report {
namespace {

enum Block : std::size_t { cpu, neural_engine, memory, gpu, gpu_by_die, block_count };
using Nanojoules = std::array<std::optional<std::uint64_t>, block_count>;

constexpr int no_value = 1;
constexpr double quickest_step_seconds = 0.01;

// Such as DRAM, DRAM0 and DRAM0_1.
bool is_numbered(std::string_view name, std::string_view stem) {
  return name.starts_with(stem) &&
         name.find_first_not_of("0123456789_", stem.size()) == std::string_view::npos;
}

// The hundreds of other channels, for clusters, cores and caches, are parts of these.
std::optional<Block> block_of(std::string_view name) {
  if (name.ends_with("CPU Energy")) return cpu;
  if (name == "GPU Energy") return gpu;
  if (is_numbered(name, "GPU")) return gpu_by_die;
  if (is_numbered(name, "ANE")) return neural_engine;
  if (is_numbered(name, "DRAM")) return memory;
  return std::nullopt;
}

std::uint64_t nanojoules_per(std::string_view unit) {
  if (unit == "mJ") return 1'000'000;
  if (unit == "uJ" || unit == "\xC2\xB5J") return 1'000;
  return unit == "nJ" ? 1 : 0;
}

// A block with one channel that cannot be understood has no value, rather than too small a one.
Nanojoules add_up(const std::vector<ChannelValue>& channels) {
  Nanojoules sums;
  std::array<bool, block_count> is_spoilt{};
  for (const ChannelValue& channel : channels) {
    const auto block = block_of(channel.name);
    if (!block) continue;
    const std::uint64_t scale = nanojoules_per(text::trim(channel.unit));
    is_spoilt[*block] |= scale == 0 || channel.energy < 0;
    sums[*block] = sums[*block].value_or(0) + static_cast<std::uint64_t>(channel.energy) * scale;
    if (is_spoilt[*block]) sums[*block].reset();
  }
  return sums;
}

class Snapshots {
 public:
  explicit Snapshots(Sampler sampler) : sampler_(std::move(sampler)) {}

  const Nanojoules& at(std::int64_t now_ns) {
    if (std::exchange(sampled_ns_, now_ns) != now_ns) latest_ = add_up(sampler_());
    return latest_;
  }

  // How long it took; nothing if it did not happen.
  std::optional<double> wait_for_cpu_step(double patience_seconds) {
    const std::int64_t start_ns = os::monotonic_ns();
    const auto before = latest_[cpu];
    for (;;) {
      os::sleep_ns(os::to_ns(quickest_step_seconds / 2));
      const std::int64_t now_ns = os::monotonic_ns();
      if (at(now_ns)[cpu] > before) return os::to_seconds(now_ns - start_ns);
      if (os::to_seconds(now_ns - start_ns) > patience_seconds) return std::nullopt;
    }
  }

 private:
  Sampler sampler_;
  std::int64_t sampled_ns_ = -1;
  Nanojoules latest_;
};

std::unique_ptr<Sensor> open_blocks(Channel channel, const std::shared_ptr<Snapshots>& snapshots,
                                    std::vector<Block> blocks) {
  channel.joules_per_count = 1e-9;
  channel.slow = true;
  const auto read = [snapshots, blocks = std::move(blocks)](std::int64_t now_ns) {
    Reading reading;
    for (const Block block : blocks) {
      const auto& nanojoules = snapshots->at(now_ns)[block];
      if (!nanojoules) return Reading{.error = no_value};
      reading.count += *nanojoules;
    }
    return reading;
  };
  return make_sensor(std::move(channel), read, [](int /*error*/) {
    return std::string("IOReport gives no value for it, as in a process that was forked");
  });
}

}  // namespace

Finding find_in(Sampler sampler, double patience_seconds) {
  const auto snapshots = std::make_shared<Snapshots>(std::move(sampler));
  const Nanojoules first = snapshots->at(os::monotonic_ns());
  if (!first[cpu])
    return {.reason = "no CPU energy channel: it needs Apple silicon, outside a virtual machine"};

  Finding finding;
  double step_seconds = patience_seconds;
  if (const auto first_seconds = snapshots->wait_for_cpu_step(patience_seconds)) {
    // The first wait began somewhere inside a step, and a short step may follow a long one.
    if (*first_seconds <= patience_seconds / 10) {
      const auto second_seconds = snapshots->wait_for_cpu_step(patience_seconds / 10);
      step_seconds =
          std::max({quickest_step_seconds, *first_seconds, second_seconds.value_or(patience_seconds)});
    }
    const auto add = [&](const domain::Family& family, std::vector<Block> blocks) {
      finding.sensors.push_back(open_blocks(named(family, "0", {.resolution_seconds = step_seconds}),
                                            snapshots, std::move(blocks)));
    };
    add(domain::package, first[neural_engine] ? std::vector{cpu, neural_engine} : std::vector{cpu});
    if (first[memory].value_or(0) > 0) add(domain::dram, {memory});
  } else {
    finding.reason = "its CPU channel is frozen, as on some Macs under macOS 27";
    finding.fix =
        "Have `sudo powermetrics` write JOULES_POWER_FILE, or accept the lower bound of process-energy.";
  }
  // The graphics driver publishes "GPU Energy" by itself, also where the other channels are frozen.
  if (first[gpu] || (first[gpu_by_die] && finding.reason.empty())) {
    const Channel channel = named(
        domain::apple_gpu, "0",
        {.resolution_seconds = first[gpu] ? std::min(step_seconds, 0.1) : step_seconds, .may_rest = true});
    finding.sensors.push_back(open_blocks(channel, snapshots, {first[gpu] ? gpu : gpu_by_die}));
  }
  return finding;
}

}  // namespace joules::source::io_report
