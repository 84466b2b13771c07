#include "text/csv.hpp"

#include <algorithm>

#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::text {
namespace {

// Takes a field's quoted start off the front, if it has one.
std::string take_quoted(std::string_view& content) {
  const std::size_t open = content.find_first_not_of(' ');
  if (open == std::string_view::npos || content[open] != '"') return "";
  std::string field;
  for (std::size_t at = open + 1; at < content.size(); ++at) {
    if (content[at] == '"' && content.substr(++at, 1) != "\"") {
      content.remove_prefix(at);
      return field;
    }
    field += content[at];
  }
  return "";
}

bool looks_like_a_formula(std::string_view field) {
  return trim(field).substr(0, 1).find_first_of("=+-@") == 0;
}

}  // namespace

std::string csv_text(std::string_view field) {
  std::string text = valid_utf8(field);
  if (looks_like_a_formula(text)) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string out = "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  return out + "\"";
}

std::string_view without_formula_guard(std::string_view field) {
  return field.starts_with('\'') && looks_like_a_formula(field.substr(1)) ? field.substr(1) : field;
}

std::string csv_row(const std::vector<std::string>& fields) { return join(fields, ",") + "\n"; }

bool CsvReader::read(CsvRecord& record) {
  if (rest_.empty()) return false;
  record.line = line_++;
  record.fields.clear();
  for (bool has_more = true; has_more;) {
    std::string& field = record.fields.emplace_back(take_quoted(rest_));
    line_ += std::count(field.begin(), field.end(), '\n');
    const char end = record.fields.size() < max_fields ? separator_ : '\n';
    const auto ends_field = [end](char c) { return c == end || c == '\r' || c == '\n'; };
    const std::size_t size = std::find_if(rest_.begin(), rest_.end(), ends_field) - rest_.begin();
    field += rest_.substr(0, size);
    rest_.remove_prefix(size);
    has_more = rest_.starts_with(separator_);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  }
  return true;
}

}  // namespace joules::text
