// The keys that every kind of saved document with a measurement shares.
#pragma once

#include "profile/run.hpp"
#include "store/json_fields.hpp"

namespace joules::store::saved_json {

/// Throws Error unless this version reads the document, and it holds a measurement.
void check_kind(const json& document);
domain::Warnings read_warnings(const json& object);
profile::Run read_run_keys(const json& object);
domain::Rank read_rank_keys(const json& object);

}  // namespace joules::store::saved_json
