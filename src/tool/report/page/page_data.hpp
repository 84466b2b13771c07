#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/json_writer.hpp"

namespace joules::report {

/// What a page's script reads: a JSON object, and columns of whole numbers that would be too long in it.
/// Both are compressed and in base64, so no name can be taken for markup. page/types.d.ts describes them.
class PageData {
 public:
  explicit PageData(std::string_view kind) { json.begin_object().key("kind").string(kind); }

  /// Writes the key, and where the script finds the column's `count` values.
  template <typename Index, typename ValueAt>
  void add_column(std::string_view key, Index count, ValueAt value_at) {
    begin_column(key, count).end();
    for (Index index = 0; index < count; ++index) add_value(static_cast<std::uint64_t>(value_at(index)));
  }

  /// For indexes that were handed out in order. Each is written as its distance from the highest one before
  /// it, which for a new index is small, and so compresses well.
  void add_index_column(std::string_view key, const std::vector<std::uint32_t>& indexes);

  /// `plain_text` is for a reader without JavaScript.
  std::string finish_page(std::string_view title, std::string_view plain_text);

  text::JsonWriter json;

 private:
  text::JsonWriter& begin_column(std::string_view key, std::size_t count);
  void add_value(std::uint64_t value);

  std::string columns_;
};

/// Embedded from page/ at build time.
extern const char* const page_markup;
extern const char* const page_style;
extern const char* const page_script;

}  // namespace joules::report
