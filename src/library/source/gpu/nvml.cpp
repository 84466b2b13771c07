// NVIDIA GPUs through NVML: the energy counter, else the instant power, else the averaged power.
#include "source/gpu/nvml.hpp"

#include <algorithm>
#include <array>

#include "source/cpu/cpu_info.hpp"
#include "source/gpu/cuda_visibility.hpp"
#include "source/gpu/nvml_api.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

constexpr int cores_of_a_grace = 72;

template <typename Function, typename... Arguments>
int call(Function* function, Arguments... arguments) {
  return function != nullptr ? function(arguments...) : nvml::function_not_found;
}

struct Session {
  explicit Session(const os::DynamicLibrary& library) {
    // The names without _v2 are older functions that behave differently.
    library.find("nvmlInit_v2", api.init);
    library.find("nvmlShutdown", api.shutdown);
    library.find("nvmlErrorString", api.error_string);
    library.find("nvmlDeviceGetCount_v2", api.device_count);
    library.find("nvmlDeviceGetHandleByIndex_v2", api.device_by_index);
    library.find("nvmlDeviceGetHandleByUUID", api.device_by_uuid);
    library.find("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", api.parent_of_mig_device);
    library.find("nvmlDeviceGetName", api.name);
    library.find("nvmlDeviceGetUUID", api.uuid);
    library.find("nvmlDeviceGetTotalEnergyConsumption", api.energy_mj);
    library.find("nvmlDeviceGetFieldValues", api.field_values);
    library.find("nvmlDeviceGetPowerUsage", api.power_mw);
    library.find("nvmlDeviceGetEnforcedPowerLimit", api.enforced_limit_mw);
    library.find("nvmlDeviceGetPowerManagementLimitConstraints", api.limit_range_mw);
    init_status = call(api.init);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (init_status == nvml::success) call(api.shutdown);
  }

  std::string explain(int status) const {
    const char* text = api.error_string != nullptr ? api.error_string(status) : nullptr;
    return "NVML error " + std::to_string(status) + (text != nullptr ? std::string(": ") + text : "");
  }

  std::string mig_parent_uuid(const std::string& mig_uuid) const {
    nvml::Device slice = nullptr;
    nvml::Device parent = nullptr;
    const bool found = call(api.device_by_uuid, mig_uuid.c_str(), &slice) == nvml::success &&
                       call(api.parent_of_mig_device, slice, &parent) == nvml::success;
    return found ? text_of(api.uuid, parent) : "";
  }

  // The limit in force can be raised at any time, up to the top of its range.
  void read_limits(nvml::Device device, Channel& channel) const {
    unsigned enforced_mw = 0;
    unsigned least_mw = 0;
    unsigned most_mw = 0;
    if (call(api.enforced_limit_mw, device, &enforced_mw) != nvml::success) enforced_mw = 0;
    if (call(api.limit_range_mw, device, &least_mw, &most_mw) != nvml::success) most_mw = 0;
    channel.enforced_watts = enforced_mw * 1e-3;
    channel.limit_watts = std::max(enforced_mw, most_mw) * 1e-3;
  }

  static std::string text_of(int (*query)(nvml::Device, char*, unsigned), nvml::Device device) {
    std::array<char, nvml::text_buffer_bytes + 1> text{};
    return call(query, device, text.data(), nvml::text_buffer_bytes) == nvml::success ? text.data() : "";
  }

  nvml::Api api{};
  int init_status = nvml::success;
};

using Query = Reading (*)(const nvml::Api&, nvml::Device);

Reading query_energy(const nvml::Api& api, nvml::Device device) {
  unsigned long long millijoules = 0;
  const int status = call(api.energy_mj, device, &millijoules);
  return {.count = millijoules, .error = status};
}

Reading query_instant_power(const nvml::Api& api, nvml::Device device) {
  nvml::FieldValue field{};
  field.field_id = nvml::field_instant_power_mw;
  if (const int status = call(api.field_values, device, 1, &field)) return {.error = status};
  if (field.status != nvml::success) return {.error = field.status};
  if (field.value_type == nvml::value_u32) return {.watts = field.as_u32 * 1e-3};
  if (field.value_type == nvml::value_u64) return {.watts = static_cast<double>(field.as_u64) * 1e-3};
  if (field.value_type == nvml::value_double) return {.watts = field.as_double * 1e-3};
  return {.error = nvml::not_supported};
}

Reading query_averaged_power(const nvml::Api& api, nvml::Device device) {
  unsigned milliwatts = 0;
  const int status = call(api.power_mw, device, &milliwatts);
  return {.watts = milliwatts * 1e-3, .error = status};
}

GpuSensors open_gpu(Channel channel, const std::shared_ptr<const Session>& session, nvml::Device device) {
  session->read_limits(device, channel);
  const auto open = [&](Query query, Method method) {
    auto sensor = make_sensor(
        channel, [=](std::int64_t /*now_ns*/) { return query(session->api, device); },
        [=](int error) { return session->explain(error); });
    sensor->channel.method = method;
    return tried(std::move(sensor));
  };
  GpuSensors gpu;
  gpu.counter = open(query_energy, Method::counter);
  gpu.gauge = open(query_instant_power, Method::gauge);
  // This is a one-second average on Ampere and later, but those have the instant power.
  gpu.averaging_gauge = open(query_averaged_power, Method::gauge);
  if (!gpu.gauge->channel.problem.empty()) gpu.gauge = std::move(gpu.averaging_gauge);
  return gpu;
}

