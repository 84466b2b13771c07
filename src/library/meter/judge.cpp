#include "meter/judge.hpp"

#include <utility>

#include "domain/measurement.hpp"
#include "meter/quality_warnings.hpp"
#include "os/system.hpp"
#include "source/plausibility.hpp"
#include "text/units.hpp"

namespace joules::meter {
namespace {

using detail::DomainData;
using source::Method;

const char* method_name(Method method) {
  if (method == Method::counter) return "counter";
  return method == Method::gauge ? "integrated power" : "model";
}

std::string explain_gap(const source::Sensor& sensor, const Sum& sum) {
  switch (sum.gap) {
    case Gap::read_failed:
      return sensor.explain(sum.error);
    case Gap::reset:
      return sensor.channel.modulus == 0 ? "its counter was reset, or wrapped around at an unknown maximum"
                                         : "its counter was reset";
    case Gap::jump:
      return "its counter jumped by more than " + text::watts(source::most_watts(sensor.channel)) +
             " can explain, so that jump is left out";
    case Gap::impossible_power:
      return "it read 0 W, or more than the " + text::watts(source::most_watts(sensor.channel)) +
             " that it can draw, and that reading is left out";
    case Gap::suspended:
      return "the machine was suspended meanwhile, and the time around its sleep is left out";
    case Gap::too_late:
      return sensor.channel.method == Method::counter
                 ? "its counter went unread for long enough to hide a wrap (an overflow to 0), so energy may "
                   "be missing; was the process stopped?"
                 : "its power went unread for more than 2 s, so energy may be missing; was the process "
                   "stopped?";
    case Gap::froze:
      return "its counter is frozen: it stopped moving";
    case Gap::missed:
      return sensor.channel.kind == Kind::gpu
                 ? "the GPU woke from sleep, and was opened too late to see all of its work"
                 : "the tool that writes the power file paused, restarted or left a sample without a value";
    case Gap::closed:
      return "the program closed the descriptors that Joules reads; close them before the first meter or "
             "region";
    case Gap::none:
      break;
  }
  return {};
}

DomainData judge_sensor(const source::Sensor& sensor, const Sum& sum, const Timing& timing,
                        double resolution_seconds) {
  const source::Channel& channel = sensor.channel;
  DomainData domain{.name = channel.name,
                    .kind = channel.kind,
                    .source = channel.source,
                    .method = method_name(channel.method),
                    .uuid = channel.uuid,
                    .note = channel.note,
                    .in_total = channel.in_total,
                    .resolution_seconds = resolution_seconds};
  const auto verdict = [&](Quality quality, std::string reason) {
    domain.quality = quality;
    domain.reason = std::move(reason);
    if (quality != Quality::unavailable) domain.joules = sum.joules;
    return domain;
  };
  if (!channel.problem.empty()) return verdict(Quality::unavailable, channel.problem);
  if (timing.intervals == 0) return verdict(Quality::unavailable, domain::never_started_reason);
  if (channel.method == Method::model) return verdict(Quality::estimated, "no CPU counter is read");
  if (sum.gap != Gap::none) {
    return verdict(sum.joules > 0 ? Quality::incomplete : Quality::unavailable, explain_gap(sensor, sum));
  }
  if (!sum.was_awake) return verdict(Quality::measured, "");
  const double seconds = os::to_seconds(timing.total_ns);
  if (domain::is_too_short(seconds / static_cast<double>(timing.intervals), resolution_seconds)) {
    return verdict(Quality::unresolved,
                   "the interval is shorter than two steps of " + text::seconds(resolution_seconds) +
                       ", the time between the counter's updates, so the value is unreliable; repeat the "
                       "work inside the interval, as joules::bench does");
  }
  if (sum.joules == 0 && !channel.may_rest)
    return verdict(Quality::unavailable, "it is frozen: it counted nothing in " + text::seconds(seconds));
  if (!channel.blind_spot.empty()) return verdict(Quality::incomplete, channel.blind_spot);
  return verdict(Quality::measured, "");
}

}  // namespace

Measurement judge(const Machine& machine, std::span<const Sum> sums, const Timing& timing,
                  domain::Warnings warnings) {
  const source::Discovery& discovery = machine.discovery();
  std::vector<DomainData> domains;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    domain::add_by_name(domains, judge_sensor(*discovery.sensors[index], sums[index], timing,
                                              machine.resolution_seconds(index)));
  }
  domain::append(warnings, discovery.warnings);
  domain::append(warnings, quality_warnings(machine, domains, sums));
  domain::Context context = machine.context();
  context.start_unix_ns = timing.start_unix_ns;
  return detail::Access::make(std::move(domains), os::to_seconds(timing.total_ns), std::move(warnings),
                              std::move(context));
}

void require_measured(const Machine& machine) {
  const auto refuse = [](const std::string& cause) {
    throw Error("a measurement is required, but " + cause + "; `joules doctor` shows why, and the fix");
  };
  if (machine.context().sources.empty()) refuse("no source can be read");
  for (const source::SourceStatus& status : machine.discovery().sources) {
    if (status.leaves_out_devices) refuse("the GPUs of " + status.name + " cannot be read: " + status.reason);
  }
  for (const auto& sensor : machine.discovery().sensors) {
    const source::Channel& channel = sensor->channel;
    if (channel.method == Method::model) refuse("no CPU counter can be read");
    if (channel.in_total && !channel.problem.empty())
      refuse(channel.name + " is unavailable: " + channel.problem);
    if (channel.in_total && !channel.blind_spot.empty())
      refuse(channel.name + " is incomplete: " + channel.blind_spot);
  }
}

}  // namespace joules::meter
