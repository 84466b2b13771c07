#include "import/run_table_reader.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "compare/cautions.hpp"
#include "import/imported_run.hpp"
#include "store/runs_file.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::import {
namespace {

using detail::DomainData;
using text::CsvRecord;
using Role = RunColumn::Role;

// Below this a package is asleep, or the time is not in seconds.
constexpr double least_package_watts = 0.2;

struct Header {
  std::vector<RunColumn> columns;

  bool has(Role role) const {
    return std::any_of(columns.begin(), columns.end(),
                       [&](const RunColumn& column) { return column.role == role; });
  }
  std::string cell(const CsvRecord& row, Role role, const std::string& domain = "") const {
    for (std::size_t index = 0; index < std::min(columns.size(), row.fields.size()); ++index) {
      if (columns[index].role == role && columns[index].domain == domain) return row.fields[index];
    }
    return "";
  }
};

bool is_run_header(const Header& header) {
  const bool has_energy = header.has(Role::domain_energy) || header.has(Role::row_domain) ||
                          (header.has(Role::seconds) && header.has(Role::energy_in_unknown_unit));
  // What a machine without any energy source saves.
  const bool has_only_time =
      (text::to_lower(header.columns[0].heading) == "time" || header.has(Role::exit_status)) &&
      !header.has(Role::unknown);
  return has_energy || has_only_time ||
         std::any_of(header.columns.begin(), header.columns.end(),
                     [](const RunColumn& column) { return column.is_stated && column.is_numeric(); });
}

// A tag may well be "min" or "sum", and Measurement::to_csv has a row named total. A name in
// the file of --export-runs may be anything, but only a run has a quality.
bool is_run_row(const Header& header, const CsvRecord& row) {
  const std::string first =
      *std::find_if(row.fields.begin(), row.fields.end(), [](const auto& cell) { return !cell.empty(); });
  if (header.has(Role::cell))
    return domain::from_name(header.cell(row, Role::row_quality), Quality::unavailable).has_value();
  if (first.starts_with('#') || first.starts_with('-')) return false;
  if (header.has(Role::row_domain)) return true;
  for (std::size_t index = 0; index < std::min(header.columns.size(), row.fields.size()); ++index) {
    const Role role = header.columns[index].role;
    if ((role == Role::label || role == Role::parameter) && row.fields[index] == first)
      return text::to_lower(first) != "total";
  }
  return false;
}

std::optional<Quality> parse_quality(const std::string& name) {
  const std::optional<Quality> quality = domain::from_name(name, Quality::unavailable);
  if (!quality && !name.empty())
    throw Error(text::quoted(name) + " is not a quality; write one such as measured or estimated");
  return quality;
}

bool parse_flag(const std::string& cell, bool fallback) {
  const std::string word = text::to_lower(cell);
  if (word.empty()) return fallback;
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  throw Error(text::quoted(cell) + " is not a boolean; write true or false");
}

// One of several may have been hidden from the job, and an external meter may or may not contain any.
bool has_doubtful_gpus(const Measurement& measurement) {
  int gpus = 0;
  bool has_external = false;
  for (const Domain& each : measurement.domains()) {
    gpus += each.kind() == Kind::gpu ? 1 : 0;
    has_external |= each.in_total() && each.name() == domain::external.stem && each.kind() == Kind::machine;
  }
  return gpus > (has_external ? 0 : 1);
}

// An external meter takes the estimate's place, unless it is a log of GPUs.
void note_gpu_log(std::vector<DomainData>& domains) {
  const std::set<std::string> readable = readable_names(domains);
  if (!readable.contains(std::string(domain::estimated_cpu.stem))) return;
  for (DomainData& each : domains) {
    if (each.name == domain::external.stem && readable.contains(each.name)) each.kind = Kind::gpu;
  }
}

// Nothing but physics can show that a column is not what it was said to be.
void check_power(const RunColumn& column, double joules, double seconds) {
  const domain::Family& family = domain::family_of(column.domain);
  const double most_watts = &family == &domain::unknown_family ? domain::most_node_watts : family.most_watts;
  if (!column.is_stated || !(seconds > 0) || !(joules > most_watts * (seconds + 1))) return;
  throw Error(text::quoted(column.heading) + " gives " + text::watts(joules / seconds) +
              ", which is impossible; it is in another unit, or holds a counter's readings");
}

class TableReader {
 public:
  explicit TableReader(Table& table) : table_(table) {}

