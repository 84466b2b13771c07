#include <algorithm>

#include "domain/measurement.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"
#include "store/run_json.hpp"

namespace joules::store {
namespace saved_json {
namespace {

std::vector<attribute::Window> read_windows(const json& readings) {
  std::vector<attribute::Window> windows;
  for (const json& row : array(readings, "periods")) {
    auto numbers = row.get<std::array<double, 5>>();
    for (double& value : numbers) value = checked_number(value, "readings");
    const auto [seconds, joules, program_seconds, profiler_seconds, other_seconds] = numbers;
    const std::int64_t start_ns = windows.empty() ? 0 : windows.back().end_ns;
    if (std::min({seconds, joules, program_seconds, profiler_seconds}) < 0 ||
        os::to_seconds(start_ns) + seconds > os::to_seconds(max_recording_ns))
      throw Error("a period of \"readings\" is impossible");
    windows.push_back({.start_ns = start_ns,
                       .end_ns = start_ns + os::to_ns(seconds),
                       .joules = joules,
                       .activities = {{.cpu_seconds = program_seconds}},
                       .running_seconds = std::min(seconds, program_seconds),
                       .profiler_cpu_seconds = profiler_seconds,
                       .other_cpu_seconds = other_seconds,
                       .domain_joules = {joules}});
  }
  return windows;
}

detail::DomainData as_one_domain(const Measurement& measurement) {
  detail::DomainData sum{.kind = Kind::package,
                         .joules = measurement.joules(),
                         .quality = measurement.quality(),
                         .in_total = true};
  for (const Domain& domain : measurement.domains()) {
    sum.name += (sum.name.empty() ? "" : " + ") + domain.name();
    sum.source = domain.source();
    sum.method = detail::Access::data(domain).method;
    sum.resolution_seconds = std::max(sum.resolution_seconds, domain.resolution_seconds());
    if (sum.reason.empty()) sum.reason = domain.reason();
  }
  if (sum.name.empty()) sum.name = "cpu";
  return sum;
}

cluster::RankRecording read_table_keys(const json& document) {
  check_kind(document);
  require(document, "readings");
  const json& readings = member(document, "readings");
  cluster::RankRecording table{{.run = read_run_keys(document),
                                .start_unix_ns = clock_reading_ns(readings, "start_unix_ns", max_unix_ns)}};
  profile::Run& run = table.run;

  const detail::DomainData domain = as_one_domain(run.measurement);
  run.measurement = detail::Access::make({domain}, run.measurement.seconds(), {}, run.context());
  table.domain_names = {domain.name};
  const auto windows = std::make_shared<const std::vector<attribute::Window>>(read_windows(readings));
  table.end_ns = windows->empty() ? 0 : windows->back().end_ns;
  table.read_windows = [windows] {
    return [windows, next = std::size_t{0}]() mutable {
      return next < windows->size() ? std::optional((*windows)[next++]) : std::nullopt;
    };
  };
  for (const json& row : array(document, "regions")) {
    require(row, "name");
    table.regions.push_back({string(row, "name"),
                             static_cast<std::uint64_t>(std::clamp(number(row, "calls", 0), 0.0, 1e18)),
                             amount(row, "seconds"), amount(row, "joules"), amount(row, "self_joules"),
                             enumerator(row, "quality", Quality::unavailable)});
  }
  return table;
}

}  // namespace
}  // namespace saved_json

std::optional<cluster::RankRecording> read_region_table(const std::string& path) {
  const std::string content = os::read_text(path);
  return saved_json::reading(
      path, "give a table as JOULES_REGIONS wrote it", [&]() -> std::optional<cluster::RankRecording> {
        const nlohmann::json document = nlohmann::json::parse(saved_json::checked_text(content));
        if (saved_json::member(document, "kind") != "regions" ||
            saved_json::member(document, "rank").is_null())
          return std::nullopt;
        return saved_json::read_table_keys(document);
      });
}

}  // namespace joules::store
