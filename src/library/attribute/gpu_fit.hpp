// The power fit for one GPU. Its kernels take the place of call paths, and their times are exact. What is in
// doubt is how much of each step its sensor sees, and whether other processes use the card too.
#pragma once

#include "attribute/attributor.hpp"
#include "attribute/gpu_window.hpp"

namespace joules::attribute {

class GpuFit {
 public:
  /// The pool must outlive this.
  GpuFit(const GpuPool& pool, const std::vector<std::uint32_t>& kernel_of_site, Attribution attribution);

  /// Static power is that of the GPU at rest.
  const PowerWeights& weights() const { return weights_; }
  double rest_margin_watts() const { return rest_margin_watts_; }
  /// How much more or less the sensor may have counted, if it favoured kernels whose power is not known.
  double unseen_margin_joules() const;

  std::size_t window_count() const { return pool_.windows.size(); }
  /// The window, with the energy that a sensor without blind time would have given to rest and kernels.
  Window explained_window(std::size_t index) const;
  double unexplained_joules(std::size_t index) const { return unexplained_joules_[index]; }
  /// What was drawn beside the kernels, above their fitted power. It may be theirs or a neighbour's, whether
  /// it was left with them or not: a kernel whose power depends on its input looks just like one with a
  /// neighbour.
  double excess_joules() const { return excess_joules_; }

 private:
  using Time = float GpuActivity::*;

  Window to_window(std::size_t index, Time time) const;
  double predict_joules(std::size_t index, Time time) const;
  double unseen_joules(std::size_t index) const;
  double residual_watts(std::size_t index) const;
  void fit(bool with_errors);
  void judge_sensor();
  void find_unexplained_beside_kernels();

  const GpuPool& pool_;
  bool is_by_time_;
  std::vector<std::uint32_t> kernel_of_path_;
  double rest_watts_ = 0;
  double rest_margin_watts_ = 0;
  /// The windows that have both kernels and energy.
  std::vector<std::size_t> busy_;
  std::vector<double> unexplained_joules_;
  double excess_joules_ = 0;
  /// From 0 for a sensor that sees each step whole, to 1 for one that sees only its end.
  double blindness_ = 1;
  bool fits_whole_steps_ = false;
  PowerWeights weights_;
};

}  // namespace joules::attribute
