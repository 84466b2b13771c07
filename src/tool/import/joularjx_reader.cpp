#include <algorithm>
#include <filesystem>
#include <set>

#include "domain/measurement.hpp"
#include "import/imported_run.hpp"
#include "import/joularjx_reader.hpp"
#include "import/pair_table.hpp"
#include "os/file.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "profile/view.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::import {
namespace {

constexpr double latest_unix_seconds = 4e9;
// JoularJX writes four decimals.
constexpr double rounding_joules = 1e-4;

std::vector<std::string> csv_files(const std::string& folder) {
  std::vector<std::string> names = os::list_directory(folder);
  std::erase_if(names, [](const std::string& name) {
    return !text::to_lower(name).ends_with(".csv") || name.starts_with('.');
  });
  return names;
}

std::vector<NamedValue> read_total(const std::string& folder) {
  const std::vector<std::string> names = csv_files(folder);
  if (names.size() > 1)
    throw Error(text::printable(folder) + " holds several CSV files; keep the one that JoularJX wrote");
  return names.empty() ? std::vector<NamedValue>() : read_pair_table(folder + "/" + names.front());
}

struct Totals {
  std::vector<NamedValue> methods;
  std::vector<NamedValue> stacks;

  explicit Totals(const std::string& folder)
      : methods(read_total(folder + "/total/methods")), stacks(read_total(folder + "/total/calltrees")) {
    if (stacks.empty()) stacks = read_total(folder + "/total/calltree");
  }
  const std::vector<NamedValue>& best() const { return stacks.empty() ? methods : stacks; }
};

double sum_of(const std::vector<NamedValue>& rows) {
  double sum = 0;
  for (const NamedValue& row : rows) sum += row.value;
  return sum;
}

std::uint32_t add_frames(profile::CallTable& calls, std::uint32_t stack, std::string_view frames,
                         const std::function<profile::Function(std::string_view)>& function_named) {
  for (const std::string_view name : text::split(frames, ';'))
    stack = calls.add_frame(stack, calls.add_function(function_named(name)), false);
  return stack;
}

void charge(profile::Profile& profile, std::uint32_t stack, double joules) {
  const std::uint32_t site = profile.calls.add_site({stack});
  if (site == profile.costs.size()) profile.costs.push_back({site, {0, NAN}});
  profile.costs[site].cost.joules += joules;
}

void add_stacks(profile::Profile& profile, const Totals& all, const Totals& app) {
  std::set<std::string_view> application;
  for (const NamedValue& row : app.best()) {
    for (const std::string_view name : text::split(row.name, ';')) application.insert(name);
  }
  const auto function_named = [&](std::string_view name) {
    return profile::Function{.name = std::string(name), .is_application = application.contains(name)};
  };
  for (const NamedValue& row : all.stacks)
    charge(profile, add_frames(profile.calls, profile::Trie::root, row.name, function_named), row.value);
}

// Without call trees, `all` and `app` are two divisions of the same joules, and nothing says how they meet.
// Their rows are laid side by side and cut at each other's edges. Each view sees only its own frame of a
// piece.
void add_methods(profile::Profile& profile, const Totals& all, const Totals& app) {
  const auto in_all = [](std::string_view name) { return profile::Function{.name = std::string(name)}; };
  const auto in_app = [](std::string_view name) {
    return profile::Function{.name = std::string(name), .is_application = true, .is_only_in_app = true};
  };
  const double scale = std::fmin(1, sum_of(all.methods) / sum_of(app.best()));
  auto next_caller = app.best().begin();
  std::uint32_t caller = profile::Trie::root;
  double caller_joules = 0;
  for (const NamedValue& row : all.methods) {
    double joules = row.value;
    do {
      if (caller_joules <= 0) {
        const bool has_caller = next_caller != app.best().end();
        caller = has_caller ? add_frames(profile.calls, profile::Trie::root, next_caller->name, in_app)
                            : profile::Trie::root;
        caller_joules = has_caller ? scale * (next_caller++)->value : INFINITY;
      }
      const double piece_joules = std::min(joules, caller_joules);
      charge(profile, add_frames(profile.calls, caller, row.name, in_all), piece_joules);
      joules -= piece_joules;
      caller_joules -= piece_joules;
    } while (joules > 0);
  }
}

Totals read_all_totals(const std::string& path) {
  Totals all(path + "/all");
  if (all.best().empty())
    throw Error(text::quoted(path) + " has no rows under all/total; JoularJX writes them when the JVM exits");
  return all;
}

// A file is joularJX-PID-METHOD-evolution.csv, with a row for each cycle. A cycle can take well over its
// nominal second, and its number is then not watts but still joules.
profile::Timeline read_evolution(const std::string& folder, profile::Recording& recording) {
  const profile::Profile& profile = *recording.profile;
  constexpr std::string_view suffix = "-evolution.csv";
  std::map<std::string, std::uint32_t> function_of_file_name;
  for (std::uint32_t function = 0; function < profile.calls.functions().size(); ++function) {
    std::string name = profile.calls.functions()[function].name;
    std::replace_if(name.begin(), name.end(), [](char c) { return c == '<' || c == '>'; }, '_');
    function_of_file_name[name] = profile.calls.namesake_of(function);
  }
  std::map<std::int64_t, profile::Span> by_second;
  for (const std::string& file : csv_files(folder)) {
    if (!file.ends_with(suffix)) continue;
    const std::string stem = file.substr(0, file.size() - suffix.size());
    const auto function = function_of_file_name.find(stem.substr(stem.find('-', stem.find('-') + 1) + 1));
    for (const auto& [time, joules] : read_pair_table(folder + "/" + file)) {
      double seconds = text::parse_double(time).value_or(-1);
      if (seconds > latest_unix_seconds) seconds /= 1000;
      if (seconds < 0 || seconds > latest_unix_seconds)
        throw Error(text::printable(folder + "/" + file) + ": " + text::quoted(time) +
                    " is not a Unix time; correct it");
      profile::Span& span = by_second[static_cast<std::int64_t>(seconds)];
      span.program_joules += joules;
      if (function != function_of_file_name.end()) span.joules_by_function[function->second] += joules;
    }
  }
  profile::Timeline timeline;
  if (by_second.empty()) return timeline;
  const std::int64_t first_ns = by_second.begin()->first * os::second_ns;
  if (recording.start_unix_ns == 0 || recording.start_unix_ns > first_ns) recording.start_unix_ns = first_ns;
  for (auto& [second, span] : by_second) {
    span.start_ns = timeline.spans.empty() ? 0 : timeline.spans.back().end_ns;
    span.end_ns = (second + 1) * os::second_ns - recording.start_unix_ns;
    timeline.spans.push_back(std::move(span));
  }
  return timeline;
}

// PID-timestamp, perhaps with the application's name in front.
void read_folder_name(const std::string& name, profile::Recording& recording) {
  const std::vector<std::string_view> parts = text::split(name, '-');
  if (parts.size() < 2) return;
  const std::uint64_t unix_ms = text::parse_unsigned(parts.back()).value_or(0);
  if (static_cast<double>(unix_ms) < latest_unix_seconds * 1000)
    recording.start_unix_ns = static_cast<std::int64_t>(unix_ms) * 1'000'000;
  recording.pid = static_cast<int>(text::parse_unsigned(parts[parts.size() - 2]).value_or(0) % (1U << 31U));
}

domain::Warnings warnings_of(const profile::Profile& profile, const Totals& all, const Totals& app) {
  domain::Warnings warnings = {
      {domain::time_shares_code,
       "JoularJX divides energy by sample counts, and keeps neither CPU time nor the machine's total"}};
  const double slack_joules = rounding_joules * static_cast<double>(all.methods.size() + all.stacks.size());
  const double joules = profile.total.joules;
  if (all.stacks.empty()) {
    warnings.push_back(
        {"no_call_trees",
         "this JoularJX result has no call trees; set enable-call-trees-consumption=true to see callers"});
  } else if (!all.methods.empty() && std::abs(sum_of(all.methods) - joules) > slack_joules) {
    warnings.push_back({"unlike_sums:all", "its call trees are shown, with " + text::joules(joules) +
                                               ", but its methods have " +
                                               text::joules(sum_of(all.methods))});
  }
  profile::View view(profile, profile::Scope::app);
  const double app_joules = joules - view.outside_joules();
  if (app_joules > 0 && std::abs(sum_of(app.best()) - app_joules) > slack_joules) {
    warnings.push_back(
        {"unlike_sums:app",
         (all.stacks.empty() ? "the application's energy (app) is scaled to fit into the total (all), giving "
                             : "the application's energy (app) is recomputed from all call trees, giving ") +
             text::joules(app_joules) + "; JoularJX's own app files have " +
             text::joules(sum_of(app.best()))});
  }
  return warnings;
}

}  // namespace

