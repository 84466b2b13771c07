#pragma once

#include <string>
#include <string_view>

namespace joules::import {

/// The numbers of one table, as a spreadsheet in any locale may have saved them: 1234.5, 1.234,5, 1 234,5.
class SheetNumbers {
 public:
  /// Show it every numeric cell first: the clear ones decide what 1,234 means.
  void observe(std::string_view cell);
  /// NaN for an empty cell, N/A and the like. Throws Error if it is no number, or could be two.
  double parse(std::string_view cell) const;

 private:
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace joules::import
