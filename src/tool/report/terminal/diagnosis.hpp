#pragma once

#include <string>

#include "source/diagnosis.hpp"

namespace joules::format {

std::string diagnosis_text(const profile::Diagnosis& diagnosis);
std::string diagnosis_json(const profile::Diagnosis& diagnosis);

}  // namespace joules::format
