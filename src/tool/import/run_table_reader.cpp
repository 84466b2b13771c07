#include "import/run_table_reader.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "domain/measurement.hpp"
#include "import/run_columns.hpp"
#include "import/sheet_number.hpp"
#include "store/input_limits.hpp"
#include "text/csv.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

using detail::DomainData;
using text::CsvRecord;
using Role = RunColumn::Role;
using Header = std::vector<RunColumn>;

constexpr std::size_t max_lines_above_header = 10'000;
constexpr std::size_t max_table_cells = 2'000'000;
constexpr const char* doubtful_gpus_warning =
    "the CSV does not say which GPUs were in the total, so all count, also one that was hidden from the job "
    "or that a whole-machine meter contains; remove such columns, or compare the runs' JSON";

/// A header, and the rows up to the next one.
struct Section {
  Header header;
  std::vector<CsvRecord> rows;

  bool has(Role role) const {
    return std::any_of(header.begin(), header.end(),
                       [&](const RunColumn& column) { return column.role == role; });
  }
  std::string cell(const CsvRecord& row, Role role, const std::string& domain = "") const {
    for (std::size_t index = 0; index < std::min(header.size(), row.fields.size()); ++index) {
      if (header[index].role == role && header[index].domain == domain)
        return std::string(text::trim(row.fields[index]));
    }
    return "";
  }
};

std::optional<Section> as_header(const CsvRecord& record) {
  if (std::any_of(record.fields.begin(), record.fields.end(), text::parse_double)) return std::nullopt;
  Section section;
  for (const std::string& field : record.fields) section.header.push_back(classify_column(field));
  const bool has_energy = section.has(Role::domain_energy) || section.has(Role::row_domain) ||
                          (section.has(Role::seconds) && section.has(Role::energy_in_unknown_unit));
  // What a machine without any energy source saves.
  const bool has_only_time =
      (text::to_lower(section.header[0].heading) == "time" || section.has(Role::exit_status)) &&
      !section.has(Role::unknown);
  return has_energy || has_only_time ? std::optional(std::move(section)) : std::nullopt;
}

// A spreadsheet may save thousands of empty columns and rows.
bool read_filled(text::CsvReader& reader, CsvRecord& record) {
  while (reader.read(record)) {
    std::size_t used = record.fields.size();
    while (used > 0 && text::trim(record.fields[used - 1]).empty()) --used;
    record.fields.resize(std::min(record.fields.size(), std::max(used, store::max_saved_domains)));
    if (used > 0) return true;
  }
  return false;
}

std::optional<char> find_separator(std::string_view content) {
  std::optional<char> best;
  std::size_t most_columns = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    text::CsvReader reader(content, separator);
    for (CsvRecord record; read_filled(reader, record) && record.line <= max_lines_above_header;) {
      if (!as_header(record)) continue;
      if (record.fields.size() > most_columns) best = separator;
      most_columns = std::max(most_columns, record.fields.size());
      break;
    }
  }
  return best;
}

Quality parse_quality(const std::string& name, Quality fallback) {
  if (name.empty()) return fallback;
  for (int value = 0; value <= static_cast<int>(Quality::unavailable); ++value) {
    if (static_cast<Quality>(value) == text::to_lower(name)) return static_cast<Quality>(value);
  }
  throw Error(text::quoted(name) + " is no quality; write one such as measured or estimated");
}

bool parse_in_total(const std::string& cell, bool fallback) {
  const std::string word = text::to_lower(cell);
  if (word.empty()) return fallback;
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  throw Error(text::quoted(cell) + " does not say whether a domain is in the total; write true or false");
}

// A table does not say, so these are the vendors' figures. 0 if there is none.
double documented_step_seconds(const std::string& name, Kind kind) {
  if (kind == Kind::gpu) return name.starts_with("nvidia_gpu_") ? 0.1 : 0;
  return kind == Kind::part || name == "estimated-cpu" || name == "external" ? 0 : 0.001;
}