  compare::Trial read(const SavedFile& file, Unstated unstated) {
    trial_.warnings = table_.warnings;
    std::vector<Header> headers;
    for (const TableSection& section : table_.sections) {
      const Header& header =
          headers.emplace_back(Header{classify_columns(section.headings, file.stated, unstated)});
      at_line(section.line, [&] { check_header(header); });
      for (const StatedColumn& column : file.stated) {
        if (section.find(column.heading)) file.followed.insert(column.heading);
      }
      for (std::size_t index = 0; index < header.columns.size(); ++index) {
        if (header.columns[index].is_numeric()) table_.observe(section, index);
      }
    }
    for (std::size_t index = 0; index < headers.size(); ++index) {
      const TableSection& section = table_.sections[index];
      headers[index].has(Role::row_domain) ? read_domain_rows(headers[index], section)
                                           : read_run_rows(headers[index], section);
    }
    if (trial_.series.empty())
      throw Error(text::quoted(table_.file_name()) + " has a header but no runs; check the file");
    if (places_.size() == trial_.series.size()) restore_rounds();
    return std::move(trial_);
  }

 private:
  struct Place {
    double cell = 0;
    double round = 0;
    std::size_t row = 0;

    auto operator<=>(const Place&) const = default;
  };

  void at_line(std::size_t line, const std::function<void()>& step) {
    line_ = line;
    table_.at_line(line, step);
  }

  void warn_once(const std::string& code, const std::string& text) {
    if (warned_.insert(code).second) trial_.warnings.push_back({code, table_.place(line_) + ": " + text});
  }

  void check_header(const Header& header) {
    std::set<std::pair<Role, std::string>> seen;
    for (const RunColumn& column : header.columns) {
      if (column.is_numeric() && !seen.emplace(column.role, column.domain).second)
        throw Error("the column " + text::quoted(column.heading) + " repeats another; remove one of them");
      if (column.role == Role::energy_in_unknown_unit) {
        throw Error("the unit of the column " + text::quoted(column.heading) + " is not known; " +
                    advice_to_state(column.heading));
      }
      if (column.role == Role::unknown) {
        warn_once("ignored_column:" + column.heading, "the column " + text::quoted(column.heading) +
                                                          " is ignored; --column or --within would read it");
      }
    }
  }

  double number(const Header& header, const CsvRecord& row, Role role) const {
    return table_.number(header.cell(row, role));
  }

  double seconds_of(const Header& header, const CsvRecord& row) const {
    for (std::size_t index = 0; index < header.columns.size(); ++index) {
      const RunColumn& column = header.columns[index];
      if (column.role == Role::seconds) return table_.number(row.fields[index]) / column.units_per_base_unit;
    }
    return NAN;
  }

  profile::Run run_of(std::vector<DomainData> domains, const Header& header, const CsvRecord& row) const {
    profile::Run run = make_run(std::move(domains), seconds_of(header, row));
    run.ledger.program = number(header, row, Role::program_joules);
    run.work = number(header, row, Role::work);
    run.is_total_inferred = !header.has(Role::domain_in_total) && !header.has(Role::row_domain);
    if (run.is_total_inferred && has_doubtful_gpus(run.measurement)) {
      run.warnings.push_back({"doubtful_gpus",
                              "the CSV does not say which GPUs were in the total, so all are counted, even "
                              "one hidden from the job (an external meter that gives the total is assumed to "
                              "include them); compare the runs' JSON files instead"});
    }
    if (const double status = number(header, row, Role::exit_status); std::abs(status) <= INT_MAX)
      run.exit_status = static_cast<int>(status);
    if (const double watts = number(header, row, Role::baseline_watts); watts >= 0) {
      run.baseline = {
          .watts = watts, .margin_watts = number(header, row, Role::baseline_margin_watts), .cpu_watts = NAN};
    }
    if (std::abs(number(header, row, Role::total_joules) / run.measurement.joules() - 1) > 1e-3)
      throw Error("the domains do not add up to its joules; compare the JSON of these runs");
    return run;
  }

