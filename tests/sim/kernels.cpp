// Stands in for the kernels of `joules selftest`. They add 38, 17 and 6 W to the simulated machine.
#include "selftest/kernels.hpp"

#include "sim/workload.hpp"

namespace joules::selftest {
namespace {

const sim::Workload workload;

[[gnu::always_inline]] inline void burn_until(double watts, std::int64_t end_ns) {
  workload.burn(watts, static_cast<double>(end_ns - sim::now_ns()) * 1e-9);
}

}  // namespace

void vector(std::int64_t end_ns) { burn_until(38, end_ns); }
void memory(std::int64_t end_ns) { burn_until(17, end_ns); }
void scalar(std::int64_t end_ns) { burn_until(6, end_ns); }

}  // namespace joules::selftest
