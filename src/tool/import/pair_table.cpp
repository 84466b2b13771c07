#include "import/pair_table.hpp"

#include <algorithm>
#include <cmath>

#include "import/sheet_number.hpp"
#include "joules/joules.hpp"
#include "os/file.hpp"
#include "profile/call_table.hpp"
#include "store/input_limits.hpp"
#include "text/csv.hpp"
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
std::vector<PairRow> split_rows(const std::string& content, char separator) {
  std::vector<PairRow> rows;
  text::CsvReader reader(content, separator);
  for (text::CsvRecord record; rows.size() <= max_pair_rows && reader.read(record);) {
    std::vector<std::string> fields;
    for (const std::string& field : record.fields) {
      if (!text::trim(field).empty()) fields.emplace_back(text::trim(field));
    }
    if (fields.empty()) continue;
    PairRow& row = rows.emplace_back(PairRow{.line = record.line});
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
  }
  return rows;
}

std::vector<PairRow> split_by_best_separator(const std::string& content) {
  std::vector<PairRow> best;
  std::ptrdiff_t most = -1;
  for (const char separator : {'\t', '|', ';', ','}) {
    if (separator != ',' && content.find(separator) == std::string::npos) continue;
    std::vector<PairRow> rows = split_rows(content, separator);
    const auto count =
        std::count_if(rows.begin(), rows.end(), [](const PairRow& row) { return looks_numeric(row.number); });
    const bool is_last_resort = separator == ',' && most == 0;
    if (count <= most && !is_last_resort) continue;
    most = count;
    best = std::move(rows);
  }
  return best;
}

}  // namespace

std::vector<NamedValue> read_pair_table(const std::string& path) {
  int error = 0;
  const std::optional<std::string> bytes = os::read_file(path, &error, max_file_bytes);
  if (!bytes)
    throw Error("cannot read " + text::printable(path) + ": " +
                os::describe_read_error(error, max_file_bytes));
  std::vector<PairRow> rows = split_by_best_separator(text::decode_file(*bytes));
  if (rows.size() > max_pair_rows) {
    throw Error(text::printable(path) + " has more than the limit of " + std::to_string(max_pair_rows) +
                " rows; remove the smallest");
  }
  // Titles and a header may stand above the first number.
  const auto first = std::find_if(rows.begin(), rows.end(), [](const PairRow& row) {
    return looks_numeric(row.number) || text::contains(row.name, ".") || text::contains(row.name, "::");
  });
  if (first != rows.end()) rows.erase(rows.begin(), first);

  SheetNumbers numbers;
  for (const PairRow& row : rows) numbers.observe(row.number);
  std::vector<NamedValue> values;
  double sum = 0;
  for (PairRow& row : rows) {
    try {
      const double value = numbers.parse(row.number);
      if (std::isnan(value)) throw Error("it has no number; mend or remove that line");
      if (value < 0 || value > 1e12)
        throw Error(text::quoted(row.number) + " is no energy; mend or remove that line");
      store::check_count(std::count(row.name.begin(), row.name.end(), ';') + 1, profile::max_stack_depth,
                         "frames", "remove that line");
      if (text::to_lower(row.name) == "total" && std::abs(value - sum) <= 0.01 * sum)
        throw Error("a total would be counted twice; remove that line");
      sum += value;
      values.push_back({std::move(row.name), value});
    } catch (const Error& cause) {
      throw Error(text::printable(path) + " line " + std::to_string(row.line) + ": " + cause.what());
    }
  }
  return values;
}

}  // namespace joules::import
