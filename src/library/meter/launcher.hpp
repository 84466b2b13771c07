#pragma once

#include "domain/rank.hpp"

namespace joules::meter {

/// This process's rank, from what a launcher put into the environment. Nothing outside a job.
std::optional<domain::Rank> find_rank();

}  // namespace joules::meter
