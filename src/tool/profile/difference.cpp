#include "profile/difference.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "text/cpp_name.hpp"

namespace joules::profile {
namespace {

// One run of each cannot show how much runs differ by themselves, so this much is always allowed for.
constexpr double run_to_run_share = 0.05;

// Code without a symbol is named by its address, and stubs by their file: a rebuild may change either.
std::string lasting_name(const std::string& name) {
  if (name.starts_with(text::plt_name_prefix)) return "[plt]";
  const auto module = text::module_of_unnamed(name);
  return module ? "[" + std::string(*module) + "]" : text::without_lambda_numbers(name);
}

// A name needs its file on both sides, even if only one of them sampled two functions that have it.
Flame flame_beside(const Profile& profile, const Profile& other, Scope scope) {
  Flame flame = make_flame(profile, scope);
  for (std::uint32_t function = 0; function < profile.calls.functions().size(); ++function) {
    if (other.calls.is_ambiguous(profile.calls.functions()[function].name))
      flame.names[function] = profile.calls.label_of(function, true);
  }
  return flame;
}

using Renamings = std::unordered_map<std::string, std::string>;

// A function that only one of the builds inlines has two spellings. They are matched where nothing else fits.
Renamings find_respelled(const Flame& before, const Flame& after) {
  std::array<std::set<std::string>, 2> sides;
  for (const std::string& name : before.names) sides[0].insert(lasting_name(name));
  for (const std::string& name : after.names) sides[1].insert(lasting_name(name));
  std::unordered_map<std::string, std::array<std::vector<std::string>, 2>> unmatched;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const std::string& name : sides[side]) {
      if (!sides[1 - side].contains(name)) unmatched[text::bare_name(name)][side].push_back(name);
    }
  }
  Renamings renamings;
  for (const auto& [bare, names] : unmatched) {
    if (names[0].size() == 1 && names[1].size() == 1) renamings[names[0][0]] = names[1][0];
  }
  return renamings;
}

class Names {
 public:
  explicit Names(Renamings renamings) : renamings_(std::move(renamings)) {}

  std::uint32_t add(std::string name) {
    if (const auto renamed = renamings_.find(name); renamed != renamings_.end()) name = renamed->second;
    const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<std::uint32_t>(list.size()));
    if (is_new) list.push_back(name);
    return entry->second;
  }
  std::vector<std::string> list;

 private:
  Renamings renamings_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

struct SideOfFunction {
  WholeCost cost;
  double fit_variance = 0;
  /// Nothing if the function has no time on this side.
  std::optional<Power> power;

  void add_doubt(const Doubt& doubt, double scale, bool has_time) {
    fit_variance += std::pow(scale * doubt.margin_joules / attribute::deviations_in_margin, 2);
    if (has_time) power = power == Power::unresolved ? power : doubt.power;
  }
};

struct Side {
  const Profile& profile;
  Flame flame;
  std::vector<std::uint32_t> shared_name;
  std::vector<std::uint32_t> node_of_frame = {Trie::root};

  /// Its energy is multiplied by this, and its time is not, so that it still tells the number of samples.
  double scale;

  Side(const Profile& source, Flame own, double factor, Names& names, Trie& tree)
      : profile(source), flame(std::move(own)), scale(factor) {
    MillionthsRounder rounder;
    for (Frame& frame : flame.frames) frame.self.microjoules = rounder.next(scale * frame.self.joules());
    // Only one of the profiles may know the kernel's functions, so the kernel is compared as a whole.
    for (std::uint32_t name = 0; name < flame.names.size(); ++name)
      shared_name.push_back(
          names.add(is_in_kernel(name) ? text::kernel_name : lasting_name(flame.names[name])));
    for (std::size_t index = 1; index < flame.frames.size(); ++index) {
      const Frame& frame = flame.frames[index];
      const std::uint32_t caller = node_of_frame[frame.parent];
      node_of_frame.push_back(is_in_kernel(frame.name) ? caller
                                                       : tree.child(caller, shared_name[frame.name]));
    }
  }

