// Words and colours that all pictures and exports of a profile share.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "cluster/job.hpp"
#include "profile/flame.hpp"
#include "profile/hotspots.hpp"

namespace joules::report {

using cluster::Result;

/// The command, after any processes that it drove.
std::string subject_of(const profile::Run& run);
/// The same, printable and short enough for a title.
std::string command_title(const profile::Run& run);
/// How the energy was divided among functions.
const char* division_text(const profile::Profile& profile);
/// The energy's quality and source, and how it was divided.
std::string provenance(const Result& result);
/// The same for the GPUs' energy. The result has traced kernels, or is gpus_alone() of one.
std::string gpu_provenance(const Result& result);

/// "a share of measured energy", with its margin if that is known.
std::string share_text(const profile::Run& run);
/// For the program's energy and its parts.
int digits_of(const profile::Run& run);
/// Such as "12 %".
std::string margin_text(double margin_joules, double joules);
/// The watts, or "time share" for a part that has none of its own.
std::string power_text(double watts, profile::Power power, int digits);

const char* hotspots_title(profile::Scope scope);
const char* meaning_of(profile::Appetite appetite);

inline constexpr const char* gpu_track_name = "GPU kernels";

/// Falling in lightness, so that the order holds without colour vision and in print. From the fifth on they
/// need white text.
inline constexpr std::array watts_colours = {"#fdf0c2", "#fdd88a", "#fbb25c", "#f2854a",
                                             "#d1493f", "#ad2f52", "#7f2266"};

/// For a frame whose power is unresolved.
inline constexpr const char* time_share_colour = "#b9d3ee";

struct WattsScale {
  double low = 0;
  double high = 0;

  std::size_t colour_of(double watts) const;
};

/// Nothing if the energy was divided by time, since functions' watts then say nothing about them.
std::optional<WattsScale> watts_scale(const profile::Profile& profile, const profile::Flame& flame);

/// For HTML and XML, in an element or an attribute. Keeps line breaks if asked.
std::string markup_text(std::string_view plain, bool keep_lines = false);

}  // namespace joules::report