// A GH200's counter is the whole module's, with the CPU in it, and only its power reading is the GPU's. The
// program may run on any module's CPU, so they make a total only if all are read, whoever has their GPUs.
void split_superchip(GpuSensors gpu, unsigned index, bool sees_all_modules, std::vector<GpuSensors>& gpus) {
  Channel& whole = gpu.counter->channel;
  whole = named(domain::superchip, std::to_string(index), whole);
  whole.limit_watts = whole.enforced_watts = 0;
  whole.belongs_to_job = true;
  whole.uuid.clear();
  if (whole.problem.empty() && sees_all_modules) gpus.emplace_back().counter = std::move(gpu.counter);
  gpus.emplace_back().gauge = std::move(gpu.gauge);
}

Finding explain_failure(const Session& session, int status, const Settings& settings) {
  Finding finding{.reason = session.explain(status)};
  if (status == nvml::version_mismatch) finding.fix = "The driver was upgraded while it was loaded: reboot.";
  const bool is_denied = status == nvml::no_permission || status == nvml::blocked_by_system;
  if (is_denied) {
    finding.fix =
        "Get access to /dev/nvidia*: join their group, or ask for a GPU (docker --gpus, srun --gpus).";
  }
  if (status == nvml::driver_not_loaded || status == nvml::library_not_found || status == nvml::gpu_not_found)
    return finding;
  finding.warnings.push_back({"no_nvml", "NVIDIA GPUs are not counted: " + finding.reason});
  // What NVML is denied, the job is denied too.
  finding.leaves_out_devices =
      !is_denied && settings.cuda_visible_devices != "" && settings.cuda_visible_devices != "-1";
  return finding;
}

struct ListedGpu {
  unsigned index = 0;
  nvml::Device device = nullptr;
  int status = nvml::success;
};

}  // namespace

Channel describe_nvidia_gpu(unsigned index) {
  return named(
      domain::nvidia_gpu, std::to_string(index),
      {.resolution_seconds = domain::nvidia_gpu.step_seconds, .joules_per_count = 1e-3, .slow = true});
}

GpuSensors open_nvidia_gpu(const os::DynamicLibrary& library, unsigned index) {
  const auto session = std::make_shared<const Session>(library);
  nvml::Device device = nullptr;
  const int status = session->init_status != nvml::success
                         ? session->init_status
                         : call(session->api.device_by_index, index, &device);
  if (status == nvml::success) return open_gpu(describe_nvidia_gpu(index), session, device);
  GpuSensors gpu;
  gpu.counter = unreadable_sensor(describe_nvidia_gpu(index), session->explain(status));
  return gpu;
}

Finding find_nvml_in(const os::DynamicLibrary& library, const Settings& settings) {
  const auto session = std::make_shared<const Session>(library);
  unsigned count = 0;
  const int failure =
      session->init_status != nvml::success ? session->init_status : call(session->api.device_count, &count);
  if (failure != nvml::success) return explain_failure(*session, failure, settings);

  std::vector<ListedGpu> listed;
  std::vector<CudaDevice> devices;
  for (unsigned index = 0; index < count; ++index) {
    nvml::Device device = nullptr;
    const int status = call(session->api.device_by_index, index, &device);
    // Another job's GPU, which CUDA does not number either.
    if (status == nvml::no_permission) continue;
    listed.push_back({index, device, status});
    devices.emplace_back();
    if (status == nvml::success)
      devices.back() = {Session::text_of(session->api.uuid, device),
                        Session::text_of(session->api.name, device)};
  }
  if (devices.empty())
    return {.reason = "NVML, NVIDIA's monitoring library, lists no GPU that this user may open"};
  const CudaVisibility visibility = find_visible_devices(
      settings, devices, [&](const std::string& mig) { return session->mig_parent_uuid(mig); });

  const auto is_superchip = [](const CudaDevice& device) { return text::contains(device.model, "GH200"); };
  const bool sees_all_modules = std::any_of(devices.begin(), devices.end(), is_superchip) &&
                                std::ssize(listed) * cores_of_a_grace >= read_cpu_info(settings).threads;
  std::vector<GpuSensors> gpus;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const auto [index, device, status] = listed[i];
    Channel channel = describe_nvidia_gpu(index);
    channel.uuid = devices[i].uuid;
    channel.belongs_to_job = visibility.visible[i];
    if (status != nvml::success) {
      gpus.emplace_back().counter = unreadable_sensor(channel, session->explain(status));
    } else if (is_superchip(devices[i])) {
      split_superchip(open_gpu(channel, session, device), index, sees_all_modules, gpus);
    } else if (channel.belongs_to_job) {
      gpus.push_back(open_gpu(channel, session, device));
    } else {
      gpus.emplace_back().counter = other_jobs_gpu(channel);
    }
  }
  Finding finding = choose_trusted(std::move(gpus));
  domain::append(finding.warnings, visibility.warnings);
  return finding;
}

}  // namespace joules::source