DomainData make_domain(const std::string& name, double joules, double seconds, const std::string& quality) {
  const std::optional<Kind> kind = kind_of_domain(name);
  if (!kind) throw Error(text::quoted(name) + " is no known domain; compare the JSON of these runs");
  DomainData domain{
      .name = name,
      .kind = *kind,
      .joules = joules,
      .quality = parse_quality(quality, name == "estimated-cpu" ? Quality::estimated : Quality::measured),
      .source = "csv",
      .resolution_seconds = documented_step_seconds(name, *kind)};
  if (quality.empty() && domain.resolution_seconds > 0) {
    if (seconds < 2 * domain.resolution_seconds) {
      domain.quality = Quality::unresolved;
    } else if (joules == 0) {
      domain.reason = "0: a frozen counter";
      domain.quality = Quality::unavailable;
    }
  }
  if (!(joules >= 0)) {
    domain.reason = joules < 0 ? "negative: an uncorrected wrap" : "N/A";
    domain.quality = Quality::unavailable;
  }
  if (domain.quality == Quality::unavailable) domain.joules = NAN;
  return domain;
}

// For a table that does not say. A whole-machine meter stands in only where there is no package, and then
// contains the DRAM.
void choose_total(std::vector<DomainData>& domains) {
  const auto has = [&](Kind kind) {
    return std::any_of(domains.begin(), domains.end(),
                       [&](const auto& domain) { return domain.kind == kind; });
  };
  const bool has_stand_in = !has(Kind::package) && has(Kind::machine);
  for (DomainData& domain : domains) {
    domain.in_total = domain.kind == Kind::gpu || domain.kind == Kind::package ||
                      domain.kind == (has_stand_in ? Kind::machine : Kind::dram);
  }
}

// One of several may have been hidden from the job, and a whole-machine meter may contain any.
bool has_doubtful_gpus(const std::vector<DomainData>& domains) {
  int gpus = 0;
  bool has_stand_in = false;
  for (const DomainData& domain : domains) {
    gpus += domain.kind == Kind::gpu ? 1 : 0;
    has_stand_in |= domain.kind == Kind::machine && domain.in_total;
  }
  return gpus > (has_stand_in ? 0 : 1);
}

class TableReader {
 public:
  explicit TableReader(std::string file_name) : file_name_(std::move(file_name)) {}

  compare::Trial read(text::CsvReader reader, bool ends_within_a_line) {
    std::vector<Section> sections;
    try {
      std::size_t rows = 0;
      std::size_t cells = 0;
      for (CsvRecord record; read_filled(reader, record);) {
        line_ = record.line;
        store::check_count(record.fields.size(), store::max_saved_domains, "columns",
                           "remove those that are no runs'");
        store::check_count(++rows, store::max_saved_runs, "rows", "compare a part of them");
        store::check_count(cells += record.fields.size(), max_table_cells, "cells",
                           "compare a part of the rows");
        sort_in(record, sections);
      }
      if (ends_within_a_line && !sections.empty()) check_last_row(sections.back());
      for (const Section& section : sections) {
        section.has(Role::row_domain) ? read_domain_rows(section) : read_run_rows(section);
      }
    } catch (const Error& error) {
      throw Error(place() + ": " + error.what());
    }
    if (trial_.series.empty())
      throw Error(text::quoted(file_name_) + " has a header but no runs; check the file");
    return std::move(trial_);
  }

 private:
  std::string place() const { return text::printable(file_name_) + " line " + std::to_string(line_); }

