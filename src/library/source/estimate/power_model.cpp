#include "source/estimate/power_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "source/cpu/powercap.hpp"
#include "source/estimate/calibration.hpp"
#include "source/estimate/tdp.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

// Watts as a fraction of the TDP, as Teads measured them on cloud servers.
constexpr std::array<domain::CurvePoint, 4> teads_curve = {{{0, 0.12}, {0.1, 0.32}, {0.5, 0.75}, {1, 1.02}}};

// docs/reference/figures.md has the data behind both.
// A calibration knows the machine, but not the program.
constexpr Interval guessed_range_factors = {0.55, 2};
constexpr Interval calibrated_range_factors = {0.85, 1.3};

// Firmware often sets the long-term limit far above what the processor's cooling could take.
constexpr double most_limit_per_tdp = 2;

// The mean over the sockets, of which each die may have its own; 0 unless every one tells it.
double read_limited_tdp_watts(const Settings& settings, const TdpGuess& guess) {
  const double guessed_watts = guess.recognised ? guess.watts : domain::most_package_watts;
  double sum_watts = 0;
  std::set<std::string> sockets;
  for (const PackageLimits& limits : read_package_limits(settings)) {
    const double most_watts =
        most_limit_per_tdp * (limits.rated_watts > 0 ? limits.rated_watts : guessed_watts);
    const bool binds = limits.long_term_watts > 0 && limits.long_term_watts <= most_watts;
    if (!binds && limits.rated_watts == 0) return 0;
    sum_watts += binds ? limits.long_term_watts : limits.rated_watts;
    sockets.insert(limits.name);
  }
  return sockets.empty() ? 0 : sum_watts / static_cast<double>(sockets.size());
}

domain::PowerModel from_tdp(const Settings& settings, const CpuInfo& cpu) {
  const TdpGuess guess = guess_tdp(cpu.name, std::max(1, cpu.threads / cpu.sockets), cpu.is_guest);
  domain::PowerModel model{.basis = guess.recognised ? "cpu name" : "thread count",
                           .tdp_watts_per_socket = guess.watts,
                           .processors = static_cast<double>(cpu.sockets),
                           .range_factors = guessed_range_factors};
  if (settings.tdp_watts_per_socket) {
    model.basis = "JOULES_TDP";
    model.tdp_watts_per_socket = *settings.tdp_watts_per_socket;
  } else if (const double limited_watts = read_limited_tdp_watts(settings, guess); limited_watts > 0) {
    model.basis = "power limit";
    model.tdp_watts_per_socket = limited_watts;
  }
  if (cpu.is_guest)
    model.processors = std::min(model.processors, static_cast<double>(cpu.threads) / guess.threads);
  for (const domain::CurvePoint& point : teads_curve) {
    model.curve.push_back({point.load, point.watts * model.tdp_watts_per_socket * model.processors});
  }
  return model;
}

domain::PowerModel from_calibration(const Calibration& calibration, const std::string& path,
                                    const CpuInfo& cpu) {
  const double share = std::min(1.0, static_cast<double>(cpu.threads) / calibration.threads);
  domain::PowerModel model{.curve = calibration.curve,
                           .basis = "calibration",
                           .tdp_watts_per_socket = NAN,
                           .processors = share * calibration.sockets,
                           .calibration_file = path,
                           .range_factors = calibrated_range_factors};
  for (domain::CurvePoint& point : model.curve) point.watts *= share;
  return model;
}

}  // namespace

domain::PowerModel make_power_model(const Settings& settings, const CpuInfo& cpu) {
  if (settings.tdp_watts_per_socket) return from_tdp(settings, cpu);
  // One that the user names is taken whatever its CPU: a guest often sees another name than its host.
  if (!settings.calibration_file.empty()) {
    return from_calibration(load_calibration(settings.calibration_file), settings.calibration_file, cpu);
  }
  domain::PowerModel guessed = from_tdp(settings, cpu);
  for (const std::string& path : {settings.user_calibration_file, system_calibration_file(settings)}) {
    if (!os::status(path)) continue;
    try {
      const Calibration calibration = load_calibration(path);
      if (calibration.cpu == cpu.name) return from_calibration(calibration, path, cpu);
      guessed.warnings.push_back(
          {"foreign_calibration:" + path, "the calibration " + text::quoted(path) + " is for another CPU, " +
                                              text::quoted(calibration.cpu) +
                                              "; to use it anyway, name it in JOULES_CALIBRATION"});
    } catch (const Error& error) {
      guessed.warnings.push_back({"bad_calibration:" + path, error.what()});
    }
  }
  return guessed;
}

}  // namespace joules::source
