// The interface behind which every energy source sits. A source is a function from Settings to a Finding.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "domain/catalogue.hpp"
#include "domain/warning.hpp"
#include "source/settings.hpp"

namespace joules::source {

enum class Method {
  counter,  ///< Reading::count rises with energy
  gauge,    ///< Reading::watts is the power now
  model,    ///< Reading::watts estimates the mean power since the previous reading
};

/// What a sensor measures. Sensors of one name, such as the dies of a socket, add up to one domain.
struct Channel {
  std::string name;
  Kind kind = Kind::part;
  Method method = Method::counter;
  double resolution_seconds = 1e-3;
  double joules_per_count = 1e-6;
  /// The count at which the counter is back at 0. Unknown if 0: a decrease is then a gap.
  std::uint64_t modulus = 0;
  /// The highest power limit that the device tells; 0 if it tells none.
  double limit_watts = 0;
  /// The limit that an NVIDIA GPU is held to now; 0 for any other device.
  double enforced_watts = 0;
  /// A read may take milliseconds.
  bool slow = false;
  /// A read through a descriptor that the program has reused would do harm: a pipe's takes its bytes away.
  bool is_stream = false;
  /// Its device may be switched off unseen, so that no energy is a true reading.
  bool may_rest = false;
  /// False for a GPU that this job may not use.
  bool belongs_to_job = true;
  /// What a stand-in for the packages includes besides them.
  bool covers_dram = false;
  bool covers_gpus = false;
  /// Tells a GPU from every other in a cluster. Discovery makes one where the source has none.
  std::string uuid;
  /// The reason why the sensor cannot be read at all; empty if it can.
  std::string problem;
  /// What it never sees, if it gives only a lower bound of its domain.
  std::string blind_spot;
  /// A few words for its row, where its name would mislead about what it covers.
  std::string note;

  std::string source;     ///< set by discovery
  bool in_total = false;  ///< set by discovery
};

/// `channel`, with the name, the kind and the extent that the catalogue gives.
Channel named(const domain::Family& family, std::string_view number, Channel channel = {});

struct Reading {
  std::uint64_t count = 0;
  /// Beside a count, what the same device's gauge shows; 0 if that was not read.
  double watts = 0;
  /// 0, or a code for Sensor::explain.
  int error = 0;
  /// How often so far the count has missed some energy.
  std::uint32_t losses = 0;
  /// The time between two values, from a gauge that finds it out only as they come.
  double step_seconds = 0;
  /// Its driver has switched the device off, so it was not asked, and uses nothing.
  bool is_asleep = false;
};

class Sensor {
 public:
  explicit Sensor(Channel description) : channel(std::move(description)) {}
  Sensor(const Sensor&) = delete;
  Sensor& operator=(const Sensor&) = delete;
  virtual ~Sensor() = default;

  /// The caller holds a lock, and never reads a channel that has a problem.
  virtual Reading read(std::int64_t now_ns) noexcept = 0;
  /// Any thread may call this.
  virtual std::string explain(int error) const = 0;
  /// A slow sensor's chance for what must not happen under the lock. It comes before each read and poll.
  virtual void watch() noexcept {}

  Channel channel;
};

using Sensors = std::vector<std::unique_ptr<Sensor>>;

/// `read` may throw only std::bad_alloc.
std::unique_ptr<Sensor> make_sensor(Channel channel, std::function<Reading(std::int64_t now_ns)> read,
                                    std::function<std::string(int error)> explain);

/// Reads it once, and gives an unreadable one in its place if that fails.
std::unique_ptr<Sensor> tried(std::unique_ptr<Sensor> sensor);

/// Keeps a domain that exists but cannot be read in the results, as `unavailable`.
std::unique_ptr<Sensor> unreadable_sensor(Channel channel, std::string problem);

/// Keeps a GPU that this job may not use in the results, without ever asking it.
std::unique_ptr<Sensor> other_jobs_gpu(Channel channel);

/// Whether a package, or a whole-machine meter that can stand in for it, can be read.
bool can_read_cpu(const Sensors& sensors);

/// Sets each channel's `in_total`.
void mark_total(Sensors& sensors);

struct Finding {
  Sensors sensors;
  /// Why some or all of this source cannot be used, and what would mend it.
  std::string reason;
  std::string fix;
  /// These warnings are repeated in every result.
  domain::Warnings warnings;
  /// Only `joules doctor` shows these.
  domain::Warnings cautions;
  /// The job may use a device of this source, which fails so early that it has not even a sensor.
  bool leaves_out_devices = false;
};

}  // namespace joules::source
