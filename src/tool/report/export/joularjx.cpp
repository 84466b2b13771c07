#include <algorithm>
#include <set>

#include "os/path.hpp"
#include "os/system.hpp"
#include "report/export/exports.hpp"
#include "report/export/stack_rows.hpp"
#include "text/csv.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

using profile::Flame;
using profile::Scope;

// The Reader lists the evolution folder once for each method.
constexpr std::size_t max_method_rows = 500;
constexpr double max_evolution_rows = 20'000'000;
constexpr std::size_t max_label_bytes = 180;
constexpr const char* others_label = "(other functions)";

// The Reader puts a name into a glob unescaped, cuts it at dots, and drops what pandas takes for missing.
std::string label_of(const std::string& name) {
  constexpr char32_t to_fullwidth = 0xFEE0;
  // In a name like JoularJX's own, the last dot is where the Reader should cut.
  const bool keeps_dots = !name.starts_with('.') && name.find_first_of(":(+ /-") == std::string::npos;
  std::string label;
  for (const char c : text::printable(text::trim(name))) {
    if (text::contains("*?[]/;-<>:\"|\\", {&c, 1}) || (c == '.' && !keeps_dots) ||
        (label.empty() && text::contains("=+@", {&c, 1}))) {
      text::append_utf8(label, static_cast<char32_t>(c) + to_fullwidth);
    } else {
      label += c;
    }
  }
  for (std::size_t characters = max_label_bytes; label.size() > max_label_bytes; --characters)
    label = text::shorten(label, characters);
  const std::set<std::string> missing = {"", "nan", "null", "none", "na", "#na"};
  return missing.contains(text::to_lower(label)) || text::parse_double(label) ? label + "()" : label;
}

std::vector<std::string> labels_of(const Flame& flame) {
  std::vector<std::string> labels;
  std::map<std::string, int> uses = {{others_label, 1}};
  for (const std::string& name : flame.names) {
    std::string& label = labels.emplace_back(label_of(name));
    if (const int use = ++uses[text::to_lower(label)]; use > 1) label += " ~" + std::to_string(use);
  }
  return labels;
}

std::string row(const std::string& label, std::int64_t microjoules) {
  return text::csv_row({text::csv_text(label), text::fixed(static_cast<double>(microjoules) * 1e-6, 6)});
}

// Returns which names have a row. The smallest functions share the last one.
std::vector<bool> write_methods(const std::string& path, const Flame& flame,
                                const std::vector<std::string>& labels) {
  std::vector<std::pair<std::int64_t, std::size_t>> ranked(labels.size());
  for (std::size_t name = 0; name < ranked.size(); ++name) ranked[name].second = name;
  for (const profile::Frame& frame : flame.frames) ranked[frame.name].first += frame.self.microjoules;
  std::erase_if(ranked, [](const auto& entry) { return entry.first == 0; });
  std::sort(ranked.rbegin(), ranked.rend());
  ranked.resize(std::min(ranked.size(), max_method_rows));
  std::vector<bool> has_row(labels.size());
  std::string rows;
  std::int64_t left_microjoules = flame.total().microjoules;
  for (const auto& [microjoules, name] : ranked) {
    rows += row(labels[name], microjoules);
    has_row[name] = true;
    left_microjoules -= microjoules;
  }
  os::replace_file(path, left_microjoules > 0 ? rows + row(others_label, left_microjoules) : rows);
  return has_row;
}

void write_evolution(const std::string& prefix, const Result& result, const Flame& flame,
                     const profile::Timeline& timeline,
                     const std::function<std::string(std::size_t)>& label) {
  std::map<std::uint32_t, std::map<std::int64_t, double>> joules_by_name_and_second;
  for (const profile::Span& span : timeline.spans) {
    const auto add = [&](std::int64_t second, double share) {
      for (const auto& [site, cost] : span.costs)
        joules_by_name_and_second[flame.frames[flame.sites[site].frame].name][second] += share * cost.joules;
      for (const auto& [function, joules] : span.joules_by_function)
        joules_by_name_and_second[function][second] += share * joules;
    };
    profile::spread(result.start_unix_ns + span.start_ns, result.start_unix_ns + span.end_ns, os::second_ns,
                    add);
  }
  std::map<std::string, std::map<std::int64_t, double>> by_label;
  for (const auto& [name, by_second] : joules_by_name_and_second) {
    for (const auto& [second, joules] : by_second) by_label[label(name)][second] += joules;
  }
  for (const auto& [name, by_second] : by_label) {
    std::string rows;
    for (const auto& [second, joules] : by_second)
      rows += text::csv_row({std::to_string(second), text::fixed(joules, 9)});
    os::OutputFile(prefix + name + "-evolution.csv").write(rows);
  }
}

void write_scope(const std::string& run_folder, const Result& result, Scope scope,
                 const profile::Timeline& timeline) {
  const Flame flame = profile::make_flame(*result.profile, scope);
  const std::vector<std::string> labels = labels_of(flame);
  const std::string folder = run_folder + "/" + to_string(scope);
  for (const char* below : {"/total/methods", "/total/calltrees", "/evolution"})
    os::make_directories(folder + below);
  const std::string file = "/joularJX-" + std::to_string(result.pid) + "-";
  const std::string kind = scope == Scope::all ? "all" : "filtered";

  const std::vector<bool> has_row =
      write_methods(folder + "/total/methods" + file + kind + "-methods-energy.csv", flame, labels);
  const auto stack_row = [&](std::size_t frame, const std::string& stack) {
    const std::int64_t microjoules = flame.frames[frame].self.microjoules;
    return microjoules == 0 ? "" : row(stack, microjoules);
  };
  os::replace_file(folder + "/total/calltrees" + file + kind + "-call-trees-energy.csv",
                   [&](const os::WritePiece& write) { write_stack_rows(flame, labels, stack_row, write); });
  // Another tool's evolution is by innermost frame, which says nothing about `app`.
  if (scope == Scope::app && result.profile->sampling.period_ns == 0) return;
  write_evolution(folder + "/evolution" + file, result, flame, timeline,
                  [&](std::size_t name) { return has_row[name] ? labels[name] : others_label; });
}

}  // namespace

std::string write_joularjx_folder(const std::string& parent, const Result& result,
                                  const profile::Timeline& timeline) {
  if (!(result.run.ledger.program >= 1e-6))
    throw Error("JoularJX Reader cannot open a result without energy; profile a longer run");
  double rows = 0;
  for (const profile::Span& span : timeline.spans)
    rows += span.seconds() * static_cast<double>(1 + span.costs.size() + span.joules_by_function.size());
  if (rows > max_evolution_rows)
    throw Error("the evolution files would have more than the limit of 20 million rows; write .html instead");
  const std::string folder =
      os::from_path(os::to_path(parent) /
                    (std::to_string(result.pid) + "-" + std::to_string(result.start_unix_ns / 1'000'000)));
  if (!os::list_directory(folder).empty())
    throw Error(text::quoted(folder) + " exists already; remove it, or export to another folder");
  for (const Scope scope : {Scope::all, Scope::app}) write_scope(folder, result, scope, timeline);
  return folder;
}

}  // namespace joules::report