  void sort_in(const CsvRecord& record, std::vector<Section>& sections) {
    std::vector<std::string> filled;
    for (const std::string& field : record.fields) {
      if (!text::trim(field).empty()) filled.push_back(text::to_lower(text::trim(field)));
    }
    if (auto section = as_header(record)) {
      check_header(section->header);
      sections.push_back(std::move(*section));
    } else if (sections.empty()) {
      if (filled.size() > 1 && std::all_of(filled.begin(), filled.end(), starts_like_a_number))
        throw Error("there are numbers above the header; move the header to the top");
    } else if (is_remark(filled, sections.back(), record)) {
      trial_.warnings.push_back(
          {"skipped_row", place() + ": " + text::quoted(filled[0]) + " is no run, and is skipped"});
    } else {
      add_row(record, sections.back());
    }
  }

  static bool starts_like_a_number(std::string_view cell) { return cell.find_first_of("-+.0123456789") == 0; }

  // A title, a comment, a rule, or a spreadsheet's row of sums.
  static bool is_remark(const std::vector<std::string>& filled, const Section& section,
                        const CsvRecord& record) {
    if (text::join(filled, "").find_first_not_of('-') == std::string::npos) return true;
    const bool is_error_value = filled[0] == "#n/a" || filled[0].ends_with('!') || filled[0].ends_with('?');
    if (filled[0].starts_with('#') && !is_error_value) return true;
    if (filled.size() == 1 && !starts_like_a_number(filled[0]) && filled[0] != "n/a") return true;
    if (section.has(Role::row_domain)) return false;
    if (text::to_lower(section.cell(record, Role::label)) == filled[0]) return filled[0] == "total";
    static const std::set<std::string> summaries = {
        "total", "totals",   "sum",    "mean",    "average", "avg",    "median",
        "min",   "minimum",  "max",    "maximum", "range",   "count",  "n",
        "var",   "variance", "sd",     "std",     "stdev",   "stddev", "standarddeviation",
        "se",    "sem",      "stderr", "cv"};
    std::string word = filled[0];
    std::erase_if(word, [](char c) { return text::contains(" ._-:", {&c, 1}); });
    return summaries.contains(word);
  }

  // CPPJoules ends each line with a separator, without which the last number may have lost digits.
  void check_last_row(const Section& section) const {
    if (section.rows.empty() || section.rows.back().line != line_) return;
    if (section.rows.back().fields.size() < section.header.size())
      throw Error("the file seems cut off within this line; remove it, or end it as the header ends");
  }

  void check_header(const Header& header) {
    std::set<std::pair<Role, std::string>> seen;
    for (const RunColumn& column : header) {
      if (column.is_numeric() && !seen.emplace(column.role, column.domain).second)
        throw Error("the column " + text::quoted(column.heading) + " repeats another; remove or rename one");
      if (column.role == Role::energy_in_unknown_unit) {
        throw Error("the unit of the column " + text::quoted(column.heading) +
                    " is not known; name it like package-0 for µJ, or package-0_joules for J");
      }
      if (column.role == Role::unknown && unknown_headings_.insert(column.heading).second)
        trial_.warnings.push_back({"ignored_column:" + column.heading,
                                   place() + ": the column " + text::quoted(column.heading) + " is ignored"});
    }
  }

  void add_row(const CsvRecord& record, Section& section) {
    const Header& header = section.header;
    std::size_t named = header.size();
    while (header[named - 1].heading.empty()) --named;
    std::size_t used = record.fields.size();
    while (text::trim(record.fields[used - 1]).empty()) --used;
    if (used > named || record.fields.size() < named) {
      throw Error("it has " + std::to_string(used) + " cells under a header of " + std::to_string(named) +
                  "; complete or remove the line, and save decimal commas with semicolons between the cells");
    }
    for (std::size_t index = 0; index < named; ++index) {
      if (header[index].is_numeric()) numbers_.observe(record.fields[index]);
    }
    section.rows.push_back(record);
  }

  double number(const Section& section, const CsvRecord& row, Role role) const {
    return numbers_.parse(section.cell(row, role));
  }

