#include "import/sheet.hpp"

#include <algorithm>
#include <cmath>

#include "joules/joules.hpp"
#include "store/input_limits.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr char no_mark = 0;
constexpr char unclear = '?';

// Spaces and apostrophes of any kind become a plain space, and the minus sign a hyphen.
std::string normalised(std::string_view cell) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u2019", " "}, {"'", " "}, {"\u2212", "-"}};
  std::string number(cell);
  for (const auto& [from, to] : spellings) number = text::replace_all(number, from, to);
  return std::string(text::trim(number));
}

char other_mark(char mark) { return mark == ',' ? '.' : ','; }

char decimal_mark(std::string_view number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return no_mark;
  if (number.find(number[last]) != last) return other_mark(number[last]);
  const std::size_t first_digit = number.find_first_not_of("+-");
  const bool could_group = number.size() - last == 4 && last - first_digit <= 3 && last > first_digit &&
                           number[first_digit] != '0' &&
                           std::all_of(number.begin() + std::ssize(number) - 3, number.end(), text::is_digit);
  return could_group ? unclear : number[last];
}

std::optional<double> parse_with_mark(std::string number, char mark) {
  std::replace(number.begin(), number.end(), other_mark(mark), ' ');
  const std::size_t point = std::min(number.find(mark), number.size());
  const auto groups = text::split(std::string_view(number).substr(0, point), ' ');
  if (groups.size() > 1 && groups.back().size() != 3) return std::nullopt;
  std::string plain;
  for (const std::string_view group : groups) plain += group;
  return text::parse_double(point == number.size() ? plain : plain + "." + number.substr(point + 1));
}

}  // namespace

std::string place_in(std::string_view file_name, std::size_t line) {
  return text::printable(file_name) + " line " + std::to_string(line);
}

// Files that were joined keep their byte-order marks.
Sheet::Sheet(std::string_view content, const Score& score)
    : content_(text::replace_all(content, "\uFEFF", "")) {
  constexpr std::size_t max_scored_lines = 10'000;
  // The comma is last, and so loses a tie, because it is also a decimal mark.
  for (const char separator : {'\t', '|', ';', ','}) {
    if (separator != ',' && content_.find(separator) == std::string::npos) continue;
    reader_ = {content_, separator};
    std::size_t sum = 0;
    for (text::CsvRecord row; read(row) && row.line <= max_scored_lines;) sum += score(row);
    if (sum > best_score_) std::tie(best_score_, separator_) = std::pair(sum, separator);
  }
  reader_ = {content_, separator_};
}

bool Sheet::read(text::CsvRecord& row) {
  while (reader_.read(row)) {
    std::size_t used = 0;
    for (std::size_t index = 0; index < row.fields.size(); ++index) {
      row.fields[index] = std::string(text::trim(row.fields[index]));
      if (!row.fields[index].empty()) used = index + 1;
    }
    // A spreadsheet may save thousands of empty columns.
    row.fields.resize(std::min(row.fields.size(), std::max(used, store::max_saved_domains)));
    if (used > 0) return true;
  }
  return false;
}

void Sheet::observe(std::string_view cell) {
  const std::string number = normalised(cell);
  const char mark = decimal_mark(number);
  if (mark == no_mark || mark == unclear || !parse_with_mark(number, mark)) return;
  (mark == '.' ? has_decimal_point_ : has_decimal_comma_) = true;
}

double Sheet::number(std::string_view cell) const {
  const std::string number = normalised(cell);
  for (const char* missing : {"", "n/a", "na", "#n/a", "nan", "null", "none", "-"}) {
    if (text::to_lower(number) == missing) return NAN;
  }
  char mark = decimal_mark(number);
  if (mark == unclear) {
    // The tools themselves write decimal points.
    const bool is_as_written = !has_decimal_comma_ && text::contains(number, ".");
    if (!is_as_written && has_decimal_point_ == has_decimal_comma_) {
      throw Error(text::quoted(cell) +
                  " may have decimals or thousands; save the numbers with decimal points and no grouping");
    }
    mark = has_decimal_comma_ ? ',' : '.';
  }
  const auto value = parse_with_mark(number, mark == no_mark ? '.' : mark);
  if (!value) throw Error(text::quoted(cell) + " is not a number; write one without a unit, or N/A");
  return store::checked_number(*value, cell);
}

}  // namespace joules::import
