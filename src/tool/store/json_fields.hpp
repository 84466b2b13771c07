// Checked access to a saved JSON document. Each function throws Error for a value of the wrong type or size.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "domain/catalogue.hpp"
#include "profile/run.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::store::saved_json {

using nlohmann::json;

/// Returns `content` if its size allows parsing, which takes up to a hundred times the room of the text.
std::string_view checked_text(std::string_view content);

/// Any number of documents end to end.
std::vector<json> parse_documents(std::string_view content);

/// A key that is absent reads as null, as does any key of something that is no object.
const json& member(const json& object, const char* key);
void require(const json& object, const char* key);

double number(const json& object, const char* key, double fallback = NAN);
/// A number that is not negative.
double amount(const json& object, const char* key, double fallback = NAN);
int count(const json& object, const char* key, int fallback);
std::int64_t clock_reading_ns(const json& object, const char* key, std::int64_t max_ns);
std::string string(const json& object, const char* key);
bool boolean(const json& object, const char* key);
const json& array(const json& object, const char* key);
std::vector<std::string> strings(const json& object, const char* key);

template <typename Enum>
Enum enumerator(const json& object, const char* key, Enum last) {
  require(object, key);
  const std::string name = string(object, key);
  if (const std::optional<Enum> value = domain::from_name(name, last)) return *value;
  throw Error(text::quoted(name) + " is not a known " + key);
}

/// Adds the file's name and the fix to whatever `read` throws.
template <typename Read>
auto reading(const std::string& file_name, const char* fix, Read read) {
  const auto fail = [&](const std::string& cause) {
    return Error("cannot read " + text::quoted(file_name) + ": " + cause + "; " + fix);
  };
  try {
    return read();
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw fail(text::shorten(text::printable(message.substr(message.find(' ') + 1)), 200));
  } catch (const Error& error) {
    throw fail(error.what());
  }
}

// The keys that every kind of document with a measurement shares.

/// Throws Error unless this version reads the document, and it holds a measurement.
void check_kind(const json& document);
domain::Warnings read_warnings(const json& object);
profile::Run read_run_keys(const json& object);
domain::Rank read_rank_keys(const json& object);

}  // namespace joules::store::saved_json
