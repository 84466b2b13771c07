#include "region/window_history.hpp"

namespace joules::region {

void WindowHistory::add(const attribute::Window& window) {
  constexpr std::size_t max_windows = 512;
  if (windows_.size() == max_windows && windows_.back().seconds() >= least_seconds_) {
    for (std::size_t i = 0; i < max_windows / 2; ++i) {
      windows_[2 * i].extend(windows_[2 * i + 1]);
      windows_[i] = windows_[2 * i];
    }
    windows_.resize(max_windows / 2);
    least_seconds_ *= 2;
  }
  if (windows_.empty() || windows_.back().seconds() >= least_seconds_)
    windows_.push_back({.start_ns = window.start_ns});
  windows_.back().extend(window);
}

}  // namespace joules::region
