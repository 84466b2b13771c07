#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

/// Aligned columns for a terminal. Control characters in cells are spelled out.
class Table {
 public:
  /// One letter a column: 'l' or 'r' for its alignment.
  explicit Table(std::string_view alignments) : alignments_(alignments) {}
  void add_row(std::vector<std::string> cells);
  std::string render(std::string_view indent = "") const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace joules::text
