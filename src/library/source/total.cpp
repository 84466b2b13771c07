#include "source/total.hpp"

namespace joules::source {
namespace {

const Channel* first_readable(const Sensors& sensors, Kind kind) {
  for (const auto& sensor : sensors) {
    if (sensor->channel.kind == kind && sensor->channel.problem.empty()) return &sensor->channel;
  }
  return nullptr;
}

// What replaces the packages: nothing if one can be read, else a whole-machine meter, else the estimate.
const Channel* find_stand_in(const Sensors& sensors) {
  const Channel* package = first_readable(sensors, Kind::package);
  if (package == nullptr) return first_readable(sensors, Kind::machine);
  return package->method == Method::model ? package : nullptr;
}

bool counts(const Channel& channel, const Channel* stand_in) {
  if (&channel == stand_in) return true;
  switch (channel.kind) {
    case Kind::package:
      return stand_in == nullptr;
    case Kind::dram:
      return stand_in == nullptr || (!stand_in->covers_dram && channel.problem.empty());
    case Kind::gpu:
      return channel.belongs_to_job && (stand_in == nullptr || !stand_in->covers_gpus);
    case Kind::machine:
    case Kind::part:
      break;
  }
  return false;
}

}  // namespace

bool can_read_cpu(const Sensors& sensors) {
  return first_readable(sensors, Kind::package) != nullptr ||
         first_readable(sensors, Kind::machine) != nullptr;
}

void choose_total(Sensors& sensors) {
  const Channel* stand_in = find_stand_in(sensors);
  for (auto& sensor : sensors) sensor->channel.in_total = counts(sensor->channel, stand_in);
}

}  // namespace joules::source
