#include "import/table.hpp"

#include <algorithm>
#include <set>

#include "joules/joules.hpp"
#include "store/input_limits.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr std::size_t max_table_cells = 2'000'000;
constexpr std::size_t header_search_bytes = 65'536;

bool is_header_of(const TableLayout& layout, const text::CsvRecord& record) {
  return std::none_of(record.fields.begin(), record.fields.end(), text::parse_double) &&
         layout.is_header({.headings = record.fields});
}

Sheet::Score header_score(const TableLayout& layout) {
  return [&layout](const text::CsvRecord& row) { return is_header_of(layout, row) ? row.fields.size() : 0; };
}

bool starts_like_a_number(std::string_view cell) { return cell.find_first_of("-+.0123456789") == 0; }

bool is_error_value(std::string_view cell) {
  return cell == "#n/a" || cell == "n/a" || cell.ends_with('!') || cell.ends_with('?');
}

// A title, a comment or a rule.
bool is_remark(const std::vector<std::string>& filled) {
  if (text::join(filled, "").find_first_not_of('-') == std::string::npos) return true;
  if (filled[0].starts_with('#') && !is_error_value(filled[0])) return true;
  return filled.size() == 1 && !starts_like_a_number(filled[0]) && filled[0] != "n/a";
}

// The first word of a spreadsheet's row of sums.
bool is_summary(std::string word) {
  static const std::set<std::string> summaries = {
      "total", "totals",   "sum",    "mean",    "average", "avg",    "median",
      "min",   "minimum",  "max",    "maximum", "range",   "count",  "n",
      "var",   "variance", "sd",     "std",     "stdev",   "stddev", "standarddeviation",
      "se",    "sem",      "stderr", "cv"};
  std::erase_if(word, [](char c) { return text::contains(" ._-:", {&c, 1}); });
  return summaries.contains(word);
}

}  // namespace

std::string squeezed(std::string_view heading) {
  std::string key = text::to_lower(text::trim(heading));
  std::erase_if(key, [](char c) { return text::contains(" _-\xc2\xa0", {&c, 1}); });
  return key;
}

std::optional<std::size_t> TableSection::find(std::string_view heading) const {
  const auto exact = std::find(headings.begin(), headings.end(), heading);
  if (exact != headings.end()) return exact - headings.begin();
  const std::string key = squeezed(heading);
  for (std::size_t index = 0; index < headings.size(); ++index) {
    if (squeezed(headings[index]) == key) return index;
  }
  return std::nullopt;
}

std::string TableSection::cell(const text::CsvRecord& row, std::string_view heading) const {
  const std::optional<std::size_t> column = find(heading);
  return column && *column < row.fields.size() ? row.fields[*column] : "";
}

bool Table::starts_with_header(std::string_view content, const TableLayout& layout) {
  return Sheet(content.substr(0, header_search_bytes), header_score(layout)).has_scored();
}

Table::Table(std::string_view content, std::string file_name, const TableLayout& layout)
    : sheet_(content, header_score(layout)), file_name_(std::move(file_name)) {
  if (!sheet_.has_scored()) return;
  const bool is_ended = content.ends_with('\n') || content.ends_with('\r');
  const std::size_t line_count = std::count(content.begin(), content.end(), '\n') + 1;
  std::size_t row_count = 0;
  text::CsvRecord last;
  for (text::CsvRecord record; sheet_.read(record); std::swap(last, record)) {
    if (!is_ended && record.line == line_count && record.fields.size() < named_width_ &&
        layout.may_be_cut_off && layout.may_be_cut_off(sections.back())) {
      warnings.push_back({domain::cut_short_code,
                          place(record.line) + ": the file is cut off within this line, which is skipped"});
      continue;
    }
    at_line(record.line, [&] {
      store::check_count(record.fields.size(), store::max_saved_domains, "columns",
                         "remove those that do not belong to runs");
      store::check_count(++row_count, layout.most_rows, "rows", "compare a part of them");
      sort_in(record, layout);
      store::check_count(cell_count_, max_table_cells, "cells", "compare a part of the rows");
    });
  }
  // CPPJoules ends each line with a separator, without which the last number may have lost digits.
  const std::vector<text::CsvRecord>& rows = sections.back().rows;
  if (!is_ended && !rows.empty() && rows.back().line == last.line && last.fields.size() < width_) {
    throw Error(place(last.line) +
                ": the file seems cut off within this line; remove it, or end it as the header ends");
  }
}

void Table::at_line(std::size_t line, const std::function<void()>& step) const {
  try {
    step();
  } catch (const Error& error) {
    throw Error(place(line) + ": " + error.what());
  }
}

void Table::observe(const TableSection& section, std::optional<std::size_t> column) {
  if (!column) return;
  for (const text::CsvRecord& row : section.rows) sheet_.observe(row.fields.at(*column));
}

void Table::sort_in(const text::CsvRecord& record, const TableLayout& layout) {
  if (is_header_of(layout, record)) {
    TableSection& section = sections.emplace_back(TableSection{.line = record.line});
    named_width_ = width_ = record.fields.size();
    while (record.fields[named_width_ - 1].empty()) --named_width_;
    kept_columns_.clear();
    for (std::size_t index = 0; index < named_width_; ++index) {
      if (layout.needs_column && !layout.needs_column(record.fields[index])) continue;
      kept_columns_.push_back(index);
      section.headings.push_back(record.fields[index]);
    }
    cell_count_ += width_;
    return;
  }
  std::vector<std::string> filled;
  for (const std::string& field : record.fields) {
    if (!field.empty()) filled.push_back(text::to_lower(field));
  }
  const auto is_data = [&] {
    return layout.is_data && filled.size() > 1 && layout.is_data(sections.back(), record);
  };
  if (sections.empty()) {
    if (filled.size() > 1 && std::all_of(filled.begin(), filled.end(), starts_like_a_number))
      throw Error("there are numbers above the header; move the header to the top");
  } else if ((is_remark(filled) || is_summary(filled[0])) && !is_data()) {
    warnings.push_back({"skipped_row", place(record.line) + ": " + text::quoted(filled[0]) +
                                           " is not a run, and is skipped"});
  } else {
    add_row(record);
  }
}

void Table::add_row(const text::CsvRecord& record) {
  std::size_t used = record.fields.size();
  while (record.fields[used - 1].empty()) --used;
  if (used > named_width_ || record.fields.size() < named_width_) {
    throw Error("it has " + text::counted(used, "cell") + " under a header of " +
                std::to_string(named_width_) +
                "; complete or remove the line, and save decimal commas with semicolons between the cells");
  }
  text::CsvRecord& row = sections.back().rows.emplace_back(text::CsvRecord{.line = record.line});
  for (const std::size_t column : kept_columns_) row.fields.push_back(record.fields[column]);
  cell_count_ += kept_columns_.size() < named_width_ ? kept_columns_.size() : record.fields.size();
}

}  // namespace joules::import
