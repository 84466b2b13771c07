#include "report/page/page_data.hpp"

#include <algorithm>
#include <map>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "report/caption.hpp"
#include "report/gzip.hpp"

namespace joules::report {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string out;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) out += i <= group.size() ? digits[(bits >> (18 - 6 * i)) & 63U] : '=';
  }
  return out;
}

}  // namespace

void PageData::add_value(std::uint64_t value) { protozero::add_varint_to_buffer(&columns_, value); }

text::JsonWriter& PageData::begin_column(std::string_view key, std::size_t count) {
  json.key(key).begin_object().key("column_at").integer(static_cast<std::int64_t>(columns_.size()));
  return json.key("count").integer(static_cast<std::int64_t>(count));
}

void PageData::add_index_column(std::string_view key, const std::vector<std::uint32_t>& indexes) {
  begin_column(key, indexes.size()).key("from_highest").boolean(true).end();
  std::int64_t highest = 0;
  for (const std::int64_t index : indexes) {
    add_value(protozero::encode_zigzag64(index - highest));
    highest = std::max(highest, index);
  }
}

std::string PageData::finish_page(std::string_view title, std::string_view plain_text) {
  const std::map<std::string_view, std::string> parts = {
      {"title", markup_text(title)},
      {"text", markup_text(plain_text, true)},
      {"style", std::string("<style>") + page_style + "</style>"},
      {"script", std::string("<script>") + page_script + "</script>"},
      {"data", base64(gzip(json.end().take()))},
      {"columns", base64(gzip(columns_))}};
  // One pass, so that a part is never searched for @name@ itself.
  std::string page;
  std::string_view markup = page_markup;
  for (std::size_t open = 0; (open = markup.find('@')) != std::string_view::npos;) {
    const std::size_t close = markup.find('@', open + 1);
    page.append(markup.substr(0, open)).append(parts.at(markup.substr(open + 1, close - open - 1)));
    markup.remove_prefix(close + 1);
  }
  return page.append(markup);
}

}  // namespace joules::report
