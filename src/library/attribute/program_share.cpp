#include "attribute/program_share.hpp"

#include <array>

namespace joules::attribute {
namespace {

constexpr std::size_t max_unsettled_blocks = 12'000;  // twenty minutes

}  // namespace

ProgramShare::ProgramShare(double baseline_watts, std::optional<PowerWeights> fixed_weights)
    : baseline_watts_(baseline_watts), fixed_weights_(std::move(fixed_weights)) {}

void ProgramShare::add(Window window, double gpu_joules) {
  ledger_.gpu += gpu_joules;
  if (builder_.add(std::move(window))) close_block();
  if (unsettled_.size() > max_unsettled_blocks) settle(max_unsettled_blocks / 2);
}

Ledger ProgramShare::finish() {
  close_block();
  settle(unsettled_.size());
  return ledger_;
}

void ProgramShare::close_block() {
  unsettled_.push_back(builder_.take());
  if (!fixed_weights_) fit_.add(unsettled_.back());
}

void ProgramShare::settle(std::size_t block_count) {
  constexpr std::array<std::uint32_t, 1> one_leaf = {0};
  const PowerWeights weights =
      fixed_weights_ ? *fixed_weights_ : fit_.solve(one_leaf, {.baseline_watts = baseline_watts_});
  for (; block_count > 0; --block_count) {
    for (const WindowShares& shares : split(unsettled_.front(), weights)) ledger_.add(shares);
    unsettled_.pop_front();
  }
}

}  // namespace joules::attribute
