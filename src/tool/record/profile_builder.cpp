#include "record/profile_builder.hpp"

#include <malloc.h>

#include <cmath>
#include <utility>

#include "os/system.hpp"
#include "text/cpp_name.hpp"

namespace joules::record {
namespace {

// A window stays open this long, for the samples that tell of its time only later.
constexpr std::int64_t settling_ns = 150'000'000;

// Reading the kernel's names takes about 0.1 s, which a program that only starts up in the kernel is spared.
bool is_worth_naming(std::int64_t kernel_ns, std::int64_t sampled_ns) {
  return (kernel_ns >= 30'000'000 && 10 * kernel_ns >= sampled_ns) || kernel_ns >= os::second_ns;
}

}  // namespace

void ProfileBuilder::add(Delivery& delivery) {
  start_ns_ = delivery.start_ns;
  delivered_until_ns_ = delivery.complete_until_ns != 0 ? delivery.complete_until_ns : INT64_MAX;
  unwinder_.generated().expect_news();
  for (const auto& entry : delivery.entries) {
    const auto* sample = std::get_if<WalkedSample>(&entry);
    if (sample == nullptr) continue;
    kernel_ns_ += sample->kernel.length_ns();
    sampled_ns_ += sample->user.length_ns() + sample->kernel.length_ns();
  }
  names_kernel_functions_ |= is_worth_naming(kernel_ns_, sampled_ns_);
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
  const unwind::Stack& stack = deferred == nullptr
                                   ? sample.stack
                                   : unwinder_.unwind(*deferred->space, {.user = sample.user,
                                                                         .kernel = sample.kernel,
                                                                         .registers = deferred->registers,
                                                                         .stack = deferred->bytes});
  // During an exec or an exit there is no program for the kernel to work below.
  if (stack.locations.empty() && sample.user.length_ns() == 0) {
    add_time(sample.pid, sample.thread, record_kernel(recorder_.alone(text::kernel_name), sample),
             sample.kernel);
    return;
  }
  if (!stack.is_complete) ++profile_.sampling.truncated;
  languages_.add(stack);
  const std::uint32_t site = recorder_.record(stack);
  if (sample.kernel.length_ns() > 0)
    add_time(sample.pid, sample.thread, record_kernel(recorder_.kernel_below(site), sample), sample.kernel);
  add_time(sample.pid, sample.thread, site, sample.user);
}

std::uint32_t ProfileBuilder::record_kernel(std::uint32_t kernel_site, const WalkedSample& sample) {
  if (!names_kernel_functions_ || sample.kernel_addresses.empty()) return kernel_site;
  return recorder_.record_below(kernel_site, unwinder_.name_kernel_stack(sample.kernel_addresses));
}

void ProfileBuilder::add(const sample::TaskNews& news) {
  using Kind = sample::TaskNews::Kind;
  TaskTracker& tasks = builder_.tasks();
  const bool is_process = news.thread == 0;
  if (news.kind == Kind::start && is_process)
    tasks.start_process(news.pid, news.parent_pid, news.parent_thread);
  if (news.kind == Kind::start && !is_process) tasks.start_thread(news.pid, news.thread, news.parent_thread);
  if (news.kind == Kind::exec) tasks.exec(news.pid);
  if (news.kind == Kind::identity && is_process) tasks.describe(news.pid, news.parent_pid, news.words);
  if (news.kind == Kind::identity && !is_process) tasks.set_name(news.pid, news.thread, news.words.at(0));
  if (news.kind == Kind::end && is_process) tasks.end_process(news.pid);
  if (news.kind == Kind::end && !is_process) tasks.end_thread(news.pid, news.thread);
}

void ProfileBuilder::add(const sample::Unsampled& unsampled) {
  using Cause = sample::Unsampled::Cause;
  const Cause cause = unsampled.cause;
  add_time(unsampled.pid, unsampled.thread,
           recorder_.alone(cause == Cause::kernel ? text::kernel_name : profile::unsampled_name),
           unsampled.interval);
  const std::int64_t length_ns = unsampled.interval.length_ns();
  if (cause == Cause::unknown) unsampled_ns_ += length_ns;
  // The other half of the first period went to the first sample, and is as much in doubt.
  if (cause == Cause::thread_start) profile_.sampling.thread_edge_seconds += 2 * os::to_seconds(length_ns);
  if (cause != Cause::thread_end) return;
  profile_.sampling.thread_edge_seconds += os::to_seconds(length_ns);
  ++ended_threads_;
}

void ProfileBuilder::add_time(int pid, int thread, std::uint32_t site, const sample::CpuInterval& interval) {
  if (interval.length_ns() <= 0) return;
  const std::uint32_t task = builder_.tasks().charge(pid, thread, os::to_seconds(interval.length_ns()));
  const std::int64_t origin_ns = start_ns_ - lag_ns_;
  const bool is_first =
      filler_.add_time({site, profile_.calls.fit_path_of(site), interval.begin_ns - origin_ns,
                        interval.end_ns - origin_ns, thread, task});
  if (is_first) ++profile_.sampling.threads;
}

// A quiet server wakes for microseconds, and may not reach the end of a period. Its clock still counts them.
// After a loss of samples, it is not known whose time the CPUs' own clocks have made up already.
void ProfileBuilder::add_clocked_time(Reading& reading) {
  for (const process::ProcessUse& use : reading.clocked) {
    clocked_seconds_[use.pid] += use.cpu_seconds;
    if (use.has_ended) clocked_seconds_.erase(use.pid);
    if (profile_.sampling.lost == 0) unexplained_pids_.insert(use.pid);
  }
  attribute::Window& window = reading.window;
  TaskTracker& tasks = builder_.tasks();
  for (const int pid : std::exchange(unexplained_pids_, {})) {
    const auto clocked = clocked_seconds_.find(pid);
    const std::optional<double> charged = tasks.charged_seconds(pid);
    if (!charged || clocked == clocked_seconds_.end() || clocked->second - *charged < 1e-6) continue;
    const double seconds =
        std::min(clocked->second - *charged, reading.is_last ? INFINITY : window.seconds());
    const std::uint32_t site = recorder_.alone(profile::unsampled_name);
    window.add_activity({profile_.calls.fit_path_of(site), seconds, site, tasks.charge(pid, 0, seconds)});
    window.running_seconds = std::min(window.seconds(), window.running_seconds + seconds);
    unexplained_pids_.insert(pid);
  }
}

void ProfileBuilder::close_oldest_window() {
  Reading reading = std::move(open_readings_.front());
  open_readings_.pop_front();
  filler_.fill(reading.window, reading.is_last);
  add_clocked_time(reading);
  // The fit, which may follow, takes the addresses of one function together only once they have its name.
  if (reading.so_far)
    rename(builder_.recording(), unwinder_.generated().take_late_names(delivered_until_ns_, reading.is_last));
  if (gpu_ != nullptr && reading.so_far) gpu_->catch_up(reading);
  // Otherwise a fit's working memory stays ours for the rest of the run.
  if (builder_.add(std::move(reading))) ::malloc_trim(0);
}

void ProfileBuilder::rename(profile::Recording& recording, const std::vector<symbols::LateName>& names) {
  rename_functions(recording, builder_.sinks(), recorder_.renamings(names, recording.profile->calls));
}

void ProfileBuilder::finish() {
  while (!open_readings_.empty()) close_oldest_window();
  if (recorder_.has_overflowed()) {
    builder_.recording().run.warnings.push_back(
        {"too_many_stacks",
         "there were too many distinct stacks to keep: later ones are listed under [too many stacks], with "
         "only the running function and the innermost application function; profile a shorter --duration, or "
         "lower -F"});
  }
}

}  // namespace joules::record
