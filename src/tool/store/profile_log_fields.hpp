// The messages inside a chunk of profile.joules. Each reader throws Damage for one that cannot be right.
#pragma once

#include <string>
#include <vector>

#include "cluster/job.hpp"
#include "store/profile_log_values.hpp"

namespace joules::store::schema {

/// What it takes to go on reading a table of calls.
struct TableProgress {
  /// The depth of each stack.
  std::vector<std::uint16_t> depths = {0};
  /// For the sites that come next.
  std::vector<std::uint32_t> site_callers;
};

/// All that the chunks so far hold, but for the CPU's windows.
struct LogContents {
  cluster::RankRecording recording;
  /// The latest state, still encoded.
  std::string state;
  TableProgress table;
  TableProgress gpu_table;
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
