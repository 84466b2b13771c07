#include "compare/metric_sample.hpp"

#include <map>

#include "domain/measurement.hpp"
#include "stats/moments.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

struct SeriesDomain {
  Kind kind = Kind::part;
  /// Only an external meter is compared without being in the total.
  bool in_total = false;
  bool is_ever_usable = false;
};

bool needs(Metric metric, const std::string& name, const SeriesDomain& part) {
  switch (metric) {
    case Metric::total:
    case Metric::net:
    case Metric::watts:
    case Metric::edp:
      return part.in_total;
    case Metric::program:
      return part.in_total && domain::pool_of(part.kind) == domain::Pool::cpu;
    case Metric::package:
      return part.in_total && part.kind == Kind::package;
    case Metric::dram:
      return part.in_total && part.kind == Kind::dram;
    case Metric::gpu:
      return part.in_total && part.kind == Kind::gpu;
    case Metric::external:
      return name == domain::external.stem;
    case Metric::seconds:
      break;
  }
  return false;
}

// A lower bound would pass for a saving.
bool is_usable(const detail::DomainData& domain) {
  return !std::isnan(domain.joules) && domain.quality != Quality::incomplete;
}

std::map<std::string, SeriesDomain> compared_domains(const Series& series) {
  std::map<std::string, SeriesDomain> domains;
  for (const profile::Run& run : series.runs) {
    for (const Domain& domain : run.measurement.domains()) {
      if (!domain.in_total() && domain.name() != domain::external.stem) continue;
      SeriesDomain& entry = domains[domain.name()];
      entry.kind = domain.kind();
      entry.in_total |= domain.in_total();
      entry.is_ever_usable |= is_usable(detail::Access::data(domain));
    }
  }
  return domains;
}

double joules_of(const profile::Run& run, bool must_be_in_total, MetricSample& sample) {
  double joules = sample.domains.empty() ? NAN : 0;
  Quality worst = sample.quality;
  for (const std::string& name : sample.domains) {
    const detail::DomainData* domain = domain::find_domain(run.measurement, name);
    if (domain == nullptr || (must_be_in_total && !domain->in_total) || !is_usable(*domain)) return NAN;
    joules += domain->joules;
    worst = domain::quality_of_sum(worst, domain->quality);
  }
  sample.quality = worst;
  return joules;
}

double value_of(const profile::Run& run, Metric metric, double work, MetricSample& sample) {
  const double seconds = run.measurement.seconds() >= 0 ? run.measurement.seconds() / work : NAN;
  if (metric == Metric::seconds) return seconds;
  const double joules = joules_of(run, metric != Metric::external, sample) / work;
  switch (metric) {
    case Metric::program:
      return std::isnan(joules) || run.ledger.program < 0 ? NAN : run.ledger.program / work;
    case Metric::net:
      return run.baseline ? joules - run.baseline->watts * seconds : NAN;
    case Metric::watts:
      return joules / seconds;
    case Metric::edp:
      return joules * seconds;
    default:
      return joules;
  }
}

std::string metrics_that_need(const std::string& name, const SeriesDomain& part, const profile::Run& run) {
  std::vector<std::string> names;
  for (const Metric metric :
       {Metric::total, Metric::program, Metric::package, Metric::dram, Metric::gpu, Metric::external}) {
    if (needs(metric, name, part) && (metric != Metric::program || !std::isnan(run.ledger.program)))
      names.emplace_back(name_of(metric));
  }
  return text::join(names, ", ");
}

std::string describe_fault(const std::string& name, const SeriesDomain& expected, const profile::Run& run) {
  const detail::DomainData* domain = domain::find_domain(run.measurement, name);
  if (domain == nullptr || (expected.in_total && !domain->in_total)) return name + " is missing";
  if (is_usable(*domain)) return "";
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
  for (const auto& [name, domain] : compared_domains(series)) {
    if (!needs(metric, name, domain)) continue;
    if (domain.is_ever_usable) {
      sample.domains.insert(name);
    } else {
      sample.quality = Quality::incomplete;
      sample.lacks_a_domain = true;
    }
  }
  stats::Moments baseline_margins;
  for (const profile::Run& run : series.runs) {
    const double work = !per_work ? 1 : run.work > 0 ? run.work : NAN;
    // Net energy can be negative by chance, and to leave such runs out would raise its mean.
    const double value = value_of(run, metric, work, sample);
    sample.values.push_back(std::isfinite(value) ? value : NAN);
    if (metric != Metric::net || !std::isfinite(value)) continue;
    sample.baseline_watts = run.baseline->watts;
    baseline_margins.add(std::fmax(0, run.net_margin_joules() / work));
  }
  sample.baseline_margin = baseline_margins.mean();
  return sample;
}

bool has_external_beside_total(const Series& series) {
  const auto domains = compared_domains(series);
  const auto external = domains.find(std::string(domain::external.stem));
  return external != domains.end() && !external->second.in_total;
}

domain::Warnings describe_gaps(const Series& series, bool per_work) {
  domain::Warnings gaps;
  const auto domains = compared_domains(series);
  const auto has_time = [](const profile::Run& run) { return run.measurement.seconds() >= 0; };
  const bool is_timed = std::any_of(series.runs.begin(), series.runs.end(), has_time);
  for (const auto& [name, domain] : domains) {
    if (domain.is_ever_usable) continue;
    const detail::DomainData* first = domain::find_domain(series.runs[0].measurement, name);
    gaps.push_back({"lost_domain:" + name,
                    "no run of " + text::quoted(series.name) + " has a complete value for " + name +
                        (first == nullptr || first->reason.empty() ? "" : " (" + first->reason + ")")});
  }
  for (std::size_t index = 0; index < series.runs.size(); ++index) {
    const profile::Run& run = series.runs[index];
    const auto leave_out = [&](const std::string& fault, const std::string& metrics) {
      gaps.push_back(
          {"run_left_out", series.origins[index] + ": " + fault + ", so that run is left out of " + metrics});
    };
    if (per_work && !(run.work > 0)) leave_out("no work was reported", "every metric");
    if (is_timed && !has_time(run)) leave_out("the time is missing", "seconds");
    for (const auto& [name, expected] : domains) {
      const std::string fault = expected.is_ever_usable ? describe_fault(name, expected, run) : "";
      if (!fault.empty()) leave_out(fault, metrics_that_need(name, expected, run));
    }
  }
  return gaps;
}

}  // namespace joules::compare
