#include "record/profile_builder.hpp"

#include <malloc.h>

#include <cmath>
#include <utility>

#include "os/system.hpp"

namespace joules::record {
namespace {

// A window stays open this long, for the samples that tell of its time only later.
constexpr std::int64_t settling_ns = 150'000'000;

}  // namespace

void ProfileBuilder::add(Delivery& delivery) {
  start_ns_ = delivery.start_ns;
  for (const auto& entry : delivery.entries) std::visit([&](const auto& kind) { add(kind); }, entry);
  profile::Sampling& sampling = profile_.sampling;
  lost_samples_ += static_cast<double>(delivery.lost_samples) / delivery.stride;
  sampling.lost = std::llround(lost_samples_);
  if (sampling.total > 0) {
    const double mean_stride = static_cast<double>(stride_sum_) / static_cast<double>(sampling.total);
    sampling.period_ns = std::llround(mean_stride * static_cast<double>(sampler_period_ns_));
  }
  for (Reading& reading : delivery.readings) open_readings_.push_back(std::move(reading));
  const std::int64_t settled_ns =
      delivery.complete_until_ns - start_ns_ - settling_ns - delivery.stride * sampler_period_ns_;
  while (!open_readings_.empty() && open_readings_.front().window.end_ns < settled_ns) close_oldest_window();
}

void ProfileBuilder::add(const WalkedSample& sample) {
  ++profile_.sampling.total;
  stride_sum_ += sample.stride;
  profile_.sampling.longest_period_ns =
      std::max(profile_.sampling.longest_period_ns, sample.stride * sampler_period_ns_);
  const DeferredStack* deferred = sample.deferred.get();
  const unwind::Stack& stack =
      deferred == nullptr
          ? sample.stack
          : unwinder_.unwind(*deferred->space, {.registers = deferred->registers, .stack = deferred->bytes});
  // During an exec or an exit there is no program for the kernel to work below.
  if (stack.locations.empty() && sample.user.length_ns() == 0) {
    add_time(sample.thread, recorder_.alone("[kernel]"), sample.kernel);
    return;
  }
  if (!stack.is_complete) ++profile_.sampling.truncated;
  const std::uint32_t site = recorder_.record(stack);
  if (sample.kernel.length_ns() > 0) add_time(sample.thread, recorder_.kernel_below(site), sample.kernel);
  add_time(sample.thread, site, sample.user);
}

void ProfileBuilder::add(const sample::Unsampled& unsampled) {
  using Cause = sample::Unsampled::Cause;
  const Cause cause = unsampled.cause;
  add_time(unsampled.thread, recorder_.alone(cause == Cause::kernel ? "[kernel]" : "[unsampled]"),
           unsampled.interval);
  const std::int64_t length_ns = unsampled.interval.length_ns();
  if (cause == Cause::unknown) unsampled_ns_ += length_ns;
  // The other half of the first period went to the first sample, and is as much in doubt.
  if (cause == Cause::thread_start) profile_.sampling.thread_edge_seconds += 2 * os::to_seconds(length_ns);
  if (cause != Cause::thread_end) return;
  profile_.sampling.thread_edge_seconds += os::to_seconds(length_ns);
  ++ended_threads_;
}

void ProfileBuilder::add_time(int thread, std::uint32_t site, const sample::CpuInterval& interval) {
  const std::int64_t origin_ns = start_ns_ - lag_ns_;
  const bool is_first =
      filler_.add_time({site, profile_.calls.fit_path_of(site), interval.begin_ns - origin_ns,
                        interval.end_ns - origin_ns, thread});
  if (is_first) ++profile_.sampling.threads;
}

void ProfileBuilder::close_oldest_window() {
  Reading reading = std::move(open_readings_.front());
  open_readings_.pop_front();
  filler_.fill(reading.window, reading.is_last);
  // Otherwise a fit's working memory stays ours for the rest of the run.
  if (builder_.add(std::move(reading))) ::malloc_trim(0);
}

void ProfileBuilder::finish() {
  while (!open_readings_.empty()) close_oldest_window();
  if (recorder_.has_overflowed()) {
    builder_.recording().run.warnings.push_back(
        {"too_many_stacks",
         "there were too many distinct stacks to keep: later ones lie under [too many stacks], with only "
         "their leaf and their innermost application frame; profile a shorter --duration, or lower -F"});
  }
}

}  // namespace joules::record
