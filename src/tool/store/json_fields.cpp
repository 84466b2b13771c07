#include "store/json_fields.hpp"

#include <algorithm>
#include <sstream>

#include "store/input_limits.hpp"

namespace joules::store::saved_json {
namespace {

constexpr std::size_t max_json_depth = 64;
constexpr std::size_t max_json_values = 10'000'000;

const json& typed(const json& object, const char* key, bool (json::*has_type)() const noexcept,
                  const char* type) {
  const json& value = member(object, key);
  if (value.is_null() || (value.*has_type)()) return value;
  throw Error("\"" + std::string(key) + "\" is of type " + value.type_name() + ", but must be " + type);
}

}  // namespace

std::string_view checked_text(std::string_view content) {
  std::size_t depth = 0;
  std::size_t values = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < content.size(); ++at) {
    const char c = content[at];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{' || c == ',') {
      check_count(depth += c == ',' ? 0 : 1, max_json_depth, "levels of nesting");
      check_count(++values, max_json_values, "values");
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return content;
}

std::vector<json> parse_documents(std::string_view content) {
  std::vector<json> documents;
  std::istringstream stream{std::string(checked_text(content))};
  while (!(stream >> std::ws).eof()) {
    check_count(documents.size() + 1, max_saved_runs, "runs");
    stream >> documents.emplace_back();
  }
  return documents;
}

const json& member(const json& object, const char* key) {
  static const json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

double number(const json& object, const char* key, double fallback) {
  const json& value = typed(object, key, &json::is_number, "a number");
  return value.is_null() ? fallback : checked_number(value.get<double>(), key);
}

double amount(const json& object, const char* key, double fallback) {
  const double value = number(object, key, fallback);
  if (value < 0) throw Error("\"" + std::string(key) + "\" is negative");
  return value;
}

int count(const json& object, const char* key, int fallback) {
  return static_cast<int>(std::clamp(number(object, key, fallback), 0.0, 1e9));
}

std::string string(const json& object, const char* key) {
  const json& value = typed(object, key, &json::is_string, "a string");
  return value.is_null() ? "" : value.get<std::string>();
}

bool boolean(const json& object, const char* key) {
  return typed(object, key, &json::is_boolean, "true or false") == true;
}

const json& array(const json& object, const char* key) {
  return typed(object, key, &json::is_array, "an array");
}

std::vector<std::string> strings(const json& object, const char* key) {
  std::vector<std::string> texts;
  for (const json& text : array(object, key)) texts.push_back(text.get<std::string>());
  return texts;
}

void require(const json& object, const char* key) {
  if (member(object, key).is_null()) throw Error("\"" + std::string(key) + "\" is missing");
}

std::int64_t clock_reading_ns(const json& object, const char* key, std::int64_t max_ns) {
  require(object, key);
  const double rough_ns = number(object, key);
  if (rough_ns < 0 || rough_ns > static_cast<double>(max_ns))
    throw Error("\"" + std::string(key) + "\" is not a valid time");
  return member(object, key).get<std::int64_t>();
}

}  // namespace joules::store::saved_json
