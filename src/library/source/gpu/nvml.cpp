// NVIDIA GPUs through NVML: the energy counter, else the instant power, else the averaged power.
#include <array>

#include "source/gpu/counter_check.hpp"
#include "source/gpu/cuda_visibility.hpp"
#include "source/gpu/nvml_api.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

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

GpuSensors open_gpu(const Channel& channel, const std::shared_ptr<const Session>& session,
                    nvml::Device device) {
  const auto open = [&](Query query, Method method) {
    auto sensor = make_sensor(
        channel, [=](std::int64_t /*now_ns*/) { return query(session->api, device); },
        [=](int error) { return session->explain(error); });
    sensor->channel.method = method;
    return tried(std::move(sensor));
  };
  GpuSensors gpu{open(query_energy, Method::counter), open(query_instant_power, Method::gauge)};
  // This is a one-second average on Ampere and later, but those have the instant power.
  if (!gpu.gauge->channel.problem.empty()) gpu.gauge = open(query_averaged_power, Method::gauge);
  return gpu;
}

Finding explain_failure(const Session& session, int status) {
  Finding finding{.reason = session.explain(status)};
  if (status == nvml::version_mismatch) finding.fix = "The driver was upgraded while it was loaded: reboot.";
  if (status == nvml::no_permission || status == nvml::blocked_by_system) {
    finding.fix =
        "Get access to /dev/nvidia*: join their group, or ask for a GPU (docker --gpus, srun --gpus).";
  }
  const bool has_no_gpu =
      status == nvml::driver_not_loaded || status == nvml::library_not_found || status == nvml::gpu_not_found;
  if (!has_no_gpu) finding.warnings.push_back({"no_nvml", "NVIDIA GPUs are not counted: " + finding.reason});
  return finding;
}

}  // namespace

Finding find_nvml_in(const os::DynamicLibrary& library, const Settings& settings) {
  const auto session = std::make_shared<const Session>(library);
  if (session->init_status != nvml::success) return explain_failure(*session, session->init_status);
  unsigned count = 0;
  if (const int status = call(session->api.device_count, &count)) return explain_failure(*session, status);

  std::vector<GpuSensors> gpus;
  std::vector<CudaDevice> devices;
  for (unsigned index = 0; index < count; ++index) {
    Channel channel = named(
        domain::nvidia_gpu, std::to_string(index),
        {.resolution_seconds = domain::nvidia_gpu.step_seconds, .joules_per_count = 1e-3, .slow = true});
    nvml::Device device = nullptr;
    const int status = call(session->api.device_by_index, index, &device);
    // Another job's GPU, which CUDA does not number either.
    if (status == nvml::no_permission) continue;
    if (status == nvml::success) {
      channel.uuid = Session::text_of(session->api.uuid, device);
      devices.push_back({channel.uuid, Session::text_of(session->api.name, device)});
      gpus.push_back(open_gpu(channel, session, device));
    } else {
      devices.emplace_back();
      gpus.emplace_back().counter = unreadable_sensor(std::move(channel), session->explain(status));
    }
  }
  if (devices.empty()) return {.reason = "NVML lists no GPU that this user may open"};

  Finding finding = choose_trusted(std::move(gpus));
  const CudaVisibility visibility = find_visible_devices(
      settings, devices, [&](const std::string& mig) { return session->mig_parent_uuid(mig); });
  for (std::size_t i = 0; i < devices.size(); ++i)
    finding.sensors[i]->channel.belongs_to_job = visibility.visible[i];
  domain::append(finding.warnings, visibility.warnings);
  return finding;
}

}  // namespace joules::source
