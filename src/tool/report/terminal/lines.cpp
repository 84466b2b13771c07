// The table by line, and a function's source.
#include "profile/lines.hpp"

#include <algorithm>
#include <set>

#include "report/terminal/names.hpp"
#include "report/terminal/source_files.hpp"
#include "report/terminal/terminal.hpp"
#include "text/cpp_name.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace joules::report {
namespace {

using profile::LineRow;
using profile::Scope;

constexpr std::size_t line_numbers_width = 40;
constexpr std::uint32_t context_lines = 3;
constexpr std::size_t most_shown_functions = 4;
constexpr std::size_t most_shown_callers = 10;

// A file's name, or its path where the profile has two of that name.
std::string place_text(const profile::CallTable& calls, profile::SourceLine line) {
  if (line.line == 0) return "";
  const std::string& path = calls.paths()[line.file];
  const auto namesakes = std::count_if(
      calls.paths().begin(), calls.paths().end(),
      [&](const std::string& other) { return text::base_name(other) == text::base_name(path); });
  return std::string(namesakes > 1 ? path : text::base_name(path)) + ":" + std::to_string(line.line);
}

std::string line_table(const Result& result, std::vector<LineRow> rows, std::size_t row_count,
                       std::size_t columns) {
  const profile::CallTable& calls = result.profile.value().calls;
  rows.resize(std::min(rows.size(), row_count));
  SourceFiles sources(result.start_unix_ns);
  std::vector<std::string> names;
  std::vector<std::string> places;
  std::vector<std::string> code;
  std::size_t place_width = 0;
  for (const LineRow& row : rows) {
    names.push_back(calls.label_of(row.function));
    place_width = std::max(place_width, places.emplace_back(place_text(calls, row.line)).size());
    const SourceFiles::File& file = sources.at(calls.paths()[row.line.file]);
    const bool is_at_hand = !file.is_newer && row.line.line - 1 < file.lines.size();
    code.emplace_back(is_at_hand ? text::trim(file.lines[row.line.line - 1]) : "");
  }
  const bool has_code =
      std::any_of(code.begin(), code.end(), [](const std::string& line) { return !line.empty(); });
  const std::size_t taken = line_numbers_width + place_width;
  names = fit_names(names,
                    has_code ? room_beside(room_beside(columns, taken) / 2, 0) : room_beside(columns, taken));
  std::size_t name_width = 0;
  for (const std::string& name : names) name_width = std::max(name_width, text::count_characters(name));

  const int digits = digits_of(result.run);
  text::Table table("rrrrlll");
  table.add_row({"total", "±", "share", "self", "line", "function", has_code ? "source" : ""});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const LineRow& row = rows[i];
    table.add_row({text::joules(row.total.joules, digits), margin_text(row.margin_joules, row.total.joules),
                   text::percent(row.total.joules / result.run.ledger.program),
                   row.self.cpu_seconds > 0 ? text::joules(row.self.joules, digits) : "", places[i], names[i],
                   text::shorten(code[i], room_beside(columns, taken + name_width + 2))});
  }
  return table.render("  ");
}

// The closest kind of match wins: the whole name, the name without its parameters or scope, or any part.
std::vector<profile::FunctionCost> find_functions(const profile::Profile& profile, const std::string& word) {
  std::array<std::vector<profile::FunctionCost>, 3> matches;
  for (const profile::FunctionCost& row : profile::View(profile, Scope::all).functions()) {
    const std::string label = profile.calls.label_of(row.function);
    const std::string bare = text::bare_name(profile.calls.functions()[row.function].name);
    if (label == word || text::short_name(label, SIZE_MAX) == word) matches[0].push_back(row);
    if (bare == word || bare.ends_with("::" + word)) matches[1].push_back(row);
    if (text::contains(label, word)) matches[2].push_back(row);
  }
  for (std::vector<profile::FunctionCost>& rows : matches) {
    std::stable_sort(rows.begin(), rows.end(),
                     [](const auto& a, const auto& b) { return profile::is_dearer(a.total, b.total); });
    if (!rows.empty()) return rows;
  }
  throw Error("no sampled function is named " + text::quoted(word) + "; `--by function` lists them");
}

// The lambdas that are written inside the function count too, since they are shown with it. GCC does not say
// where a lambda is defined.
std::map<std::uint32_t, LineRow> rows_by_line(const profile::Profile& profile, Scope scope,
                                              std::vector<bool> is_shown, profile::SourceLine definition) {
  std::map<std::uint32_t, LineRow> rows;
  for (const LineRow& row : profile::line_rows(profile, scope, is_shown)) {
    if (row.line.file == definition.file) rows[row.line.line] = row;
  }
  const profile::SourceLine last{definition.file, rows.empty() ? 0 : rows.rbegin()->first};
  const auto is_inside = [&](profile::SourceLine place) { return definition < place && place <= last; };
  for (std::uint32_t other = 0; other < is_shown.size(); ++other) {
    const profile::SourceLine place = profile.calls.functions()[other].definition;
    if (place.line == 0 || is_inside(place)) is_shown[profile.calls.namesake_of(other)] = true;
  }
  for (const LineRow& row : profile::line_rows(profile, scope, is_shown)) {
    if (is_inside(row.line)) rows[row.line.line] = row;
  }
  return rows;
}

