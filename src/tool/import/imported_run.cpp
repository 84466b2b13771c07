#include "import/imported_run.hpp"

#include "compare/study.hpp"

namespace joules::import {

using detail::DomainData;

DomainData make_domain(const std::string& name, double joules, double seconds,
                       std::optional<Quality> quality) {
  const domain::Family& family = domain::family_of(name);
  DomainData domain{
      .name = name,
      .kind = family.kind,
      .joules = joules,
      .quality = quality.value_or(&family == &domain::estimated_cpu ? Quality::estimated : Quality::measured),
      .source = "csv",
      .resolution_seconds = family.step_seconds};
  if (!quality && domain.resolution_seconds > 0) {
    if (domain::is_too_short(seconds, domain.resolution_seconds)) {
      domain.quality = Quality::unresolved;
    } else if (joules == 0) {
      domain.reason = "it is 0, which means a frozen counter";
      domain.quality = Quality::unavailable;
    }
  }
  if (!(joules >= 0)) {
    domain.reason =
        joules < 0 ? "it is negative, which means an uncorrected wrap (overflow) of the counter" : "N/A";
    domain.quality = Quality::unavailable;
  }
  if (domain.quality == Quality::unavailable) domain.joules = NAN;
  return domain;
}

DomainData make_foreign_domain(const std::string& name, Kind kind, double joules,
                               const std::string& estimate) {
  DomainData domain =
      make_domain(name, joules, NAN, estimate.empty() ? Quality::measured : Quality::estimated);
  domain.kind = kind;
  domain.in_total = true;
  if (domain.quality == Quality::estimated) domain.reason = estimate;
  return domain;
}

profile::Run make_run(std::vector<DomainData> domains, double seconds, domain::Context context) {
  if (seconds < 0) throw Error("its time is negative; correct or remove it");
  return {.measurement = detail::Access::make(std::move(domains), seconds, {}, std::move(context)),
          .ledger = {NAN, NAN, NAN, NAN, NAN},
          .program_cpu_seconds = NAN};
}

compare::Series& add_series(compare::Trial& trial, const std::string& label,
                            const std::vector<std::pair<std::string, std::string>>& levels, profile::Run run,
                            std::string origin) {
  compare::Series& series = trial.series.emplace_back(compare::Series{.name = label, .side = label});
  for (const auto& [name, level] : levels) {
    if (!series.parameters.emplace(name, level).second || level.empty()) continue;
    series.name += (series.name.empty() ? "" : ", ") + compare::level_text(name, level);
  }
  series.add(std::move(run), std::move(origin));
  return series;
}

std::set<std::string> readable_names(const std::vector<DomainData>& domains) {
  std::set<std::string> names;
  for (const DomainData& domain : domains) {
    if (domain.quality != Quality::unavailable) names.insert(domain.name);
  }
  return names;
}

std::vector<bool> count_by_name(const std::vector<DomainData>& domains,
                                const std::set<std::string>& readable) {
  std::vector<domain::Extent> extents;
  for (const DomainData& each : domains) {
    const bool is_whole_machine = each.kind == Kind::machine;
    extents.push_back({each.kind, domain::family_of(each.name).preference, readable.contains(each.name),
                       is_whole_machine, is_whole_machine});
  }
  return domain::choose_total(extents);
}

void infer_totals(std::span<profile::Run> runs) {
  std::set<std::string> readable;
  for (const profile::Run& run : runs) readable.merge(readable_names(domain::domains_of(run.measurement)));
  for (profile::Run& run : runs) {
    if (!run.is_total_inferred) continue;
    std::vector<DomainData> domains = domain::domains_of(run.measurement);
    const std::vector<bool> in_total = count_by_name(domains, readable);
    for (std::size_t index = 0; index < domains.size(); ++index) domains[index].in_total = in_total[index];
    run.measurement = detail::Access::make(std::move(domains), run.measurement.seconds(), {}, {});
  }
}

}  // namespace joules::import
