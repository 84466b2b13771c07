#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "record/recording_builder.hpp"
#include "unwind/unwinder.hpp"

namespace joules::record {

/// A sample that passes through code which is not yet known, with a copy of all that unwinding it needs.
struct DeferredStack {
  std::shared_ptr<const unwind::AddressSpace> space;
  sample::Registers registers;
  std::vector<char> bytes;
};

struct WalkedSample {
  int thread = 0;
  int stride = 1;
  sample::CpuInterval user;
  sample::CpuInterval kernel;
  /// The stack is empty while this is set.
  std::unique_ptr<DeferredStack> deferred;
  unwind::Stack stack;
  int pid = 0;
  /// The leaf first.
  std::vector<std::uint64_t> kernel_addresses;
};

/// What was collected between two hand-overs. It holds nothing of the sampler's.
struct Delivery {
  /// In the order of time.
  std::vector<std::variant<WalkedSample, sample::Unsampled, sample::TaskNews>> entries;
  /// Each is to be opened through that process.
  std::vector<std::pair<std::shared_ptr<unwind::MappedFile>, int>> files;
  std::vector<Reading> readings;
  /// In the sampler's own periods, of which a sample that is kept stands for `stride`.
  std::uint64_t lost_samples = 0;
  int stride = 1;
  /// The memory that the entries take.
  std::size_t size_bytes = 0;
  /// When the measurement began, on the monotonic clock; 0 while it has not.
  std::int64_t start_ns = 0;
  /// The samples up to this time have been delivered. 0 with the last window, which takes all that is left.
  std::int64_t complete_until_ns = 0;
};

}  // namespace joules::record