  void add_run(std::vector<DomainData> domains, const Header& header, const CsvRecord& row) {
    const auto words = [&](Role role) {
      return std::string(text::without_formula_guard(header.cell(row, role)));
    };
    std::vector<std::pair<std::string, std::string>> levels;
    for (std::size_t index = 0; index < header.columns.size(); ++index) {
      if (header.columns[index].role == Role::parameter)
        levels.emplace_back(header.columns[index].domain, text::without_formula_guard(row.fields[index]));
    }
    const std::string origin =
        table_.place(line_) + " (row " + std::to_string(trial_.series.size() + 1) + ")";
    compare::Series& series =
        add_series(trial_, words(Role::label), levels, run_of(std::move(domains), header, row), origin);
    if (!header.has(Role::cell)) return;
    series.name = words(Role::name);
    series.side = words(Role::side);
    trial_.was_stopped_by_a_run |= parse_flag(words(Role::stopped_by_a_run), false);
    domain::Warnings& warnings = series.runs[0].warnings;
    if (parse_flag(words(Role::busy), false)) warnings.push_back(compare::busy_warning());
    const std::string sentences = text::replace_all(words(Role::warnings), store::warning_separator, "\n");
    for (const std::string_view sentence : text::lines(sentences))
      warnings.push_back({"", std::string(sentence)});
    places_.push_back({std::fmax(0, number(header, row, Role::cell)),
                       std::fmax(0, number(header, row, Role::round)), places_.size()});
  }

  // The rows of --export-runs are in the order of time, or in any that a spreadsheet gave them.
  void restore_rounds() {
    std::sort(places_.begin(), places_.end());
    std::vector<compare::Series> sorted;
    std::map<std::string, double> run_counts;
    trial_.has_known_sides = trial_.interleaved = true;
    for (const Place& place : places_) {
      const compare::Series& series = sorted.emplace_back(std::move(trial_.series[place.row]));
      trial_.interleaved &= ++run_counts[series.name] == place.round;
    }
    trial_.series = std::move(sorted);
    if (trial_.interleaved || places_.back().round == 0) return;
    trial_.warnings.push_back(
        {"broken_rounds",
         text::quoted(table_.file_name()) + " lacks or repeats some rounds, so its runs are not paired"});
  }

  void note_if_unknown(DomainData& domain, std::optional<Kind> stated_kind) {
    if (domain.name == domain::external.stem && stated_kind == Kind::gpu) domain.kind = Kind::gpu;
    if (&domain::family_of(domain.name) != &domain::unknown_family) return;
    domain.kind = stated_kind.value_or(domain.in_total ? Kind::machine : Kind::part);
    if (stated_kind || !domain.in_total) return;
    warn_once("unknown_domain:" + domain.name,
              "this version does not know the domain " + text::quoted(domain.name) +
                  ", so it counts in the total, but not in a metric such as package, dram or gpu");
  }

  std::vector<DomainData> domains_in(const Header& header, const CsvRecord& row) {
    const double seconds = seconds_of(header, row);
    std::vector<DomainData> domains;
    std::vector<std::optional<Kind>> kinds;
    for (std::size_t index = 0; index < header.columns.size(); ++index) {
      const RunColumn& column = header.columns[index];
      if (column.role != Role::domain_energy) continue;
      const double joules = table_.number(row.fields[index]) / column.units_per_base_unit;
      check_power(column, joules, seconds);
      const auto quality = parse_quality(header.cell(row, Role::domain_quality, column.domain));
      DomainData& domain = domains.emplace_back(
          make_domain(column.domain, joules, seconds, quality ? quality : column.quality));
      kinds.push_back(
          column.kind ? column.kind
                      : domain::from_name(header.cell(row, Role::domain_kind, column.domain), Kind::part));
      if (domain.kind == Kind::package && domain.quality == Quality::measured &&
          joules < least_package_watts * seconds) {
        warn_once("low_power", domain.name + " draws only " + text::watts(joules / seconds) +
                                   "; if the time is in milliseconds, add --column 'NAME=seconds:ms'");
      }
    }
    note_gpu_log(domains);
    const std::vector<bool> usually_counts = count_by_name(domains, readable_names(domains));
    for (std::size_t index = 0; index < domains.size(); ++index) {
      DomainData& domain = domains[index];
      domain.in_total =
          parse_flag(header.cell(row, Role::domain_in_total, domain.name), usually_counts[index]);
      note_if_unknown(domain, kinds[index]);
    }
    return domains;
  }

