#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "source/discovery.hpp"
#include "source/estimate/power_model.hpp"
#include "text/json_writer.hpp"

namespace joules::meter {

/// What a reader needs to judge a result, or to tell whether two may be compared.
struct Context {
  std::string version;
  std::string host;
  source::CpuInfo cpu;
  std::string governor;
  /// "mains", "battery", or empty if unknown.
  std::string power_supply;
  /// The sources of the domains in the total.
  std::vector<std::string> sources;
  /// Only if the estimate is in use.
  std::optional<source::PowerModel> estimate;
  std::int64_t start_unix_ns = 0;
  double baseline_watts = NAN;
};

Context read_context(const source::Settings& settings, const source::Discovery& discovery);

/// Opens a JSON document's object and writes the keys that every document has.
void begin_document(text::JsonWriter& json, std::string_view kind, const std::vector<std::string>& warnings,
                    const Context& context);
void write_model(text::JsonWriter& json, const source::PowerModel& model);

}  // namespace joules::meter
