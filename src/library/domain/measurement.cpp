#include "domain/measurement.hpp"

#include <algorithm>
#include <array>

namespace joules {

Measurement detail::Access::make(std::vector<DomainData> domains, double seconds,
                                 std::vector<std::string> warnings, domain::Context context) {
  std::sort(domains.begin(), domains.end(),
            [](const DomainData& a, const DomainData& b) { return a.name < b.name; });
  MeasurementData data{.seconds = seconds, .warnings = std::move(warnings), .context = std::move(context)};
  Quality worst = Quality::measured;
  for (DomainData& domain : domains) {
    if (domain.in_total) {
      const bool is_lost = domain.quality == Quality::unavailable;
      worst = std::max(worst, is_lost ? Quality::incomplete : domain.quality);
      if (!is_lost) data.joules = (std::isnan(data.joules) ? 0 : data.joules) + domain.joules;
    }
    data.domains.push_back(Domain(std::make_shared<const DomainData>(std::move(domain))));
  }
  data.quality = std::isnan(data.joules) ? Quality::unavailable : worst;
  return Measurement(std::make_shared<const MeasurementData>(std::move(data)));
}

inline namespace v1 {

const char* to_string(Quality quality) noexcept {
  constexpr std::array names = {"measured", "incomplete", "estimated", "unresolved", "unavailable"};
  return names[std::min(static_cast<std::size_t>(quality), names.size() - 1)];
}

const char* to_string(Kind kind) noexcept {
  constexpr std::array names = {"package", "dram", "gpu", "machine", "part"};
  return names[std::min(static_cast<std::size_t>(kind), names.size() - 1)];
}

const std::string& Domain::name() const noexcept { return data_->name; }
Kind Domain::kind() const noexcept { return data_->kind; }
double Domain::joules() const noexcept { return data_->joules; }
Quality Domain::quality() const noexcept { return data_->quality; }
const std::string& Domain::reason() const noexcept { return data_->reason; }
const std::string& Domain::source() const noexcept { return data_->source; }
bool Domain::in_total() const noexcept { return data_->in_total; }
double Domain::resolution_seconds() const noexcept { return data_->resolution_seconds; }

Measurement::Measurement() : data_(std::make_shared<const detail::MeasurementData>()) {}
double Measurement::joules() const noexcept { return data_->joules; }
double Measurement::seconds() const noexcept { return data_->seconds; }
double Measurement::watts() const noexcept {
  return data_->seconds > 0 ? data_->joules / data_->seconds : NAN;
}
Quality Measurement::quality() const noexcept { return data_->quality; }
const std::vector<std::string>& Measurement::warnings() const noexcept { return data_->warnings; }
const std::vector<Domain>& Measurement::domains() const noexcept { return data_->domains; }

}  // namespace v1
}  // namespace joules
