#include "compare/metric_sample.hpp"

#include <map>

#include "domain/measurement.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

bool needs(Metric metric, Kind kind) {
  switch (metric) {
    case Metric::total:
      return true;
    case Metric::program:
      return domain::pool_of(kind) == domain::Pool::cpu;
    case Metric::package:
      return kind == Kind::package;
    case Metric::dram:
      return kind == Kind::dram;
    case Metric::gpu:
      return kind == Kind::gpu;
    case Metric::seconds:
      break;
  }
  return false;
}

// A lower bound would pass for a saving.
bool is_usable(const detail::DomainData& domain) {
  return !std::isnan(domain.joules) && domain.quality != Quality::incomplete;
}

struct SeriesDomain {
  Kind kind = Kind::part;
  bool is_ever_usable = false;
};

std::map<std::string, SeriesDomain> domains_in_total(const Series& series) {
  std::map<std::string, SeriesDomain> domains;
  for (const profile::Run& run : series.runs) {
    for (const Domain& domain : run.measurement.domains()) {
      if (!domain.in_total()) continue;
      domains[domain.name()].kind = domain.kind();
      domains[domain.name()].is_ever_usable |= is_usable(detail::Access::data(domain));
    }
  }
  return domains;
}

double value_of(const profile::Run& run, Metric metric, MetricSample& sample) {
  if (metric == Metric::seconds) return run.measurement.seconds() >= 0 ? run.measurement.seconds() : NAN;
  double joules = sample.domains.empty() ? NAN : 0;
  Quality worst = sample.quality;
  for (const std::string& name : sample.domains) {
    const detail::DomainData* domain = domain::find_domain(run.measurement, name);
    if (domain == nullptr || !domain->in_total || !is_usable(*domain)) return NAN;
    joules += domain->joules;
    worst = domain::quality_of_sum(worst, domain->quality);
  }
  sample.quality = worst;
  return metric == Metric::program && !sample.domains.empty() ? run.ledger.program : joules;
}

std::string metrics_that_need(Kind kind, const profile::Run& run) {
  std::vector<std::string> names;
  for (const Metric metric : all_metrics) {
    if (needs(metric, kind) && (metric != Metric::program || !std::isnan(run.ledger.program)))
      names.emplace_back(name_of(metric));
  }
  return text::join(names, ", ");
}

std::string describe_fault(const std::string& name, const detail::DomainData* domain) {
  if (domain == nullptr || !domain->in_total) return name + " is missing";
  return name + " is " + to_string(domain->quality) +
         (domain->reason.empty() ? "" : " (" + domain->reason + ")");
}

}  // namespace

std::vector<double> MetricSample::valid_values() const {
  std::vector<double> valid = values;
  std::erase_if(valid, [](double value) { return std::isnan(value); });
  return valid;
}

MetricSample sample_metric(const Series& series, Metric metric, bool per_work) {
  MetricSample sample;
  for (const auto& [name, domain] : domains_in_total(series)) {
    if (!needs(metric, domain.kind)) continue;
    if (domain.is_ever_usable) {
      sample.domains.insert(name);
    } else {
      sample.quality = Quality::incomplete;
      sample.lacks_a_domain = true;
    }
  }
  for (const profile::Run& run : series.runs) {
    const double value = value_of(run, metric, sample) / (per_work ? run.work : 1);
    sample.values.push_back(std::isfinite(value) && value >= 0 ? value : NAN);
  }
  return sample;
}

domain::Warnings describe_gaps(const Series& series, bool per_work) {
  domain::Warnings gaps;
  const auto domains = domains_in_total(series);
  for (const auto& [name, domain] : domains) {
    if (!domain.is_ever_usable)
      gaps.push_back({"lost_domain:" + name,
                      "no run of " + text::quoted(series.name) + " has a whole value for " + name});
  }
  for (std::size_t index = 0; index < series.runs.size(); ++index) {
    const profile::Run& run = series.runs[index];
    const auto leave_out = [&](const std::string& fault, const std::string& metrics) {
      gaps.push_back(
          {"run_left_out", series.origins[index] + ": " + fault + ", so that run is left out of " + metrics});
    };
    if (per_work && !(run.work > 0)) leave_out("no work was reported", "every metric");
    if (!(run.measurement.seconds() >= 0)) leave_out("the time is missing", "seconds");
    for (const auto& [name, expected] : domains) {
      const detail::DomainData* domain = domain::find_domain(run.measurement, name);
      if (expected.is_ever_usable && (domain == nullptr || !domain->in_total || !is_usable(*domain)))
        leave_out(describe_fault(name, domain), metrics_that_need(expected.kind, run));
    }
  }
  return gaps;
}

}  // namespace joules::compare