  bool is_in_kernel(std::uint32_t name) const {
    return name + 1 < flame.names.size() && profile.calls.is_in_kernel(name);
  }

  void fill(Flame& shared, const std::vector<std::uint32_t>& frame_of_node) const {
    for (std::size_t index = 1; index < flame.frames.size(); ++index)
      shared.frames[frame_of_node[node_of_frame[index]]].self += flame.frames[index].self;
    shared.add_up();
  }

  double counting_variance(const WholeCost& cost) const {
    if (profile.sampling.is_timed) return neighbours_variance(cost);
    if (profile.sampling.period_ns <= 0) return NAN;
    const double samples = std::fmax(1, std::round(profile.sampling.least_samples(cost.cpu_seconds)));
    return cost.joules() * cost.joules() / samples;
  }

  std::vector<SideOfFunction> selves(const Flame& shared, const std::vector<FunctionCost>& own) const {
    std::vector<SideOfFunction> rows(shared.names.size());
    for (const Frame& frame : std::span(shared.frames).subspan(1)) rows[frame.name].cost += frame.self;
    for (const FunctionCost& row : own)
      rows[shared_name[row.function]].add_doubt(row, scale, row.self.cpu_seconds > 0);
    return rows;
  }

  std::vector<SideOfFunction> totals(const Flame& shared, const std::vector<FunctionCost>& own) const {
    std::vector<SideOfFunction> rows;
    for (const WholeCost& total : shared.totals_by_name()) rows.push_back({total});
    const std::vector<Doubt> doubts = View(profile, flame.scope).total_doubts();
    for (const FunctionCost& row : own) {
      if (!is_in_kernel(row.function))
        rows[shared_name[row.function]].add_doubt(doubts[row.function], scale, row.total.cpu_seconds > 0);
    }
    return rows;
  }

  std::vector<SideOfFunction> frames(const Flame& shared,
                                     const std::vector<std::uint32_t>& frame_of_node) const {
    std::vector<SideOfFunction> rows;
    rows.reserve(shared.frames.size());
    for (const Frame& frame : shared.frames) rows.push_back({frame.total});
    for (std::size_t index = 0; index < flame.frames.size(); ++index) {
      const Frame& frame = flame.frames[index];
      if (index == 0 || !is_in_kernel(frame.name))
        rows[frame_of_node[node_of_frame[index]]].add_doubt(frame.doubt, scale, frame.total.cpu_seconds > 0);
    }
    return rows;
  }

  // Even a time share is only as sure as the program's share of a busy machine.
  double neighbours_variance(const WholeCost& cost) const {
    const double margin_share = std::fmax(0, profile.neighbours_margin_joules / profile.total.joules);
    return std::pow(cost.joules() * margin_share / attribute::deviations_in_margin, 2);
  }

  double variance(const SideOfFunction& row, bool with_power) const {
    return std::max(counting_variance(row.cost),
                    with_power ? row.fit_variance : neighbours_variance(row.cost));
  }
};

// Wide enough that chance marks any of `test_count` changes in fewer than one comparison of twenty.
double noise_joules(double before_joules, double after_joules, double variance, std::size_t test_count) {
  const double deviations = std::sqrt(2 * std::log(20.0 * static_cast<double>(test_count)));
  return std::hypot(deviations * std::sqrt(variance),
                    run_to_run_share * std::max(before_joules, after_joules));
}

Change judge(double gain_joules, double noise) {
  if (std::isnan(noise)) return Change::unjudged;
  if (std::abs(gain_joules) <= noise) return Change::noise;
  return gain_joules > 0 ? Change::more : Change::less;
}

