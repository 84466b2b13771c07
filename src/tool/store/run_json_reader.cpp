#include <chrono>
#include <climits>

#include "domain/measurement.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/json_fields.hpp"
#include "store/run_json.hpp"
#include "text/number.hpp"

namespace joules::store {
namespace saved_json {
namespace {

std::int64_t parse_utc_ns(const std::string& time) {
  using namespace std::chrono;
  const auto field = [&](std::size_t at, std::size_t size) {
    return static_cast<int>(text::parse_unsigned(std::string_view(time).substr(at, size)).value_or(0));
  };
  if (time.size() < 19 || field(0, 4) < 1970 || field(0, 4) > 2250) return 0;
  const sys_days date = year(field(0, 4)) / field(5, 2) / field(8, 2);
  return nanoseconds(date.time_since_epoch() + hours(field(11, 2)) + minutes(field(14, 2)) +
                     seconds(field(17, 2)))
      .count();
}

domain::PowerModel read_model(const json& object) {
  domain::PowerModel model{.basis = string(object, "basis"),
                           .tdp_watts_per_socket = number(object, "tdp_watts_per_socket"),
                           .processors = number(object, "processors", 1),
                           .calibration_file = string(object, "calibration_file")};
  if (const json& range = array(object, "range_factors"); !range.empty()) {
    model.range_factors = {checked_number(range.at(0).get<double>(), "range_factors"),
                           checked_number(range.at(1).get<double>(), "range_factors")};
  }
  for (const json& point : array(object, "curve")) {
    const double load = checked_number(point.at(0).get<double>(), "curve");
    const double watts = checked_number(point.at(1).get<double>(), "curve");
    if (watts < 0 || (!model.curve.empty() && load <= model.curve.back().load))
      throw Error("the estimate's \"curve\" is out of order");
    model.curve.push_back({load, watts});
  }
  if (model.curve.size() < 2 || model.curve.front().load != 0 || model.curve.back().load != 1)
    throw Error("the estimate's \"curve\" does not run from load 0 to load 1");
  return model;
}

domain::Platform read_platform(const json& object) {
  domain::Platform platform{.kernel = string(object, "kernel"),
                            .memory_bytes = amount(object, "memory_bytes")};
  if (!member(object, "turbo").is_null()) platform.turbo = boolean(object, "turbo");
  for (const json& limit : array(object, "power_limits")) {
    platform.power_limits.push_back(
        {string(limit, "domain"), amount(limit, "long_term_watts"), amount(limit, "short_term_watts")});
  }
  return platform;
}

domain::Context read_context(const json& object) {
  domain::Context context{.version = string(object, "version"),
                          .host = string(object, "host"),
                          .cpu = {.name = string(object, "cpu"),
                                  .sockets = count(object, "sockets", 1),
                                  .threads = count(object, "threads", 1),
                                  .is_guest = boolean(object, "virtual_machine")},
                          .governor = string(object, "governor"),
                          .power_supply = string(object, "power_supply"),
                          .sources = strings(object, "sources"),
                          .start_unix_ns = parse_utc_ns(string(object, "start_time")),
                          .platform = read_platform(object)};
  if (const json& model = member(object, "estimate"); !model.is_null()) context.estimate = read_model(model);
  return context;
}

detail::DomainData read_domain(const json& object) {
  require(object, "name");
  require(object, "in_total");
  detail::DomainData domain{.name = string(object, "name"),
                            .kind = enumerator(object, "kind", Kind::part),
                            .joules = number(object, "joules"),
                            .quality = enumerator(object, "quality", Quality::unavailable),
                            .reason = string(object, "reason"),
                            .source = string(object, "source"),
                            .method = string(object, "method"),
                            .uuid = string(object, "uuid"),
                            .note = string(object, "note"),
                            .in_total = boolean(object, "in_total"),
                            .resolution_seconds = amount(object, "resolution_seconds", 0)};
  if (domain.joules < 0) domain.reason = "it is negative";
  if (!(domain.joules >= 0)) domain.quality = Quality::unavailable;
  if (domain.quality == Quality::unavailable) domain.joules = NAN;
  return domain;
}

// An id that is null reads as 0.
int read_id(const json& object, const char* key) {
  return static_cast<int>(std::fmin(amount(object, key, 0), INT_MAX));
}

std::vector<profile::NamedProcess> read_named_processes(const json& object, const char* key) {
  std::vector<profile::NamedProcess> processes;
  for (const json& each : array(object, key)) {
    processes.push_back(
        {read_id(each, "pid"), string(each, "name"), amount(each, "cpu_seconds", 0), amount(each, "joules")});
  }
  return processes;
}

profile::TaskRow read_process_row(const json& object) {
  return {{amount(object, "margin_joules"),
           boolean(object, "power_resolved") ? profile::Power::resolved : profile::Power::unresolved},
          read_id(object, "pid"),
          read_id(object, "parent"),
          0,
          string(object, "name"),
          strings(object, "arguments"),
          "",
          static_cast<std::uint64_t>(read_id(object, "count")),
          {amount(object, "joules"), amount(object, "cpu_seconds", 0)}};
}

}  // namespace

domain::Warnings read_warnings(const json& object) {
  const std::vector<std::string> texts = strings(object, "warnings");
  const std::vector<std::string> codes = strings(object, "warning_codes");
  domain::Warnings warnings;
  for (const std::string& text : texts)
    warnings.push_back({codes.size() == texts.size() ? codes[warnings.size()] : "", text});
  return warnings;
}

domain::Rank read_rank_keys(const json& object) {
  for (const char* key : {"number", "host"}) require(object, key);
  if (!object.contains("count")) require(object, "count");
  domain::Rank rank{.launcher = string(object, "launcher"),
                    .job = domain::safe_in_file_name(string(object, "job")),
                    .number = count(object, "number", 0),
                    .count = count(object, "count", domain::unknown_rank_count),
                    .host = string(object, "host"),
                    .allotted_cpus = count(object, "allotted_cpus", 0),
                    .unix_ns = clock_reading_ns(object, "unix_ns", max_unix_ns),
                    .monotonic_ns = clock_reading_ns(object, "monotonic_ns", max_uptime_ns)};
  const int most_ranks = member(object, "count").is_null() ? domain::max_rank_count : rank.count;
  if (rank.number >= most_ranks || rank.count > domain::max_rank_count)
    throw Error("there is no rank " + std::to_string(rank.number) + " of " + std::to_string(rank.count));
  return rank;
}

profile::Run read_run_keys(const json& object) {
  // It is null for a run of a tool that keeps no time.
  if (!object.contains("seconds")) require(object, "seconds");
  require(object, "domains");
  check_count(array(object, "domains").size(), max_saved_domains, "domains");
  std::vector<detail::DomainData> domains;
  for (const json& domain : array(object, "domains")) domains.push_back(read_domain(domain));
  const json& context = member(object, "context");
  const json& ledger = member(object, "ledger");
  profile::Run run{.command = strings(object, "arguments"),
                   .measurement = detail::Access::make(std::move(domains), amount(object, "seconds"),
                                                       read_warnings(object), read_context(context)),
                   .ledger = {amount(object, "program_joules"), number(ledger, "other"),
                              number(ledger, "profiler"), number(ledger, "idle"), number(ledger, "gpu")},
                   .program_margin_joules = amount(object, "program_margin_joules"),
                   .program_cpu_seconds = amount(object, "program_cpu_seconds"),
                   .work = amount(object, "work"),
                   .carbon_grams_per_kwh = amount(object, "carbon_grams_per_kwh"),
                   .warnings = read_warnings(object),
                   .attached = read_named_processes(object, "attached"),
                   .is_driven = boolean(object, "driven"),
                   .other_processes = read_named_processes(object, "other_processes")};
  if (!member(object, "processes").is_null()) {
    run.processes.emplace();
    for (const json& process : array(object, "processes"))
      run.processes->push_back(read_process_row(process));
  }
  if (member(object, "kind") == "regions") {
    run.command = {"regions"};
    run.ledger.program = amount(ledger, "program");
    run.ledger.gpu = 0;
  }
  if (run.command.empty() && !string(object, "command").empty()) run.command = {string(object, "command")};
  if (const double status = number(object, "exit_status"); std::abs(status) <= INT_MAX)
    run.exit_status = static_cast<int>(status);
  if (const json& rank = member(object, "rank"); !rank.is_null()) run.rank = read_rank_keys(rank);
  if (const double watts = amount(context, "baseline_watts"); !std::isnan(watts)) {
    run.baseline = {.watts = watts,
                    .margin_watts = number(object, "net_margin_joules") / run.measurement.seconds(),
                    .cpu_watts = NAN};
  }
  return run;
}

void check_kind(const json& document) {
  if (number(document, "format", 1) > 1) throw Error("a newer version of Joules wrote it");
  const std::string kind = string(document, "kind");
  if (!kind.empty() && !document.contains("domains"))
    throw Error("it is of kind " + text::quoted(kind) + ", and has no \"domains\"");
}

}  // namespace saved_json

domain::Rank read_rank(std::string_view content, const std::string& file_name) {
  return saved_json::reading(file_name, "record it anew", [&] {
    return saved_json::read_rank_keys(nlohmann::json::parse(saved_json::checked_text(content)));
  });
}

profile::Run read_run(std::string_view json, const std::string& file_name) {
  compare::Trial trial = read_runs_json(json, file_name);
  if (trial.series.size() != 1 || trial.series[0].runs.size() != 1)
    throw Error(text::quoted(file_name) + " does not hold a single run; try `joules compare --from`");
  return std::move(trial.series[0].runs[0]);
}

}  // namespace joules::store
