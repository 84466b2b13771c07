// The parts of a merged job that a single profile lacks. Each takes a profile whose `job` is set.
#pragma once

#include <string>

#include "profile/profile.hpp"
#include "text/json_writer.hpp"

namespace joules::format {

/// The job's keys, into an open object.
void write_job(text::JsonWriter& json, const profile::Job& job);

/// Such as "4 ranks on 2 nodes".
std::string job_size_text(const profile::Job& job);
/// The headline, the totals, and the tables by node, rank and region.
std::string job_text(const profile::Profile& profile, std::size_t row_count);

/// That a rank's totals are of its whole node.
std::string one_rank_caution(const meter::Rank& rank);

}  // namespace joules::format
