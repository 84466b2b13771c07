#include "attribute/machine_load.hpp"

#include <algorithm>
#include <cmath>

#include "stats/moments.hpp"

namespace joules::attribute {
namespace {

// A number of busy CPUs over time.
class Load {
 public:
  void add(double cpu_seconds, double seconds) {
    values_.push_back(cpu_seconds / seconds);
    cpu_seconds_ += cpu_seconds;
    seconds_ += seconds;
  }
  double mean() const { return cpu_seconds_ / seconds_; }

  double low() const { return std::min(mean(), stats::percentile(values_, 0.1)); }

  bool varies() const {
    const auto count = static_cast<double>(values_.size());
    double squares = 0;
    double far_out = 0;
    for (const double value : values_) {
      squares += (value - mean()) * (value - mean());
      far_out += std::abs(value - mean()) > 0.4 ? 1 : 0;
    }
    return count > 3 && (std::sqrt(squares / count) > 0.12 || far_out >= std::max(3.0, count / 100));
  }

 private:
  std::vector<double> values_;
  double cpu_seconds_ = 0;
  double seconds_ = 0;
};

}  // namespace

MachineLoad::MachineLoad(std::span<const Block> blocks) {
  Load own;
  Load others;
  Load power;

  for (const Block& block : blocks) {
    for (const Window& window : block.windows) {
      own.add(window.program_cpu_seconds() + window.profiler_cpu_seconds, window.seconds());
      power.add(window.joules, window.seconds());
    }
    others.add(block.other_cpu_seconds, block.seconds);
  }
  mean_watts = power.mean();
  low_watts = power.low();
  own_cpus = own.mean();
  other_cpus = others.mean();
  steady_other_cpus = others.low();
  own_cpus_vary = own.varies() || blocks.front().is_timed;
  other_cpus_vary = others.varies();
}

}  // namespace joules::attribute