std::string annotated(const Result& result, const std::map<std::uint32_t, LineRow>& rows,
                      std::uint32_t first_line, const std::vector<std::string>& code) {
  std::set<std::uint32_t> numbers = {first_line};
  for (const auto& [number, row] : rows) {
    const std::uint32_t reach = number <= code.size() ? context_lines : 0;
    const std::uint32_t from = std::max(std::min(first_line, number), number - std::min(number, reach));
    const std::uint32_t after = number == rows.rbegin()->first ? std::min(reach, 1U) : reach;
    for (std::uint32_t step = 0; step <= number - from + after; ++step) {
      if (from + step == number || from + step <= code.size()) numbers.insert(from + step);
    }
  }
  const int digits = digits_of(result.run);
  text::Table table("rrrrl");
  table.add_row({"total", "share", "self", "line"});
  for (std::uint32_t previous = *numbers.begin() - 1; const std::uint32_t number : numbers) {
    if (std::exchange(previous, number) + 1 != number && !code.empty()) table.add_row({"", "", "", "…"});
    const auto found = rows.find(number);
    const LineRow row = found != rows.end() ? found->second : LineRow{};
    const bool has_run = row.total.cpu_seconds > 0;
    table.add_row({has_run ? text::joules(row.total.joules, digits) : "",
                   has_run ? text::percent(row.total.joules / result.run.ledger.program) : "",
                   row.self.cpu_seconds > 0 ? text::joules(row.self.joules, digits) : "",
                   std::to_string(number), number - 1 < code.size() ? code[number - 1] : ""});
  }
  return table.render("  ");
}

std::string function_source(const Result& result, const profile::FunctionCost& function,
                            std::optional<Scope> asked, std::size_t columns) {
  const profile::Profile& profile = result.profile.value();
  profile::SourceLine definition = profile.calls.functions()[function.function].definition;
  const bool is_in_app = profile::View(profile, Scope::app).keeps(function.function);
  const Scope scope = is_in_app ? asked.value_or(Scope::app) : Scope::all;
  std::vector<bool> is_shown(profile.calls.functions().size());
  is_shown[function.function] = true;
  if (definition.line == 0) {
    const std::vector<LineRow> rows = profile::line_rows(profile, scope, is_shown);
    if (!rows.empty()) definition = rows.front().line;
  }

  std::string out = text::short_name(profile.calls.label_of(function.function), SIZE_MAX) + ": " +
                    text::joules(function.total.joules, digits_of(result.run)) + " with its callees, " +
                    text::percent(function.total.joules / result.run.ledger.program) + " (" +
                    to_string(scope) + ")\n";
  if (definition.line == 0) {
    out += "Its lines are not known; build it with -g.\n";
  } else {
    const std::string& path = profile.calls.paths()[definition.file];
    SourceFiles sources(result.start_unix_ns);
    const SourceFiles::File& file = sources.at(path);
    const char* remark = file.is_newer ? " has changed since the profile, so its lines may have moved" : "";
    out += text::printable(path) +
           (file.lines.empty() ? " cannot be read, so its source is not shown" : remark) + "\n" +
           annotated(result, rows_by_line(profile, scope, is_shown, definition), definition.line, file.lines);
  }
  std::vector<LineRow> callers = profile::caller_rows(profile, scope, is_shown);
  return callers.empty()
             ? out
             : out + "Called from\n" + line_table(result, std::move(callers), most_shown_callers, columns);
}

}  // namespace

std::string lines_text(const Result& result, std::optional<Scope> asked, std::size_t row_count,
                       std::size_t columns) {
  Scope scope = asked.value_or(Scope::app);
  std::vector<LineRow> rows = profile::line_rows(result.profile.value(), scope);
  if (rows.empty() && !asked) {
    scope = Scope::all;
    rows = profile::line_rows(result.profile.value(), scope);
  }
  if (rows.empty()) return "No line is known; build the program with -g, and profile it again.\n";
  return std::string("Lines, each with the calls that are made on it (") + to_string(scope) + ")\n" +
         line_table(result, std::move(rows), row_count, columns);
}

std::string source_text(const Result& result, const std::string& name, std::optional<Scope> scope,
                        std::size_t columns) {
  const std::vector<profile::FunctionCost> functions = find_functions(result.profile.value(), name);
  std::string out;
  for (std::size_t i = 0; i < std::min(functions.size(), most_shown_functions); ++i)
    out += (i > 0 ? "\n" : "") + function_source(result, functions[i], scope, columns);
  if (functions.size() <= most_shown_functions) return out;
  const std::size_t more = functions.size() - most_shown_functions;
  return out + "\n" + text::counted(more, "more function") + (more == 1 ? " matches" : " match") +
         "; give more of the name.\n";
}

}  // namespace joules::report
