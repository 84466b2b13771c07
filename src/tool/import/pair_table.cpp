#include "import/pair_table.hpp"

#include <algorithm>
#include <cmath>

#include "import/sheet.hpp"
#include "joules/joules.hpp"
#include "os/file.hpp"
#include "profile/call_table.hpp"
#include "store/input_limits.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;
constexpr std::size_t max_pair_rows = 2'000'000;

struct PairRow {
  std::size_t line = 0;
  std::string name;
  std::string number;
};

bool looks_numeric(std::string_view cell) {
  const std::size_t start = cell.find_first_not_of("+-.,");
  return start != std::string_view::npos && text::is_digit(cell[start]);
}

// Semicolons also join frames, so the number is the last field and the name is all before it.
PairRow split_row(const text::CsvRecord& record, char separator) {
  std::vector<std::string> fields = record.fields;
  std::erase(fields, "");
  PairRow row{.line = record.line};
  if (fields.size() > 1) {
    row.number = fields.back();
    fields.pop_back();
  }
  // Java formats 1.5 as 1,5000 in many locales, and JoularJX does not quote it.
  if (separator == ',' && fields.size() > 1 && text::parse_unsigned(fields.back()) &&
      text::parse_unsigned(row.number)) {
    row.number = fields.back() + "." + row.number;
    fields.pop_back();
  }
  row.name = text::join(fields, {&separator, 1});
  return row;
}

}  // namespace

std::vector<NamedValue> read_pair_table(const std::string& path) {
  Sheet sheet(os::read_text(path, max_file_bytes),
              [](const text::CsvRecord& record) { return looks_numeric(split_row(record, ';').number); });
  std::vector<PairRow> rows;
  for (text::CsvRecord record; rows.size() <= max_pair_rows && sheet.read(record);)
    rows.push_back(split_row(record, sheet.separator()));
  if (rows.size() > max_pair_rows) {
    throw Error(text::printable(path) + " has more than the limit of " + std::to_string(max_pair_rows) +
                " rows; remove the smallest");
  }
  // Titles and a header may stand above the first number.
  const auto first = std::find_if(rows.begin(), rows.end(), [](const PairRow& row) {
    return looks_numeric(row.number) || text::contains(row.name, ".") || text::contains(row.name, "::");
  });
  if (first != rows.end()) rows.erase(rows.begin(), first);

  for (const PairRow& row : rows) sheet.observe(row.number);
  std::vector<NamedValue> values;
  double sum = 0;
  for (PairRow& row : rows) {
    try {
      const double value = sheet.number(row.number);
      if (std::isnan(value)) throw Error("it has no number; correct or remove that line");
      if (value < 0 || value > 1e12)
        throw Error(text::quoted(row.number) + " is not a valid energy; correct or remove that line");
      store::check_count(std::count(row.name.begin(), row.name.end(), ';') + 1, profile::max_stack_depth,
                         "frames", "remove that line");
      if (text::to_lower(row.name) == "total" && std::abs(value - sum) <= 0.01 * sum)
        throw Error("a total would be counted twice; remove that line");
      sum += value;
      values.push_back({std::move(row.name), value});
    } catch (const Error& cause) {
      throw Error(place_in(path, row.line) + ": " + cause.what());
    }
  }
  return values;
}

}  // namespace joules::import
