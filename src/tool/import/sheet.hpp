#pragma once

#include <functional>

#include "text/csv.hpp"

namespace joules::import {

/// Such as "a.csv line 7".
std::string place_in(std::string_view file_name, std::size_t line);

/// A table as a tool writes it or a spreadsheet saves it, in any locale: with any separator, empty rows and
/// columns, and numbers such as 1234.5, 1.234,5 or 1 234,5.
class Sheet {
 public:
  /// How much a row looks like what the caller expects; 0 for not at all.
  using Score = std::function<std::size_t(const text::CsvRecord&)>;

  /// Takes the separator with which the first rows score most.
  Sheet(std::string_view content, const Score& score);
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  bool has_scored() const { return best_score_ > 0; }
  char separator() const { return separator_; }
  /// The next row that is not empty, with its cells trimmed. False at the end.
  bool read(text::CsvRecord& row);

  /// Show it every numeric cell first: the clear ones decide what 1,234 means.
  void observe(std::string_view cell);
  /// NaN for an empty cell, N/A and the like. Throws Error if it is no number, or could be two.
  double number(std::string_view cell) const;

 private:
  std::string content_;
  text::CsvReader reader_{"", ','};
  char separator_ = ',';
  std::size_t best_score_ = 0;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace joules::import
