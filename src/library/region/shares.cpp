#include "region/shares.hpp"

#include "attribute/power_fit.hpp"
#include "attribute/split.hpp"

namespace joules::region {
namespace {

constexpr std::size_t max_recent_blocks = 200;  // twenty seconds
// In activities, with a window counted as four: about 2 MB.
constexpr std::size_t max_recent_size = 100'000;

std::size_t size_of(const attribute::Window& window) { return 4 + window.activities.size(); }

void book(const attribute::Block& block, const attribute::PowerWeights& weights, RegionLedger& ledger) {
  auto window = block.windows.begin();
  for (const attribute::WindowShares& shares : attribute::split(block, weights)) {
    for (std::size_t i = 0; i < shares.activity_joules.size(); ++i)
      ledger.path_joules[window->activities[i].path] += shares.activity_joules[i];
    ledger.other_joules += shares.other_joules;
    ledger.recorder_joules += shares.profiler_joules;
    ledger.idle_joules += shares.idle_joules;
    ++window;
  }
}

}  // namespace

void RegionShares::add(attribute::Window window) {
  settled_.history.add(window);
  recent_size_ += size_of(window);
  if (builder_.add(std::move(window))) recent_.push_back(builder_.take());
}

bool RegionShares::is_full() const {
  return recent_.size() > max_recent_blocks || (recent_size_ > max_recent_size && !recent_.empty());
}

void RegionShares::settle(std::span<const std::uint32_t> name_of_path) {
  const attribute::PowerWeights weights = fit(name_of_path);
  settled_.path_joules.resize(name_of_path.size());
  for (const std::size_t kept = recent_.size() / 2; recent_.size() > kept; recent_.pop_front()) {
    book(recent_.front(), weights, settled_);
    for (const attribute::Window& window : recent_.front().windows) recent_size_ -= size_of(window);
  }
}

RegionLedger RegionShares::ledger(std::span<const std::uint32_t> name_of_path) const {
  const attribute::PowerWeights weights = fit(name_of_path);
  RegionLedger ledger = settled_;
  ledger.path_joules.resize(name_of_path.size());
  for (const attribute::Block& block : recent_) book(block, weights, ledger);
  book(attribute::BlockBuilder(builder_).take(), weights, ledger);
  return ledger;
}

attribute::PowerWeights RegionShares::fit(std::span<const std::uint32_t> name_of_path) const {
  if (fixed_weights_) return *fixed_weights_;
  attribute::PowerFit fit;
  for (const attribute::Block& block : recent_) fit.add(block);
  fit.add(attribute::BlockBuilder(builder_).take());
  return fit.solve(name_of_path);
}

}  // namespace joules::region