FunctionChange judge_change(const Side& old_side, const SideOfFunction& was, const Side& new_side,
                            const SideOfFunction& is, std::size_t test_count) {
  FunctionChange row{.before_joules = was.cost.joules(),
                     .after_joules = is.cost.joules(),
                     .before_cpu_seconds = was.cost.cpu_seconds * old_side.scale,
                     .after_cpu_seconds = is.cost.cpu_seconds,
                     .is_time_share = was.power == Power::unresolved || is.power == Power::unresolved};
  // Two time shares lack the same power, and so can be compared. A time share and a fitted energy cannot.
  const bool with_power = was.power.value_or(Power::unresolved) != Power::unresolved ||
                          is.power.value_or(Power::unresolved) != Power::unresolved;
  const double variance = old_side.variance(was, with_power) + new_side.variance(is, with_power);
  row.noise_joules = noise_joules(row.before_joules, row.after_joules, variance, test_count);
  row.change = judge(row.gain_joules(), row.noise_joules);
  return row;
}

std::vector<FunctionChange> judge_functions(const Side& old_side, const std::vector<SideOfFunction>& old_rows,
                                            const Side& new_side,
                                            const std::vector<SideOfFunction>& new_rows) {
  std::vector<std::uint32_t> names;
  for (std::uint32_t name = 0; name < old_rows.size(); ++name) {
    if (old_rows[name].cost.microjoules + new_rows[name].cost.microjoules != 0) names.push_back(name);
  }
  std::vector<FunctionChange> rows;
  rows.reserve(names.size());
  for (const std::uint32_t name : names)
    rows.emplace_back(judge_change(old_side, old_rows[name], new_side, new_rows[name], names.size())).name =
        name;
  return rows;
}

void rank_changes(std::vector<FunctionChange>& rows, double (*size_of)(const FunctionChange&)) {
  const auto rank = [&](const FunctionChange& row) {
    return std::pair(row.change != Change::noise, size_of(row));
  };
  std::stable_sort(rows.begin(), rows.end(), [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
}

}  // namespace

Difference find_difference(const Profile& before, const Profile& after, Scope scope, double before_scale) {
  Flame old_flame = flame_beside(before, after, scope);
  Flame new_flame = flame_beside(after, before, scope);
  Names names(find_respelled(old_flame, new_flame));
  Trie tree;
  const Side old_side(before, std::move(old_flame), before_scale, names, tree);
  const Side new_side(after, std::move(new_flame), 1, names, tree);
  Difference difference{.before = {.names = names.list}};
  const std::vector<std::uint32_t> frame_of_node = difference.before.lay_out(tree);
  difference.after = difference.before;
  old_side.fill(difference.before, frame_of_node);
  new_side.fill(difference.after, frame_of_node);

  const std::vector<FunctionCost> old_rows = View(before, scope).functions();
  const std::vector<FunctionCost> new_rows = View(after, scope).functions();
  difference.functions = judge_functions(old_side, old_side.selves(difference.before, old_rows), new_side,
                                         new_side.selves(difference.after, new_rows));
  rank_changes(difference.functions, [](const FunctionChange& row) { return std::abs(row.gain_joules()); });
  difference.totals = judge_functions(old_side, old_side.totals(difference.before, old_rows), new_side,
                                      new_side.totals(difference.after, new_rows));
  rank_changes(difference.totals, [](const FunctionChange& row) {
    const double size = std::abs(row.gain_joules());
    return size * std::sqrt(size / std::max(row.before_joules, row.after_joules));
  });

  const std::vector<SideOfFunction> old_frames = old_side.frames(difference.before, frame_of_node);
  const std::vector<SideOfFunction> new_frames = new_side.frames(difference.after, frame_of_node);
  for (std::size_t index = 0; index < tree.size(); ++index) {
    // A frame is judged as its function's total is. The whole program is the sum of the functions' own
    // energies.
    const std::size_t test_count =
        std::max<std::size_t>(1, (index == 0 ? difference.functions : difference.totals).size());
    difference.frame_changes.push_back(
        judge_change(old_side, old_frames[index], new_side, new_frames[index], test_count).change);
  }
  return difference;
}

}  // namespace joules::profile
