#include "source/sensor.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include "os/system.hpp"

namespace joules::source {
namespace {

class FunctionSensor final : public Sensor {
 public:
  FunctionSensor(Channel description, std::function<Reading(std::int64_t)> reader,
                 std::function<std::string(int)> explainer)
      : Sensor(std::move(description)), read_(std::move(reader)), explain_(std::move(explainer)) {}

  Reading read(std::int64_t now_ns) noexcept override {
    try {
      return read_(now_ns);
    } catch (const std::bad_alloc&) {
      return {.error = out_of_memory};
    }
  }
  std::string explain(int error) const override {
    return error == out_of_memory ? "out of memory" : explain_(error);
  }

 private:
  static constexpr int out_of_memory = std::numeric_limits<int>::min();

  std::function<Reading(std::int64_t)> read_;
  std::function<std::string(int)> explain_;
};

}  // namespace

Channel named(const domain::Family& family, std::string_view number, Channel channel) {
  channel.name = std::string(family.stem).append(number);
  channel.kind = family.kind;
  if (family.kind == Kind::machine) channel.covers_dram = channel.covers_gpus = true;
  return channel;
}

bool can_read_cpu(const Sensors& sensors) {
  return std::any_of(sensors.begin(), sensors.end(), [](const auto& sensor) {
    const Channel& channel = sensor->channel;
    return channel.problem.empty() && (channel.kind == Kind::package || channel.kind == Kind::machine);
  });
}

void mark_total(Sensors& sensors) {
  std::vector<domain::Extent> extents;
  for (const auto& sensor : sensors) {
    const Channel& channel = sensor->channel;
    extents.push_back({channel.kind, domain::family_of(channel.name).preference, channel.problem.empty(),
                       channel.covers_dram, channel.covers_gpus, channel.belongs_to_job});
  }
  const std::vector<bool> in_total = domain::choose_total(extents);
  for (std::size_t index = 0; index < sensors.size(); ++index)
    sensors[index]->channel.in_total = in_total[index];
}

std::unique_ptr<Sensor> make_sensor(Channel channel, std::function<Reading(std::int64_t)> read,
                                    std::function<std::string(int)> explain) {
  return std::make_unique<FunctionSensor>(std::move(channel), std::move(read), std::move(explain));
}

std::unique_ptr<Sensor> tried(std::unique_ptr<Sensor> sensor) {
  const int error = sensor->read(os::monotonic_ns()).error;
  if (error == 0) return sensor;
  return unreadable_sensor(sensor->channel, sensor->explain(error));
}

std::unique_ptr<Sensor> unreadable_sensor(Channel channel, std::string problem) {
  channel.problem = problem;
  return make_sensor(
      std::move(channel), [](std::int64_t /*now_ns*/) { return Reading{.error = -1}; },
      [problem = std::move(problem)](int /*error*/) { return problem; });
}

std::unique_ptr<Sensor> other_jobs_gpu(Channel channel) {
  channel.note = "not this job's";
  return unreadable_sensor(std::move(channel), "this job is not allowed to use this GPU, so it is not read");
}

}  // namespace joules::source
