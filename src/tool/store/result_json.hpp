// What --export-json and summary.json hold, besides runs and comparisons.
#pragma once

#include "cluster/job.hpp"
#include "compare/profile_change.hpp"
#include "selftest/result.hpp"
#include "source/diagnosis.hpp"
#include "source/estimate/calibration.hpp"

namespace joules::store {

std::string result_json(const cluster::Result& result);
/// The processes, threads, modules and GPU kernels, into an open object.
void write_parts(text::JsonWriter& json, const cluster::Result& result);
/// The job's keys, into an open object.
void write_job(text::JsonWriter& json, const cluster::Job& job);
std::string change_json(const compare::ProfileChange& change);
std::string diagnosis_json(const source::Diagnosis& diagnosis);
std::string calibration_json(const source::CalibrationResult& result, const std::string& path);
std::string selftest_json(const selftest::Result& result);

}  // namespace joules::store
