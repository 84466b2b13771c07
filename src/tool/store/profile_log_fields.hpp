// The messages inside a chunk of profile.joules. Each reader throws Damage for one that cannot be right.
#pragma once

#include <protozero/pbf_message.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "profile/recording.hpp"
#include "store/profile_log_schema.hpp"

namespace joules::store::schema {

template <typename Field>
using Message = protozero::pbf_message<Field>;

// A field of the wrong wire type is skipped like an unknown one: protozero would only assert.
template <typename Field>
constexpr std::uint32_t number(Field field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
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

template <typename Range>
auto to_vector(const Range& range) {
  std::vector<typename Range::value_type> values;
  values.reserve(range.size());
  for (const auto value : range) values.push_back(value);
  return values;
}

void read_path(const std::string& path, profile::CallTable& calls);
void read_function(protozero::pbf_reader message, profile::CallTable& calls);
/// `depths` has that of each stack so far.
void read_stacks(const std::vector<std::uint32_t>& numbers, profile::CallTable& calls,
                 std::vector<std::uint16_t>& depths);
void read_sites(const std::vector<std::uint32_t>& numbers, profile::CallTable& calls);
/// Its activities have no path yet.
attribute::Window read_window(protozero::pbf_reader message, std::size_t domain_count,
                              std::size_t site_count);
/// Checks the order of the windows, on which all that reads them later relies.
std::int64_t read_end_ns(protozero::pbf_reader message, std::int64_t previous_end_ns);
/// Drops the profile, unless the state names a sampler.
void read_state(protozero::pbf_reader message, const std::string& path, profile::Recording& recording);
attribute::PowerWeights read_weights(protozero::pbf_reader message);

}  // namespace joules::store::schema
