#include "report/caption.hpp"

#include <algorithm>

#include "domain/measurement.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::report {

std::string subject_of(const profile::Run& run) {
  std::string command = text::shell_command(run.command);
  if (run.attached.empty() || (run.attached.size() == 1 && !run.is_driven)) return command;
  const std::size_t more = run.attached.size() - 1;
  return run.attached.front().name + " (pid " + std::to_string(run.attached.front().pid) +
         (more > 0 ? " and " + std::to_string(more) + " more)" : ")") +
         (run.is_driven ? " under " + command : "");
}

std::string command_title(const profile::Run& run) {
  return text::shorten(text::printable(subject_of(run)), 90);
}

const char* division_text(const profile::Profile& profile) {
  return profile.attribution == profile::Attribution::fit ? "split by fitted power where known, else by time"
                                                          : "split by time alone (time shares)";
}

std::string share_text(const profile::Run& run) {
  const Quality quality = run.program_quality();
  if (quality == Quality::unavailable) return to_string(quality);
  const std::string share = std::string("a share of ") + to_string(quality) + " energy";
  return std::isnan(run.program_margin_joules)
             ? share
             : "± " + text::joules(run.program_margin_joules, digits_of(run)) + ", " + share;
}

int digits_of(const profile::Run& run) { return domain::digits_for(run.program_quality()); }

std::string margin_text(double margin_joules, double joules) {
  const double margin = margin_joules / joules;
  return margin >= 2 ? "noise" : text::fixed(100 * margin, 0) + (std::isnan(margin) ? "" : " %");
}

std::string power_text(double watts, profile::Power power, int digits) {
  return power == profile::Power::unresolved && !std::isnan(watts) ? "time share"
                                                                   : text::watts(watts, digits);
}

const char* hotspots_title(profile::Scope scope) {
  return scope == profile::Scope::app ? "Your functions that cost most" : "The functions that cost most";
}

const char* meaning_of(profile::Appetite appetite) {
  constexpr std::array meanings = {"it draws more power than the rest of the program",
                                   "its power is ordinary or low, so it costs by running long",
                                   "the run cannot say whether it draws more power than the rest",
                                   "its own power is not known, so its energy follows its CPU time"};
  return meanings[static_cast<std::size_t>(appetite)];
}

std::string gpu_provenance(const Result& result) {
  // A GH200's GPU is no part of the total.
  Quality quality = Quality::unavailable;
  for (const Domain& each : result.run.measurement.domains()) {
    if (each.name().starts_with(domain::nvidia_gpu.stem)) quality = std::min(quality, each.quality());
  }
  if (result.run.ledger.gpu > 0)
    quality = domain::pool_in(result.run.measurement, domain::Pool::gpu).quality();
  if (quality == Quality::unavailable) return "their energy is unavailable";
  const profile::Profile& kernels = result.gpu ? result.gpu->kernels : *result.profile;
  return std::string("shares of the GPUs' ") + to_string(quality) + " energy; " + division_text(kernels);
}

std::string provenance(const Result& result) {
  if (result.profile && result.profile->sampling.is_timed) return gpu_provenance(result);
  std::vector<std::string> sources = result.run.context().sources;
  std::replace(sources.begin(), sources.end(), std::string("estimate"), std::string("CPU load"));
  std::string line = std::string(to_string(result.run.program_quality())) + ", from " +
                     text::printable(text::join(sources, " + "));
  if (result.job) line += "; " + cluster::job_size_text(*result.job);
  if (result.narrowing) line += "; only " + text::printable(result.narrowing->title);
  if (!result.profile) return line;
  return line + "; " + division_text(*result.profile);
}

std::size_t WattsScale::colour_of(double watts) const {
  const double step = (watts - low) / (high - low) * static_cast<double>(watts_colours.size());
  return static_cast<std::size_t>(std::fmin(std::fmax(step, 0), watts_colours.size() - 1));
}

std::optional<WattsScale> watts_scale(const profile::Profile& profile, const profile::Flame& flame) {
  // Rare frames do not set the ends, and the least width keeps noise from looking like a finding.
  constexpr double ignored_share = 0.03;
  constexpr double least_half_width = 0.3;
  // A GPU's idle energy has no time, and so is no part of the mean.
  profile::WholeCost total;
  for (const profile::Frame& frame : flame.frames) {
    if (!std::isnan(frame.self.cpu_seconds)) total += frame.self;
  }
  if (profile.attribution != profile::Attribution::fit || total.microjoules == 0 || !(total.cpu_seconds > 0))
    return std::nullopt;
  std::vector<std::pair<double, double>> watts_and_seconds;
  for (const profile::Frame& frame : flame.frames) {
    if (frame.self.cpu_seconds > 0 && frame.doubt.power != profile::Power::unresolved)
      watts_and_seconds.emplace_back(frame.self.watts(), frame.self.cpu_seconds);
  }
  std::sort(watts_and_seconds.begin(), watts_and_seconds.end());
  WattsScale scale{total.watts() * (1 - least_half_width), total.watts() * (1 + least_half_width)};
  double seconds_below = 0;
  for (const auto& [watts, seconds] : watts_and_seconds) {
    if (seconds_below < (1 - ignored_share) * total.cpu_seconds) scale.high = std::max(scale.high, watts);
    seconds_below += seconds;
    if (seconds_below > ignored_share * total.cpu_seconds) scale.low = std::min(scale.low, watts);
  }
  return scale;
}

std::string markup_text(std::string_view plain, bool keep_lines) {
  std::string out;
  for (const std::string_view line : keep_lines ? text::lines(plain) : std::vector{plain}) {
    for (const char c : text::printable(line)) {
      out += text::contains("&<>\"'", {&c, 1}) ? "&#" + std::to_string(int{c}) + ";" : std::string(1, c);
      // XML has no way to write U+FFFE or U+FFFF.
      if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.back() = '\xBD';
    }
    if (keep_lines) out += '\n';
  }
  return out;
}

}  // namespace joules::report
