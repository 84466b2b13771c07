#include "sample/thinner.hpp"

#include <cmath>

#include "os/system.hpp"

namespace joules::sample {
namespace {

constexpr std::int64_t counting_period_ns = 100'000'000;
// The rate rises again only once there is room to spare, so that it does not flutter.
constexpr double spare_factor = 1.2;
constexpr std::size_t most_remembered_threads = 100'000;

CpuInterval stretched(const CpuInterval& interval, int factor) {
  return CpuInterval::around(interval.begin_ns + interval.length_ns() / 2, interval.length_ns() * factor);
}

}  // namespace

void Thinner::thin(Batch& batch, std::int64_t now_ns) {
  std::erase_if(batch.events, [&](const Event& event) {
    const auto* sample = std::get_if<Sample>(&event);
    sample_count_ += sample != nullptr ? 1 : 0;
    return sample != nullptr && stride_ > 1 && !keeps(sample->thread);
  });
  for (Event& event : batch.events) {
    if (auto* sample = std::get_if<Sample>(&event)) {
      sample->user = stretched(sample->user, stride_);
      sample->kernel = stretched(sample->kernel, stride_);
      sample->stride = stride_;
    }
  }
  choose_stride(now_ns);
}

// New threads begin at each turn alike, so that those which end before their n-th sample are not left out.
bool Thinner::keeps(int thread) {
  const auto [turn, is_new] = turn_of_thread_.try_emplace(thread, next_first_turn_);
  if (is_new) ++next_first_turn_;
  return ++turn->second % stride_ == 0;
}

void Thinner::choose_stride(std::int64_t now_ns) {
  if (counted_since_ns_ == 0) counted_since_ns_ = now_ns;
  if (now_ns - counted_since_ns_ < counting_period_ns) return;
  const double load = static_cast<double>(sample_count_) / os::to_seconds(now_ns - counted_since_ns_) /
                      most_samples_per_second;
  const auto stride_for = [](double of_load) { return std::max(1, static_cast<int>(std::ceil(of_load))); };
  stride_ = std::clamp(stride_, stride_for(load), stride_for(spare_factor * load));
  counted_since_ns_ = now_ns;
  sample_count_ = 0;
  if (turn_of_thread_.size() > most_remembered_threads) turn_of_thread_.clear();
}

}  // namespace joules::sample
