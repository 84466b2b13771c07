// The colours and words that the page, the picture and the terminal give to a change between two profiles.
#pragma once

#include <array>

#include "profile/difference.hpp"

namespace joules::report {

/// From the largest saving to the largest rise, with noise in the middle.
inline constexpr std::array change_colours = {"#1f6bb0", "#6aa9dc", "#a6cdec", "#d6e9f8", "#d5d9df",
                                              "#fde3c8", "#fbbf8a", "#f2914d", "#c2480f"};
/// The colour deepens where a change reaches these shares of the larger side.
inline constexpr std::array change_steps = {0.1, 0.25, 0.5};

/// An index into change_colours.
std::size_t change_colour_of(const profile::Difference& difference, std::size_t frame);

/// Such as "ran longer" or "draws more". Empty where the change is noise.
std::string cause_text(const profile::FunctionChange& row);

}  // namespace joules::report
