#include "text/json_writer.hpp"

#include <cmath>

#include "text/encoding.hpp"
#include "text/number.hpp"

namespace joules::text {

JsonWriter& JsonWriter::write(std::string_view token) {
  if (!after_key_ && !closers_.empty()) {
    out_ += container_is_empty_ ? "\n" : ",\n";
    out_.append(2 * closers_.size(), ' ');
  }
  out_ += token;
  after_key_ = false;
  container_is_empty_ = false;
  return *this;
}

JsonWriter& JsonWriter::begin(std::string_view opener, char closer) {
  write(opener);
  closers_ += closer;
  container_is_empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::begin_object() { return begin("{", '}'); }
JsonWriter& JsonWriter::begin_array() { return begin("[", ']'); }

JsonWriter& JsonWriter::end() {
  if (!container_is_empty_) out_.append("\n").append(2 * (closers_.size() - 1), ' ');
  out_ += closers_.back();
  closers_.pop_back();
  container_is_empty_ = false;
  if (closers_.empty()) out_ += '\n';
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  out_ += ": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string token = "\"";
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      token += {'\\', c};
    } else if (byte < 0x20) {
      token += {'\\', 'u', '0', '0', hex[byte >> 4U], hex[byte & 0xFU]};
    } else {
      token += c;
    }
  }
  return write(token + "\"");
}

JsonWriter& JsonWriter::string_or_null(std::string_view text) { return text.empty() ? null() : string(text); }

JsonWriter& JsonWriter::strings(const std::vector<std::string>& texts) {
  begin_array();
  for (const std::string& text : texts) string(text);
  return end();
}

JsonWriter& JsonWriter::number(double value) { return std::isfinite(value) ? write(exact(value)) : null(); }
JsonWriter& JsonWriter::numbers(const std::vector<double>& values) {
  begin_array();
  for (const double value : values) number(value);
  return end();
}

JsonWriter& JsonWriter::integer(std::int64_t value) { return write(std::to_string(value)); }
JsonWriter& JsonWriter::unsigned_integer(std::uint64_t value) { return write(std::to_string(value)); }
JsonWriter& JsonWriter::boolean(bool value) { return write(value ? "true" : "false"); }
JsonWriter& JsonWriter::null() { return write("null"); }

}  // namespace joules::text
