#pragma once

#include <cstdint>
#include <vector>

#include "attribute/window.hpp"

namespace joules::record {

/// Shares the time that samples stand for among the windows that it overlaps. Times count from the start.
class WindowFiller {
 public:
  void add_time(std::uint32_t site, std::uint32_t fit_path, std::int64_t begin_ns, std::int64_t end_ns);
  /// Windows must come in order. Each takes the time that is left before its end, and the last takes all.
  void fill(attribute::Window& window, bool is_last);

 private:
  struct SiteInterval {
    std::uint32_t site;
    std::uint32_t fit_path;
    std::int64_t begin_ns;
    std::int64_t end_ns;
  };

  std::vector<SiteInterval> intervals_;
};

}  // namespace joules::record
