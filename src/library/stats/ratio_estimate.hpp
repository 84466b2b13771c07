#pragma once

#include <cstddef>
#include <vector>

namespace joules::stats {

/// The ratio of two sums, such as joules over calls, from consecutive samples, with a confidence interval.
/// Neighbours are merged into 16 to 32 ever longer groups, so that drift between them is not taken for
/// independent noise, and memory is constant.
class RatioEstimate {
 public:
  static constexpr std::size_t least_groups = 16;

  void add(double numerator, double denominator);
  double ratio() const { return all_.numerator / all_.denominator; }
  double denominator() const { return all_.denominator; }
  /// Half the width of the 95 % interval; NaN below two samples.
  double margin_95() const;
  /// True only at 16, 32, 64... samples: stopping at the first lucky dip would make the interval too narrow.
  bool is_within(double relative_margin) const;
  std::size_t samples() const { return all_.samples; }

 private:
  struct Group {
    double numerator = 0;
    double denominator = 0;
    std::size_t samples = 0;
    void add(const Group& other);
  };

  Group all_;
  Group open_;
  std::vector<Group> groups_;
};

}  // namespace joules::stats
