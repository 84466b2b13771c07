// `perf stat -x` has no header. A line is [time,] [id, [CPUs,]] value, unit, event, [noise,] and more.
#include <set>

#include "import/imported_run.hpp"
#include "import/other_tools.hpp"
#include "import/sheet.hpp"
#include "store/input_limits.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr std::size_t most_perf_lines = 2'000'000;
constexpr std::string_view duration_event = "duration_time";
constexpr std::pair<std::string_view, const char*> perf_events[] = {
    {"power/energy-pkg/", "package-0"}, {"power/energy-ram/", "dram-0"}, {"power/energy-cores/", "core-0"},
    {"power/energy-gpu/", "uncore-0"},  {"power/energy-psys/", "psys"},  {duration_event, ""}};

struct PerfLine {
  std::size_t line = 0;
  bool follows_a_start = false;
  /// Empty for the duration.
  std::string domain;
  std::string time;
  /// The socket, die, core, node or CPU.
  std::string id;
  std::string value;
  std::string unit;
  /// With -r, the value is the mean of several runs.
  bool is_mean = false;
};

bool is_perf_id(const std::string& field) {
  const std::size_t digit = field.find_first_of("0123456789");
  const std::string letters = text::to_lower(field.substr(0, digit));
  return digit != std::string::npos && (letters == "s" || letters == "n" || letters == "cpu");
}

std::optional<PerfLine> parse_perf_line(const text::CsvRecord& record, char separator) {
  const std::vector<std::string>& fields = record.fields;
  for (std::size_t event = 2; event < fields.size(); ++event) {
    const std::string name = text::to_lower(fields[event]);
    const auto* known = std::find_if(std::begin(perf_events), std::end(perf_events),
                                     [&](const auto& each) { return name.starts_with(each.first); });
    if (known == std::end(perf_events)) continue;
    PerfLine line{.line = record.line, .domain = known->second, .unit = text::to_lower(fields[event - 1])};
    line.is_mean = std::any_of(fields.begin() + std::ptrdiff_t(event), fields.end(),
                               [](const std::string& field) { return field.ends_with('%'); });
    std::vector<std::string> before(fields.begin(), fields.begin() + std::ptrdiff_t(event) - 1);
    std::erase(before, "");
    if (const auto id = std::find_if(before.begin(), before.end(), is_perf_id); id != before.end()) {
      line.id = *id;
      const bool counts_cpus = !text::to_lower(line.id).starts_with("cpu") && id + 1 != before.end();
      before.erase(id, id + (counts_cpus ? 2 : 1));
    }
    // In many locales it writes 18.50 as 18,50, also between commas.
    if (separator == ',' && before.size() > 1 && before.back().size() == 2 &&
        text::parse_unsigned(before.back()) && text::parse_unsigned(before[before.size() - 2])) {
      before[before.size() - 2] += "." + before.back();
      before.pop_back();
    }
    if (before.empty() || before.size() > 2) return std::nullopt;
    line.value = before.back();
    if (before.size() == 2) line.time = text::to_lower(before[0]);
    const bool has_unit = line.unit == (line.domain.empty() ? "ns" : "joules") || line.value.starts_with('<');
    return has_unit ? std::optional(line) : std::nullopt;
  }
  return std::nullopt;
}

class PerfRuns {
 public:
  PerfRuns(const Sheet& sheet, std::string file_name) : sheet_(sheet), file_name_(std::move(file_name)) {}

  void add(const PerfLine& line) {
    const double time = sheet_.number(line.time);
    if (time > time_) seen_.clear();
    if (line.follows_a_start || time < time_ || seen_.contains({line.id, line.domain})) end_run();
    if (first_line_ == 0) first_line_ = line.line;
    seen_.emplace(line.id, line.domain);
    time_ = time;
    is_mean_ |= line.is_mean;
    if (text::to_lower(line.value) == "<not supported>") return;
    const double value = line.value.starts_with('<') ? NAN : sheet_.number(line.value);
    if (!line.domain.empty()) {
      joules_[line.domain] += value >= 0 ? value : NAN;
    } else if (!std::isnan(value) && seen_.emplace("", duration_event).second) {
      domain::add_known(seconds_, value * 1e-9);
    }
  }

