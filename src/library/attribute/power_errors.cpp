#include "attribute/power_errors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace joules::attribute {
namespace {

// A power is resolved if the fit leaves at most this much of the error that a time share has.
constexpr double most_error_left = 0.25;
// A part that is nearly all of the program has the program's power, whatever the rest draws.
constexpr double least_dominant_share = 0.98;

double mean_square(const PowerErrors::Draws& draws) {
  double squares = 0;
  for (const double draw : draws) squares += draw * draw;
  return squares / static_cast<double>(draws.size());
}

}  // namespace

double PowerErrors::sign_in_draw(std::size_t member, std::size_t draw) {
  return std::popcount(member & draw) % 2 == 0 ? 1 : -1;
}

void PowerErrors::add(const PowerErrors& other, double factor) {
  for (std::size_t draw = 0; draw < draw_count; ++draw) {
    fitted[draw] += other.fitted[draw] * static_cast<float>(factor);
    unfitted[draw] += other.unfitted[draw] * static_cast<float>(factor);
  }
}

double PowerErrors::fitted_variance() const { return mean_square(fitted); }

// The draws take all leaves for independent, so that a part with many would seem sure without any data. Real
// callees resemble each other. The draws therefore give only the share of the error that is left.
PowerDoubt judge_power(const PowerErrors& errors_joules, double time_share, double program_joules) {
  const double unfitted = mean_square(errors_joules.unfitted);
  const double left = unfitted > 0 ? std::min(1.0, std::sqrt(errors_joules.fitted_variance() / unfitted)) : 1;
  const double deviation_joules = real_power_spread * time_share * program_joules *
                                  std::clamp(std::sqrt(2.0) * (1 - time_share), 0.0, 1.0);
  if (left <= most_error_left) return {left * deviation_joules, true};
  return {deviation_joules, time_share >= least_dominant_share};
}

}  // namespace joules::attribute
