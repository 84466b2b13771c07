// The two-column CSV files of a profile's folder. Values are divided by `seconds`: 1 gives joules.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "profile/view.hpp"

namespace joules::report {

class ProfileCsv {
 public:
  explicit ProfileCsv(const profile::CallTable& calls) : calls_(calls) {}

  std::string methods(profile::View& view, std::span<const profile::SiteCost> costs, double seconds,
                      std::size_t max_bytes);
  /// In pieces, since a call tree's text can be a thousand times the size of the tree.
  void call_tree(const profile::CallTree& whole, double seconds, std::size_t max_bytes,
                 const std::function<void(std::string_view)>& write);
  /// Whether a file would have been larger than its `max_bytes`, and so has rows of [rest].
  bool has_folded() const { return has_folded_; }

 private:
  struct FrameText {
    std::string escaped;
    bool needs_quotes = false;
  };

  const FrameText& text_of(std::uint32_t function);

  const profile::CallTable& calls_;
  std::vector<FrameText> frames_;
  bool has_folded_ = false;
};

/// A name that any file system takes, which holds the function's and is no other function's.
std::string safe_file_name(std::string_view name);

}  // namespace joules::report