  compare::Trial finish() {
    end_run();
    const std::string file = text::quoted(file_name_);
    if (is_mean_) {
      trial_.warnings.push_back(
          {"mean_of_runs", file + " holds the mean of `perf stat -r`, which counts as one run; "
                                  "repeat `perf stat --append` instead"});
    }
    return std::move(trial_);
  }

 private:
  // A line's own running time is the sum over all sockets, and so is not the run's.
  void end_run() {
    if (first_line_ == 0) return;
    const double seconds = std::isnan(seconds_) ? time_ : seconds_;
    std::vector<detail::DomainData> domains;
    domains.reserve(joules_.size());
    for (const auto& [name, joules] : joules_) domains.push_back(make_domain(name, joules, seconds));
    profile::Run run = make_run(std::move(domains), seconds);
    run.is_total_inferred = true;
    if (std::isnan(seconds))
      run.warnings.push_back({"no_time", "perf's runs have no time; add `-e duration_time` to compare it"});
    store::check_count(trial_.series.size() + 1, store::max_saved_runs, "runs", "compare a part of them");
    add_series(trial_, "", {}, std::move(run), place_in(file_name_, first_line_));
    first_line_ = 0;
    time_ = seconds_ = NAN;
    joules_.clear();
    seen_.clear();
  }

  const Sheet& sheet_;
  std::string file_name_;
  compare::Trial trial_;
  bool is_mean_ = false;
  /// The rest are of the run that is being read.
  std::size_t first_line_ = 0;
  double time_ = NAN;
  double seconds_ = NAN;
  std::map<std::string, double> joules_;
  /// The ids and domains of its latest interval.
  std::set<std::pair<std::string, std::string>> seen_;
};

}  // namespace

std::optional<compare::Trial> read_perf_stat(const SavedFile& file) {
  constexpr std::size_t search_bytes = 65'536;
  const Sheet::Score score = [](const text::CsvRecord& record) {
    return parse_perf_line(record, ',') ? 1 : 0;
  };
  if (!Sheet(file.content.substr(0, search_bytes), score).has_scored()) return std::nullopt;
  Sheet sheet(file.content, score);
  const auto at_line = [&](std::size_t line, const std::string& cause) {
    return Error(place_in(file.name, line) + ": " + cause);
  };
  std::vector<PerfLine> lines;
  bool follows_a_start = false;
  for (text::CsvRecord record; sheet.read(record);) {
    const std::string all = text::to_lower(text::join(record.fields, ","));
    follows_a_start |= text::contains(all, "# started on");
    std::optional<PerfLine> line = parse_perf_line(record, sheet.separator());
    if (!line && text::contains(all, "joules,") && text::contains(all, "power/energy-") &&
        !text::contains(all, "-core/"))
      throw at_line(record.line, "it is not a line of `perf stat -x`; correct or remove it");
    if (!line || line->time == "summary") continue;
    if (lines.size() == most_perf_lines)
      throw at_line(record.line,
                    "it is past the limit of " + std::to_string(most_perf_lines) + " lines; use a longer -I");
    line->follows_a_start = std::exchange(follows_a_start, false);
    sheet.observe(line->value);
    sheet.observe(line->time);
    lines.push_back(std::move(*line));
  }
  if (lines.empty())
    throw Error(text::quoted(file.name) + " has only the summary of its intervals; keep those too");
  PerfRuns runs(sheet, file.name);
  std::size_t number = 0;
  try {
    for (const PerfLine& line : lines) {
      number = line.line;
      runs.add(line);
    }
    return runs.finish();
  } catch (const Error& error) {
    throw at_line(number, error.what());
  }
}

}  // namespace joules::import
