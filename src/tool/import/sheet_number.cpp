#include "import/sheet_number.hpp"

#include <algorithm>
#include <cmath>

#include "joules/joules.hpp"
#include "store/input_limits.hpp"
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

void SheetNumbers::observe(std::string_view cell) {
  const std::string number = normalised(cell);
  const char mark = decimal_mark(number);
  if (mark == no_mark || mark == unclear || !parse_with_mark(number, mark)) return;
  (mark == '.' ? has_decimal_point_ : has_decimal_comma_) = true;
}

double SheetNumbers::parse(std::string_view cell) const {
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
