#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "profile/accounting.hpp"
#include "record/profile_observer.hpp"
#include "record/slice_filler.hpp"
#include "record/stack_recorder.hpp"
#include "sample/event.hpp"

namespace joules::record {

/// What the sampling thread collected since it last handed over.
struct Readings {
  struct Timed {
    profile::Slice slice;
    /// About every second: the whole measurement up to the slice's end.
    std::optional<Measurement> so_far;
  };

  sample::Batch batch;
  std::vector<Timed> slices;
  /// When the measurement began, on the monotonic clock; 0 while it has not.
  std::int64_t start_ns = 0;
  /// The samples up to this time are in the batch. 0 with the last slice, which takes all that is left.
  std::int64_t complete_until_ns = 0;
};

/// Unwinds samples, joins them with the energy of their time, and keeps the fit up to date.
class ProfileBuilder {
 public:
  /// Energy shows in a counter `lag_ns` after it was used, on average.
  ProfileBuilder(profile::Profile profile, std::vector<std::string> debug_folders, std::int64_t lag_ns,
                 ProfileObserver& observer);

  void add(Readings& readings);
  /// After the readings that end with the last slice.
  profile::Profile finish();
  std::vector<int> process_ids() const { return unwinder_.process_ids(); }
  /// The CPU time under [unsampled].
  std::int64_t unsampled_ns() const { return unsampled_ns_; }
  const std::string& failure() const { return failure_; }

 private:
  void add_sample(const sample::Sample& sample, std::span<const char> stack_bytes);
  void add_unsampled(const sample::Unsampled& unsampled);
  void add_time(std::uint32_t site, const sample::CpuInterval& span);
  void close_oldest_slice(bool is_last);
  void close_block();
  void checkpoint(const Measurement& so_far, bool is_last);
  template <typename Call>
  void tell_observer(Call call);

  profile::Profile profile_;
  std::int64_t lag_ns_;
  ProfileObserver& observer_;
  std::string failure_;
  unwind::Unwinder unwinder_;
  StackRecorder recorder_{profile_.calls};
  std::int64_t start_ns_ = 0;

  SliceFiller filler_;
  std::deque<Readings::Timed> open_slices_;
  profile::SliceGrouper grouper_;
  std::vector<profile::SliceBlock> recent_blocks_;
  attribute::PowerFit fit_;
  double refit_seconds_ = 0;
  attribute::Ledger ledger_;
  std::int64_t unsampled_ns_ = 0;
};

}  // namespace joules::record
