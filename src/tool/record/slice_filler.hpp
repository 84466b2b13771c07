#pragma once

#include <cstdint>
#include <vector>

#include "profile/slice.hpp"

namespace joules::record {

/// Shares the time that samples stand for among the slices that it overlaps. Times count from the start.
class SliceFiller {
 public:
  void add_time(std::uint32_t site, std::uint32_t fit_path, std::int64_t begin_ns, std::int64_t end_ns);
  /// Slices come in order. Each takes all time before its end that no earlier one took, and the last takes
  /// the rest.
  void fill(profile::Slice& slice, bool is_last);

 private:
  struct Span {
    std::uint32_t site;
    std::uint32_t fit_path;
    std::int64_t begin_ns;
    std::int64_t end_ns;
  };

  std::vector<Span> spans_;
};

}  // namespace joules::record
