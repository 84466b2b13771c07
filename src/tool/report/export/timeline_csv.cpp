#include "report/export/timeline_csv.hpp"

#include <cmath>

#include "os/system.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"

namespace joules::report {
namespace {

constexpr std::int64_t least_span_ns = 195'000'000;

}  // namespace

std::string TimelineCsv::header(const std::vector<std::string>& domain_names) {
  std::vector<std::string> fields = {"start_seconds", "end_seconds", "total_watts"};
  for (const std::string& name : domain_names) fields.push_back(text::csv_text(name + "_watts"));
  return text::csv_row(fields);
}

std::string TimelineCsv::add(const attribute::Window& window) {
  span_.extend(window);
  return span_.end_ns - span_.start_ns >= least_span_ns ? finish() : "";
}

std::string TimelineCsv::finish() {
  if (span_.end_ns == span_.start_ns) return "";
  // A counter that stood still for a whole span has no reading, rather than one of 0 W.
  const auto watts = [&](double joules) {
    return text::significant(joules > 0 ? joules / span_.seconds() : NAN, 6);
  };
  std::vector<std::string> fields = {text::fixed(os::to_seconds(span_.start_ns), 6),
                                     text::fixed(os::to_seconds(span_.end_ns), 6),
                                     watts(span_.joules + span_.gpu_joules)};
  for (const double joules : span_.domain_joules) fields.push_back(watts(joules));
  span_ = {.start_ns = span_.end_ns, .end_ns = span_.end_ns};
  return text::csv_row(fields);
}

}  // namespace joules::report
