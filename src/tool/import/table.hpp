// A table with a header, as a tool writes it or as people save it again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/warning.hpp"
#include "import/sheet.hpp"
#include "store/input_limits.hpp"

namespace joules::import {

/// A heading in lower case, without the gaps between its words.
std::string squeezed(std::string_view heading);

/// A header, and the rows up to the next one.
struct TableSection {
  std::size_t line = 0;
  std::vector<std::string> headings;
  /// Each has a cell for each heading.
  std::vector<text::CsvRecord> rows;

  /// Its letter case and gaps do not matter.
  std::optional<std::size_t> find(std::string_view heading) const;
  /// Empty if there is no such column.
  std::string cell(const text::CsvRecord& row, std::string_view heading) const;
};

struct TableLayout {
  std::function<bool(const TableSection&)> is_header;
  /// Optional. True for a row that is data, although it starts with a word such as "sum".
  std::function<bool(const TableSection&, const text::CsvRecord&)> is_data;
  /// Optional, for a long table of many columns. The others are dropped as they are read.
  std::function<bool(const std::string& heading)> needs_column;
  /// Optional. True for a file that grows row by row, whose last row is then skipped if it is cut off.
  std::function<bool(const TableSection&)> may_be_cut_off;
  std::size_t most_rows = store::max_saved_runs;
};

/// Titles, comments, rules and rows of sums are skipped. Files may be joined end to end.
class Table {
 public:
  /// It looks only at the start of the content.
  static bool starts_with_header(std::string_view content, const TableLayout& layout);
  /// Throws Error, naming the line. It has no sections if no row is a header.
  Table(std::string_view content, std::string file_name, const TableLayout& layout);

  std::vector<TableSection> sections;
  domain::Warnings warnings;

  const std::string& file_name() const { return file_name_; }
  std::string place(std::size_t line) const { return place_in(file_name_, line); }
  /// Adds the place to any Error of `step`.
  void at_line(std::size_t line, const std::function<void()>& step) const;
  /// Says that a column holds numbers. Do so for all before reading any: they decide what 1,234 means.
  void observe(const TableSection& section, std::optional<std::size_t> column);
  /// As Sheet::number().
  double number(std::string_view cell) const { return sheet_.number(cell); }

 private:
  void sort_in(const text::CsvRecord& record, const TableLayout& layout);
  void add_row(const text::CsvRecord& record);

  Sheet sheet_;
  std::string file_name_;
  /// Of the latest header: how many cells it has, how many up to its last name, and which are kept.
  std::size_t width_ = 0;
  std::size_t named_width_ = 0;
  std::vector<std::size_t> kept_columns_;
  std::size_t cell_count_ = 0;
};

}  // namespace joules::import