  void add_run(std::vector<DomainData> domains, const Section& section, const CsvRecord& row) {
    const std::string label = section.cell(row, Role::label);
    if (number(section, row, Role::seconds) < 0) throw Error("its time is negative; mend or remove the line");
    profile::Run run{
        .measurement = detail::Access::make(std::move(domains), number(section, row, Role::seconds), {}, {}),
        .ledger = {number(section, row, Role::program_joules), NAN, NAN, NAN, NAN},
        .program_cpu_seconds = NAN,
        .work = number(section, row, Role::work)};
    if (const double status = number(section, row, Role::exit_status); std::abs(status) <= INT_MAX)
      run.exit_status = static_cast<int>(status);
    if (const double watts = number(section, row, Role::baseline_watts); watts >= 0)
      run.baseline = {.watts = watts, .margin_watts = NAN, .cpu_watts = NAN};
    if (std::abs(number(section, row, Role::total_joules) / run.measurement.joules() - 1) > 1e-3)
      throw Error("the domains do not add up to its joules; compare the JSON of these runs");
    const std::size_t number = trial_.series.size() + 1;
    trial_.series.push_back({.name = label});
    trial_.series.back().add(std::move(run), place() + " (row " + std::to_string(number) + ")");
  }

  void read_run_rows(const Section& section) {
    for (const CsvRecord& row : section.rows) {
      line_ = row.line;
      std::vector<DomainData> domains;
      for (std::size_t index = 0; index < section.header.size(); ++index) {
        const RunColumn& column = section.header[index];
        if (column.role != Role::domain_energy) continue;
        domains.push_back(make_domain(
            column.domain, numbers_.parse(row.fields[index]) / column.units_per_joule,
            number(section, row, Role::seconds), section.cell(row, Role::domain_quality, column.domain)));
      }
      choose_total(domains);
      const bool is_doubtful = !section.has(Role::domain_in_total) && has_doubtful_gpus(domains);
      for (DomainData& domain : domains) {
        const std::string cell = section.cell(row, Role::domain_in_total, domain.name);
        domain.in_total = parse_in_total(cell, domain.in_total);
      }
      add_run(std::move(domains), section, row);
      if (is_doubtful)
        trial_.series.back().runs.back().warnings.push_back({"doubtful_gpus", doubtful_gpus_warning});
    }
  }

  void read_domain_rows(const Section& section) {
    std::vector<DomainData> domains;
    for (const CsvRecord& row : section.rows) {
      line_ = row.line;
      const std::string name = text::to_lower(section.cell(row, Role::row_domain));
      if (name == "total") {
        if (!domains.empty()) add_run(std::exchange(domains, {}), section, row);
        continue;
      }
      if (is_of_unknown_extent(name)) continue;
      domains.push_back(make_domain(name, number(section, row, Role::total_joules),
                                    number(section, row, Role::seconds),
                                    section.cell(row, Role::row_quality)));
      domains.back().in_total = parse_in_total(section.cell(row, Role::row_in_total), false);
    }
    if (!domains.empty()) throw Error("no row named total ends this measurement; save it again");
  }

  std::string file_name_;
  std::size_t line_ = 0;
  SheetNumbers numbers_;
  std::set<std::string> unknown_headings_;
  compare::Trial trial_;
};

}  // namespace

compare::Trial read_runs_csv(std::string_view bytes, const std::string& file_name) {
  // Files that were joined keep their byte-order marks.
  const std::string content = text::replace_all(text::decode_file(bytes), "\xEF\xBB\xBF", "");
  const std::optional<char> separator = find_separator(content);
  if (!separator) {
    throw Error(
        text::quoted(file_name) +
        " has no header with columns such as Time and package-0; give runs as JSON from Joules, or as "
        "CSV from `joules run`, CPPJoules or pyJoules");
  }
  return TableReader(file_name).read({content, *separator},
                                     !content.ends_with('\n') && !content.ends_with('\r'));
}

}  // namespace joules::import
