#include "record/profile_builder.hpp"

#include <malloc.h>

#include <algorithm>
#include <utility>

namespace joules::record {
namespace {

// A slice stays open this long, for the samples that tell of its time only later.
constexpr std::int64_t settling_ns = 150'000'000;
// Refitting whenever the run has grown by half keeps the fit's whole cost to three times that of the last
// one.
constexpr double refit_growth = 1.5;

}  // namespace

ProfileBuilder::ProfileBuilder(profile::Profile profile, std::vector<std::string> debug_folders,
                               std::int64_t lag_ns, ProfileObserver& observer)
    : profile_(std::move(profile)),
      lag_ns_(lag_ns),
      observer_(observer),
      unwinder_(std::move(debug_folders)) {
  observer_.begin(profile_);
}

template <typename Call>
void ProfileBuilder::tell_observer(Call call) {
  try {
    if (failure_.empty()) call();
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

void ProfileBuilder::add(Readings& readings) {
  start_ns_ = readings.start_ns;
  if (start_ns_ != 0) profile_.sampling.lost += readings.batch.lost_samples;
  for (const sample::Event& event : readings.batch.events) {
    std::visit(
        [&]<typename Kind>(const Kind& kind) {
          if constexpr (std::is_same_v<Kind, sample::Sample>) {
            if (start_ns_ != 0) add_sample(kind, readings.batch.stack_of(kind));
          } else if constexpr (std::is_same_v<Kind, sample::Unsampled>) {
            if (start_ns_ != 0) add_unsampled(kind);
          } else {
            unwinder_.apply(kind);
          }
        },
        event);
  }
  for (Readings::Timed& timed : readings.slices) open_slices_.push_back(std::move(timed));
  const std::int64_t settled_ns =
      readings.complete_until_ns - start_ns_ - settling_ns - profile_.sampling.period_ns;
  while (!open_slices_.empty() && open_slices_.front().slice.end_ns < settled_ns) close_oldest_slice(false);
}

void ProfileBuilder::add_sample(const sample::Sample& sample, std::span<const char> stack_bytes) {
  ++profile_.sampling.total;
  const unwind::Stack& stack = unwinder_.unwind(sample, stack_bytes);
  // During an exec or an exit there is no program for the kernel to work below.
  if (stack.locations.empty() && sample.user.length_ns() == 0) {
    add_time(recorder_.alone("[kernel]"), sample.kernel);
    return;
  }
  if (!stack.is_complete) ++profile_.sampling.truncated;
  const std::uint32_t site = recorder_.record(stack);
  add_time(site, sample.user);
  if (sample.kernel.length_ns() > 0) add_time(recorder_.kernel_below(site), sample.kernel);
}

void ProfileBuilder::add_unsampled(const sample::Unsampled& unsampled) {
  add_time(recorder_.alone(unsampled.is_kernel ? "[kernel]" : "[unsampled]"), unsampled.interval);
  if (!unsampled.is_kernel) unsampled_ns_ += unsampled.interval.length_ns();
}

void ProfileBuilder::add_time(std::uint32_t site, const sample::CpuInterval& span) {
  const std::int64_t origin_ns = start_ns_ - lag_ns_;
  filler_.add_time(site, profile_.calls.fit_path_of(site), span.begin_ns - origin_ns,
                   span.end_ns - origin_ns);
}

void ProfileBuilder::close_oldest_slice(bool is_last) {
  Readings::Timed timed = std::move(open_slices_.front());
  open_slices_.pop_front();
  filler_.fill(timed.slice, is_last);
  tell_observer([&] { observer_.add(profile_, timed.slice); });
  if (grouper_.add(std::move(timed.slice)) || is_last) close_block();
  if (timed.so_far) checkpoint(*timed.so_far, is_last);
}

void ProfileBuilder::close_block() {
  recent_blocks_.push_back(grouper_.take());
  if (profile_.attribution == profile::Attribution::fit) fit_.add(recent_blocks_.back().block);
}

void ProfileBuilder::checkpoint(const Measurement& so_far, bool is_last) {
  profile_.run.measurement = so_far;
  profile_.start_unix_ns = profile_.run.context().start_unix_ns;
  if (is_last || so_far.seconds() >= refit_seconds_) {
    profile_.weights = profile::find_weights(profile_, fit_, is_last);
    refit_seconds_ = refit_growth * so_far.seconds();
    ::malloc_trim(0);  // or the fit's working memory stays ours for the rest of the run
  }

  std::vector<profile::SiteCost> recent;
  double seconds = 0;
  for (const profile::SliceBlock& block : std::exchange(recent_blocks_, {})) {
    seconds += block.block.seconds;
    block.split(profile_.weights, [&](const profile::Slice& slice, const attribute::WindowShares& shares) {
      ledger_.add(shares);
      ledger_.gpu += slice.gpu_joules;
      profile_.run.program_cpu_seconds += slice.window.program_cpu_seconds();
      for (std::size_t i = 0; i < shares.activity_joules.size(); ++i) {
        const attribute::Activity& activity = slice.window.activities[i];
        recent.push_back({activity.tag, {shares.activity_joules[i], activity.cpu_seconds}});
      }
    });
  }
  profile_.run.set_ledger(ledger_);
  // A whole second without energy had no reading, which is not 0 W.
  if (std::all_of(recent.begin(), recent.end(),
                  [](const profile::SiteCost& part) { return part.cost.joules == 0; }) &&
      !profile_.run.baseline) {
    for (profile::SiteCost& part : recent) part.cost.joules = NAN;
  }
  tell_observer([&] { observer_.checkpoint(profile_, recent, seconds); });
}

profile::Profile ProfileBuilder::finish() {
  while (!open_slices_.empty()) close_oldest_slice(open_slices_.size() == 1);
  if (recorder_.has_overflowed()) {
    profile_.run.warnings.push_back(
        {"too_many_stacks",
         "there were too many distinct stacks to keep: later ones lie under [too many stacks], with only "
         "their leaf and their innermost application frame; profile a shorter --duration, or lower -F"});
  }
  return std::move(profile_);
}

}  // namespace joules::record
