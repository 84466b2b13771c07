#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

/// A text field, quoted by RFC 4180. One that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_text(std::string_view field);

/// A field that was read, less that apostrophe.
std::string_view without_formula_guard(std::string_view field);

/// Joins fields made by csv_text() or by number.hpp, and ends the line.
std::string csv_row(const std::vector<std::string>& fields);

struct CsvRecord {
  /// The line on which the record starts, counted from 1.
  std::size_t line = 0;
  std::vector<std::string> fields;
};

/// Reads RFC 4180 with any separator and any line ending. Any text is accepted: a quote that is never closed
/// is an ordinary character, and so is a separator past max_fields.
class CsvReader {
 public:
  static constexpr std::size_t max_fields = 20'000;

  CsvReader(std::string_view content, char separator) : rest_(content), separator_(separator) {}
  /// False at the end.
  bool read(CsvRecord& record);

 private:
  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace joules::text
