#pragma once

#include "attribute/window.hpp"

namespace joules::region {

/// All windows so far, joined into a bounded number: what merging a node's ranks needs of them.
class WindowHistory {
 public:
  void add(const attribute::Window& window);
  const std::vector<attribute::Window>& windows() const { return windows_; }

 private:
  std::vector<attribute::Window> windows_;
  double least_seconds_ = 0.008;
};

}  // namespace joules::region
