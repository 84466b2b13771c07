// The values in a message of profile.joules, and the checks that they can be right.
#pragma once

#include <array>
#include <cmath>
#include <protozero/pbf_message.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "store/input_limits.hpp"
#include "store/profile_log_schema.hpp"

namespace joules::store::schema {

template <typename Field>
using Message = protozero::pbf_message<Field>;

// A field of the wrong wire type is skipped like an unknown one: protozero would only assert.
template <typename Field>
constexpr std::uint32_t bytes(Field field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Damage(otherwise);
}

inline bool is_bounded(double value) { return std::abs(value) <= max_saved_number; }
inline bool is_amount(double value) { return value >= 0 && is_bounded(value); }
inline bool is_amount_or_unknown(double value) { return is_amount(value) || std::isnan(value); }

template <typename Range>
auto to_vector(const Range& range) {
  std::vector<typename Range::value_type> values;
  values.reserve(range.size());
  for (const auto value : range) values.push_back(value);
  return values;
}

// A message's values by field. One that is absent, or of the wrong wire type, reads as the default.
template <typename Field>
class Fields {
 public:
  explicit Fields(protozero::pbf_reader message) : whole_(message) {
    for (; message.next(); message.skip()) {
      if (message.tag() < latest_.size()) latest_[message.tag()] = message;
    }
  }

  template <typename Integer>
  Integer integer(Field field, Integer fallback = {}) const {
    protozero::pbf_reader value = at(field);
    return value.wire_type() == Wire::varint ? static_cast<Integer>(value.get_uint64()) : fallback;
  }

  double real(Field field, double fallback = 0) const {
    protozero::pbf_reader value = at(field);
    const double number = value.wire_type() == Wire::fixed64 ? value.get_double() : fallback;
    // A division by one that is almost 0 would overflow.
    return std::abs(number) < least_saved_number ? 0 : number;
  }

  template <typename Get>
  auto packed(Field field, Get get) const {
    protozero::pbf_reader value = at(field);
    return value.wire_type() == Wire::length_delimited ? to_vector((value.*get)())
                                                       : decltype(to_vector((value.*get)())){};
  }

  std::string string(Field field) const {
    protozero::pbf_reader value = at(field);
    return value.wire_type() == Wire::length_delimited ? value.get_string() : "";
  }

  std::vector<std::string> strings(Field field) const {
    std::vector<std::string> values;
    for (Message<Field> message(whole_.data()); message.next(field, Wire::length_delimited);)
      values.push_back(message.get_string());
    return values;
  }

 private:
  using Wire = protozero::pbf_wire_type;
  protozero::pbf_reader at(Field field) const { return latest_.at(static_cast<std::size_t>(field)); }

  protozero::pbf_reader whole_;
  std::array<protozero::pbf_reader, 32> latest_;
};

}  // namespace joules::store::schema
