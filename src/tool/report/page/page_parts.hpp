// What the page of a profile and that of a difference both hold.
#pragma once

#include "report/caption.hpp"
#include "report/page/page_data.hpp"

namespace joules::report {

inline constexpr std::size_t label_characters = 72;
/// Of the terminal's tables, which a page shows without JavaScript.
inline constexpr std::size_t plain_row_count = 15;
inline constexpr std::size_t plain_text_width = 120;

void write_summary(text::JsonWriter& json, std::string_view key, const Result& result);
void write_names(text::JsonWriter& json, const std::vector<std::string>& names);
void write_frames(PageData& page, const profile::Flame& flame);

}  // namespace joules::report
