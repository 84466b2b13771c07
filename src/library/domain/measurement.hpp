// What lies behind the public Measurement, for the rest of Joules.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "domain/context.hpp"
#include "joules/joules.hpp"
#include "text/json_writer.hpp"

namespace joules::detail {

struct DomainData {
  std::string name;
  Kind kind = Kind::part;
  double joules = NAN;
  Quality quality = Quality::unavailable;
  std::string reason;
  std::string source;
  /// "counter", "integrated power" or "model".
  std::string method;
  std::string uuid;
  bool in_total = false;
  double resolution_seconds = 0;
};

struct MeasurementData {
  double joules = NAN;
  double seconds = 0;
  Quality quality = Quality::unavailable;
  std::vector<std::string> warnings;
  std::vector<Domain> domains;
  domain::Context context;
};

struct Access {
  /// Calls a public class's private constructor.
  template <typename Value, typename Data>
  static Value wrap(Data data) {
    return Value(std::make_shared<const Data>(std::move(data)));
  }
  /// Sorts the domains by name and works out the total and its quality.
  static Measurement make(std::vector<DomainData> domains, double seconds, std::vector<std::string> warnings,
                          domain::Context context);
  static const DomainData& data(const Domain& domain) { return *domain.data_; }
  static const MeasurementData& data(const Measurement& measurement) { return *measurement.data_; }
};

}  // namespace joules::detail

namespace joules::domain {

/// The keys seconds, joules, watts, quality and domains, into an open object.
void write_measurement(text::JsonWriter& json, const Measurement& measurement);
/// The domains and the total, without the warnings.
std::string domain_table(const Measurement& measurement, std::string_view indent);
std::string warning_lines(const std::vector<std::string>& warnings);
/// True for a name that ends in .json, false for .csv, and Error for any other.
bool names_json_file(const std::string& path);

}  // namespace joules::domain
