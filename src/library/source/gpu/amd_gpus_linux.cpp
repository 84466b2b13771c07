#include <algorithm>
#include <map>

#include "os/file.hpp"
#include "source/counter_file.hpp"
#include "source/gpu/amd_gpus.hpp"
#include "source/gpu/rocm_visibility.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

constexpr std::string_view mi300a_id = "0x74a0";
constexpr std::string_view mi250_ids[] = {"0x7408", "0x740c"};

// The driver gives only an APU a northbridge voltage, and no APU a power cap but Van Gogh and the MI300A.
bool is_apu(const GpuCard& card) {
  return card.attribute("in1_label") == "vddnb" || !card.has("power1_cap") ||
         card.attribute("power1_label") == "slowPPT" || card.attribute("device/device") == mi300a_id;
}

// The libraries look in the real /sys, whatever JOULES_ROOT holds.
bool is_apu_outside_the_root(std::uint64_t address) {
  const std::vector<GpuCard> cards = list_gpu_cards(Settings{}, {"amdgpu"});
  return std::any_of(cards.begin(), cards.end(),
                     [&](const GpuCard& card) { return card.pci_address == address && is_apu(card); });
}

bool is_mi250(const AmdGpu& gpu) {
  return gpu.card &&
         std::count(std::begin(mi250_ids), std::end(mi250_ids), gpu.card->attribute("device/device")) > 0;
}

void pair_dies(AmdGpus& found) {
  for (std::size_t index = 1; index < found.gpus.size(); ++index) {
    AmdGpu& first = found.gpus[index - 1];
    AmdGpu& second = found.gpus[index];
    if (first.is_second_die || !is_mi250(first) || !is_mi250(second)) continue;
    if (text::parse_unsigned(second.card->attribute("power1_average")).value_or(0) > 0) continue;
    second.is_second_die = true;
    if (first.channel.belongs_to_job != second.channel.belongs_to_job) {
      found.warnings.push_back(
          {"shared_gpu:" + first.channel.name,
           first.channel.name + " covers both dies of an MI250, and this job has only one"});
    }
    first.channel.belongs_to_job |= second.channel.belongs_to_job;
  }
}

std::map<std::string, std::uint64_t> read_node_properties(const std::string& path) {
  std::map<std::string, std::uint64_t> properties;
  const std::string content = read_attribute(path);
  for (const std::string_view line : text::lines(content)) {
    if (const auto pair = text::words(line); pair.size() == 2)
      properties[std::string(pair[0])] = text::parse_unsigned(pair[1]).value_or(0);
  }
  return properties;
}

// ROCm numbers the compute driver's nodes, whose order need not be the bus's. A partition is a node.
std::vector<std::size_t> order_as_rocm_does(const Settings& settings, const std::vector<AmdGpu>& gpus) {
  std::vector<std::size_t> order;
  const std::string nodes = settings.sys_path("class/kfd/kfd/topology/nodes/");
  const std::size_t node_count = os::list_directory(nodes).size();
  for (std::size_t node = 0; node < node_count; ++node) {
    // A node that the job's control group denies cannot be read.
    auto properties = read_node_properties(nodes + std::to_string(node) + "/properties");
    if (properties["simd_count"] == 0) continue;
    const std::uint64_t address =
        whole_gpu_address((properties["domain"] << 32U) | properties["location_id"]);
    for (std::size_t index = 0; index < gpus.size(); ++index) {
      if (gpus[index].pci_address == address && gpus[index].channel.belongs_to_job) order.push_back(index);
    }
  }
  for (std::size_t index = 0; index < gpus.size() && node_count == 0; ++index) {
    if (gpus[index].channel.belongs_to_job) order.push_back(index);
  }
  return order;
}

void keep_visible(const Settings& settings, AmdGpus& found) {
  const std::vector<std::size_t> order = order_as_rocm_does(settings, found.gpus);
  std::vector<std::string> uuids;
  uuids.reserve(order.size());
  for (const std::size_t index : order) uuids.push_back(found.gpus[index].channel.uuid);
  const auto visible = find_visible_rocm_devices(settings, uuids, found.warnings);
  if (!visible) return;
  for (AmdGpu& gpu : found.gpus) gpu.channel.belongs_to_job = false;
  for (const std::size_t device : *visible) found.gpus[order[device]].channel.belongs_to_job = true;
}

std::unique_ptr<Sensor> open_microwatts(Channel channel, const std::string& path) {
  channel.method = Method::gauge;
  channel.resolution_seconds = 0.1;
  const std::shared_ptr<Sensor> file = open_number_file(channel, path);
  return make_sensor(
      std::move(channel),
      [file](std::int64_t now_ns) {
        const Reading microwatts = file->read(now_ns);
        return Reading{.watts = static_cast<double>(microwatts.count) * 1e-6, .error = microwatts.error};
      },
      [file](int error) { return file->explain(error); });
}

}  // namespace

AmdGpus list_amd_gpus(const Settings& settings, const std::vector<std::uint64_t>& library_addresses) {
  AmdGpus found;
  // An APU's reading includes its CPU cores, so it overlaps the package, or the estimate of that. Its name
  // says so too, for the CSV files that hold nothing else.
  const auto add = [&](AmdGpu gpu, bool is_integrated) {
    gpu.channel = named(is_integrated ? domain::amd_apu : domain::amd_gpu, std::to_string(found.gpus.size()),
                        gpu.channel);
    if (is_integrated) gpu.channel.limit_watts = 0;
    found.gpus.push_back(std::move(gpu));
  };
  for (const GpuCard& card : list_gpu_cards(settings, {"amdgpu"}))
    add({describe_gpu_card(settings, card), card.pci_address, card}, is_apu(card));
  for (const std::uint64_t address : library_addresses) {
    const auto is_it = [&](const AmdGpu& gpu) { return gpu.pci_address == address; };
    if (std::none_of(found.gpus.begin(), found.gpus.end(), is_it))
      add({{.slow = true}, address}, is_apu_outside_the_root(address));
  }
  const auto is_discrete = [](const AmdGpu& gpu) { return gpu.channel.kind == Kind::gpu; };
  if (std::none_of(found.gpus.begin(), found.gpus.end(), is_discrete)) return found;
  keep_visible(settings, found);
  pair_dies(found);
  return found;
}

std::unique_ptr<Sensor> open_amd_gauge(const AmdGpu& gpu) {
  const GpuCard& card = *gpu.card;
  std::unique_ptr<Sensor> gauge;
  for (const char* file : {"power1_average", "power1_input"}) {
    if (!card.has(file) || (gauge && gauge->channel.problem.empty())) continue;
    gauge = tried(letting_it_sleep(card, open_microwatts(gpu.channel, card.hwmon_folder + "/" + file)));
  }
  if (gauge) return gauge;
  return unreadable_sensor(gpu.channel, card.hwmon_folder + " has no power1_average or power1_input");
}

}  // namespace joules::source