  void warn_of_counters(const Header& header, const TableSection& section) {
    constexpr std::size_t fewest_rows = 10;
    for (std::size_t index = 0; index < header.columns.size() && section.rows.size() >= fewest_rows;
         ++index) {
      const RunColumn& column = header.columns[index];
      if (!column.is_stated || column.role != Role::domain_energy) continue;
      const auto falls = [&](const CsvRecord& a, const CsvRecord& b) {
        return !(table_.number(a.fields[index]) < table_.number(b.fields[index]));
      };
      if (std::adjacent_find(section.rows.begin(), section.rows.end(), falls) != section.rows.end()) continue;
      warn_once("rising_column:" + column.heading,
                text::quoted(column.heading) +
                    " rises in every row up to here; unless the rows were sorted, they are a counter's "
                    "readings rather than runs, and this comparison is wrong");
    }
  }

  void read_run_rows(const Header& header, const TableSection& section) {
    for (const CsvRecord& row : section.rows)
      at_line(row.line, [&] { add_run(domains_in(header, row), header, row); });
    warn_of_counters(header, section);
  }

  void read_domain_rows(const Header& header, const TableSection& section) {
    std::vector<DomainData> domains;
    for (const CsvRecord& row : section.rows) {
      at_line(row.line, [&] {
        const std::string name = domain_name_of(header.cell(row, Role::row_domain));
        if (name == "total") {
          if (!domains.empty()) add_run(std::exchange(domains, {}), header, row);
          return;
        }
        domains.push_back(make_domain(name, number(header, row, Role::total_joules), seconds_of(header, row),
                                      parse_quality(header.cell(row, Role::row_quality))));
        domains.back().in_total = parse_flag(header.cell(row, Role::row_in_total), false);
        note_if_unknown(domains.back(), domain::from_name(header.cell(row, Role::row_kind), Kind::part));
      });
    }
    if (!domains.empty())
      throw Error(table_.place(line_) + ": no row named total ends this measurement; save it again");
  }

  Table& table_;
  std::size_t line_ = 0;
  std::set<std::string> warned_;
  /// One for each row of --export-runs.
  std::vector<Place> places_;
  compare::Trial trial_;
};

}  // namespace

compare::Trial read_runs_csv(const SavedFile& file) {
  const auto header_of = [&](const TableSection& section) {
    return Header{classify_columns(section.headings, file.stated, Unstated::recognise)};
  };
  Table table(
      file.content, file.name,
      {.is_header = [&](const TableSection& section) { return is_run_header(header_of(section)); },
       .is_data = [&](const TableSection& section,
                      const CsvRecord& row) { return is_run_row(header_of(section), row); },
       .may_be_cut_off = [&](const TableSection& section) { return header_of(section).has(Role::cell); }});
  if (table.sections.empty()) {
    throw Error(
        text::quoted(file.name) +
        " has no header of Joules, CPPJoules, pyJoules, EnergiBridge, CodeCarbon or Experiment Runner, "
        "and is not from `perf stat -x`; " +
        advice_to_state("NAME"));
  }
  return TableReader(table).read(file, Unstated::recognise);
}

compare::Trial read_stated_runs(Table& table, const SavedFile& file) {
  return TableReader(table).read(file, Unstated::ignore);
}

}  // namespace joules::import
