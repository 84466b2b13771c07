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

  std::string methods(profile::View& view, std::span<const profile::SiteCost> costs, double seconds) const;
  /// In pieces, since a call tree's text can be a thousand times the size of the tree.
  void call_tree(const profile::CallTree& tree, double seconds,
                 const std::function<void(std::string_view)>& write);

 private:
  struct FrameText {
    std::string escaped;
    bool needs_quotes = false;
  };

  const FrameText& text_of(std::uint32_t function);

  const profile::CallTable& calls_;
  std::vector<FrameText> frames_;
};

/// A name that any file system takes, which holds the function's and is no other function's.
std::string safe_file_name(std::string_view name);

}  // namespace joules::report