bool is_joularjx_folder(const std::string& path) { return os::status(path + "/all/total").has_value(); }

profile::Run read_joularjx_run(const std::string& path) {
  const double joules = sum_of(read_all_totals(path).best());
  profile::Run run = make_run(
      {make_foreign_domain(
          "jvm", Kind::machine, joules,
          "JoularJX keeps only the JVM's share of the machine, by CPU time, so that is the total too")},
      NAN);
  run.ledger.program = joules;
  return run;
}

std::pair<profile::Recording, profile::Timeline> read_joularjx_folder(const std::string& path) {
  const Totals all = read_all_totals(path);
  const Totals app(path + "/app");
  profile::Recording recording;
  profile::Profile& profile =
      recording.profile.emplace(profile::Profile{{.sampler = "joularjx"}, profile::Attribution::time});
  std::error_code ignored;
  const std::string name = os::from_path(std::filesystem::canonical(os::to_path(path), ignored).filename());
  read_folder_name(name, recording);
  all.stacks.empty() ? add_methods(profile, all, app) : add_stacks(profile, all, app);
  profile::Timeline timeline = read_evolution(path + "/all/evolution", recording);

  const double joules = sum_of(all.best());
  const detail::DomainData domain{.name = "jvm",
                                  .kind = Kind::package,
                                  .joules = joules,
                                  .quality = Quality::incomplete,
                                  .reason = "only the JVM's share of the machine",
                                  .source = "joularjx",
                                  .in_total = true};
  profile.total = {joules, NAN};
  recording.run = {
      .command = {"JoularJX", name},
      .measurement = detail::Access::make(
          {domain}, NAN, {}, {.sources = {domain.source}, .start_unix_ns = recording.start_unix_ns}),
      .ledger = {joules, NAN, NAN, NAN, 0},
      .program_cpu_seconds = NAN};
  recording.run.warnings = warnings_of(profile, all, app);
  return {std::move(recording), std::move(timeline)};
}

}  // namespace joules::import
