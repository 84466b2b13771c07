#include "attribute/attributor.hpp"

#include <algorithm>
#include <utility>

#include "attribute/blend.hpp"

namespace joules::attribute {

Method choose_method(const domain::Context& context, double baseline_watts, Attribution attribution) {
  // An estimate knows only CPU time, so there is nothing to fit: every busy CPU gets the same power.
  if (const auto& model = context.estimate) {
    const double idle_watts = model->watts_at(0);
    const double cpu_watts = std::max(0.0, model->watts_at(1.0 / context.cpu.threads) - idle_watts);
    return {baseline_watts, PowerWeights{idle_watts, baseline_watts, cpu_watts, cpu_watts}};
  }
  if (attribution == Attribution::time) return {baseline_watts, PowerWeights::by_time(baseline_watts)};
  return {baseline_watts};
}

Attributor::Attributor(Method method, Retention retention, Leaves leaves, Visitor visit, Kinds kinds)
    : method_(std::move(method)),
      retention_(retention),
      leaves_(std::move(leaves)),
      visit_(std::move(visit)),
      kinds_(std::move(kinds)),
      weights_(method_.fixed_weights.value_or(PowerWeights{})) {}

void Attributor::add(Window window) {
  if (builder_.add(std::move(window))) add(builder_.take());
}

void Attributor::add(Block block) {
  if (!method_.fixed_weights && !retention_.fit_forgets) fit_.add(block);
  if (!method_.fixed_weights && retention_.max_blocks == 0) return;
  waiting_size_ += size_of(waiting_.emplace_back(std::move(block)));
  if (method_.fixed_weights) return divide();
  if (waiting_.size() <= retention_.max_blocks && waiting_size_ <= retention_.max_size) return;
  fit();
  divide_until(waiting_.size() / 2);
}

void Attributor::fit(bool with_errors) {
  if (method_.fixed_weights) return;
  PowerFit of_waiting(kinds_ != nullptr);
  if (retention_.fit_forgets) {
    for (const Block& block : waiting_) of_waiting.add(block);
  }
  const std::vector<std::uint32_t> kinds = kinds_ ? kinds_() : std::vector<std::uint32_t>{};
  weights_ = (retention_.fit_forgets ? of_waiting : fit_)
                 .solve(leaves_(), {method_.baseline_watts, with_errors, kinds});
}

void Attributor::divide_until(std::size_t waiting_count) {
  for (; waiting_.size() > waiting_count; waiting_.pop_front()) {
    Block& block = waiting_.front();
    waiting_size_ -= size_of(block);
    blend_if_noisy(block, weights_);
    const std::vector<WindowShares> shares = split(block, weights_);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      ledger_.add(block.windows[i], shares[i]);
      if (visit_) visit_(block.windows[i], shares[i]);
    }
  }
}

Attributor& Attributor::finish(bool with_errors) {
  add(builder_.take());
  fit(with_errors);
  divide();
  return *this;
}

}  // namespace joules::attribute
