// Words and colours that all pictures and exports of a profile share.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "cluster/job.hpp"
#include "profile/flame.hpp"

namespace joules::report {

using cluster::Result;

/// Printable, and short enough for a title.
std::string command_title(const profile::Run& run);
/// The energy's quality and source, and how it was divided.
std::string provenance(const Result& result);

/// Falling in lightness, so that the order holds without colour vision and in print. From the fifth on they
/// need white text.
inline constexpr std::array watts_colours = {"#fdf0c2", "#fdd88a", "#fbb25c", "#f2854a",
                                             "#d1493f", "#ad2f52", "#7f2266"};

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
