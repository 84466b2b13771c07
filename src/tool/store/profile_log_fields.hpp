// The messages inside a chunk of profile.joules. Each reader throws Damage for one that cannot be right.
#pragma once

#include <protozero/pbf_message.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "cluster/job.hpp"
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

/// All that the chunks so far hold, but for their windows.
struct LogContents {
  cluster::RankRecording recording;
  /// The latest state, still encoded.
  std::string state;
  /// The depth of each stack.
  std::vector<std::uint16_t> depths = {0};
  /// For the sites that come next.
  std::vector<std::uint32_t> site_callers;
  std::map<std::uint32_t, profile::Function> late_names;
};

/// False for a field that it does not take.
bool read_field(LogContents& contents, Message<Chunk>& message);
/// The window's activities have no path yet.
attribute::Window read_window(protozero::pbf_reader message, std::size_t domain_count, std::size_t site_count,
                              std::size_t task_count);
/// Drops the profile, unless the state names a sampler.
void read_state(protozero::pbf_reader message, const std::string& path, profile::Recording& recording);

}  // namespace joules::store::schema
