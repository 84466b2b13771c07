#include "source/sensor.hpp"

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

}  // namespace joules::source
