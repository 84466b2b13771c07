#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joules::text {

/// Writes indented JSON. Inside an object, call key() before each value:
///   json.begin_object().key("joules").number(1.5).end();
class JsonWriter {
 public:
  JsonWriter& begin_object();
  JsonWriter& begin_array();
  /// Closes the innermost object or array.
  JsonWriter& end();
  JsonWriter& key(std::string_view name);

  JsonWriter& string(std::string_view text);
  JsonWriter& string_or_null(std::string_view text);
  JsonWriter& strings(const std::vector<std::string>& texts);
  /// null unless it is finite.
  JsonWriter& number(double value);
  JsonWriter& numbers(const std::vector<double>& values);
  JsonWriter& integer(std::int64_t value);
  JsonWriter& unsigned_integer(std::uint64_t value);
  JsonWriter& boolean(bool value);
  JsonWriter& null();

  /// Hands over what was written, which may be too large to copy.
  std::string take() { return std::exchange(out_, {}); }

 private:
  JsonWriter& write(std::string_view token);
  JsonWriter& begin(std::string_view opener, char closer);

  std::string out_;
  std::string closers_;
  bool after_key_ = false;
  bool container_is_empty_ = true;
};

}  // namespace joules::text
