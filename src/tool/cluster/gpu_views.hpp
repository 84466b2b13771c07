// A result with traced kernels, recast for the views and exports that know only one profile.
#pragma once

#include "cluster/job.hpp"

namespace joules::cluster {

/// The GPUs' profile takes the place of the CPU's, and their energy that of the program's.
Result gpus_alone(const Result& result);

/// The kernels become callees of the functions that launched them, marked [gpu] and without CPU time. The
/// CPU's sites keep their numbers. It says nothing of doubt.
Result cpu_with_gpus(const Result& result);

}  // namespace joules::cluster
