#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "joules/bench.hpp"
#include "os/machine.hpp"
#include "text/json_writer.hpp"

namespace joules::domain {

struct CurvePoint {
  double load = 0;  ///< 0 to 1, over all CPUs
  double watts = 0;
};

/// The estimate's curve, and the inputs that it was made from.
struct PowerModel {
  /// The points are sorted by load, which runs from 0 to 1.
  std::vector<CurvePoint> curve;
  /// Where the scale came from: "power limit", "cpu name", "thread count", "JOULES_TDP" or "calibration".
  std::string basis;
  /// NaN if calibrated.
  double tdp_watts_per_socket = 0;
  /// How many processors' worth of power is counted: a fraction in a guest.
  double processors = 1;
  std::string calibration_file;
  /// Four times in five, the truth lies between these multiples of the estimate. Older files have none.
  std::optional<Interval> range_factors;
  Warnings warnings;

  double watts_at(double load) const noexcept;
  /// A phrase such as "CPU load and a TDP of 65 W (from the cpu name)".
  std::string describe() const;
};

/// Each is NaN where the device has none.
struct PowerLimit {
  std::string domain;
  double long_term_watts = NAN;
  double short_term_watts = NAN;
};

/// What a paper says of its machine besides the processor. Older files have none of it.
struct Platform {
  std::string kernel;
  double memory_bytes = NAN;
  std::optional<bool> turbo;
  std::vector<PowerLimit> power_limits;
};

/// What it takes to repeat a comparison.
struct Invocation {
  std::string command_line;
  /// That of the order of its runs; nothing unless Joules made them.
  std::optional<std::uint64_t> seed;
};

/// What a reader needs to judge a result, or to tell whether two may be compared.
struct Context {
  std::string version;
  std::string host;
  os::CpuInfo cpu;
  std::string governor;
  /// "mains", "battery", or empty if unknown.
  std::string power_supply;
  /// The sources of the domains in the total.
  std::vector<std::string> sources;
  /// The model is present only if the estimate is in use.
  std::optional<PowerModel> estimate;
  std::int64_t start_unix_ns = 0;
  double baseline_watts = NAN;
  Platform platform;
};

/// Opens a JSON document's object and writes the keys that every document has.
void begin_document(text::JsonWriter& json, std::string_view kind, const Warnings& warnings,
                    const Context& context, const Invocation* invocation = nullptr);
void write_model(text::JsonWriter& json, const PowerModel& model);

}  // namespace joules::domain
