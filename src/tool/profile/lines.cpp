#include "profile/lines.hpp"

#include <algorithm>

namespace joules::profile {
namespace {

class LineSums {
 public:
  explicit LineSums(const Profile& profile) : profile_(profile) {}

  /// A site's frames must come from the outermost inward. Callers without a line are told apart by function.
  void add(const SiteCost& part, const PlacedFrame& frame, bool is_leaf) {
    const auto [entry, is_new] = sums_.try_emplace({frame.line, frame.line.line == 0 ? frame.function : 0});
    Sum& sum = entry->second;
    if (is_new) sum.row = {.line = frame.line, .function = frame.function};
    if (is_leaf) sum.row.self += part.cost;
    if (std::exchange(sum.last_charged, &part) == &part) return;
    sum.row.total += part.cost;
    const double seconds = sum.seconds_by_function[frame.function] += part.cost.cpu_seconds;
    if (seconds > sum.seconds_by_function[sum.row.function]) sum.row.function = frame.function;
    add_errors(profile_, part, sum.errors_joules);
  }

  std::vector<LineRow> rows() const {
    std::vector<LineRow> rows;
    rows.reserve(sums_.size());
    for (const auto& [place, sum] : sums_)
      static_cast<Doubt&>(rows.emplace_back(sum.row)) = doubt_of(profile_, sum.row.total, sum.errors_joules);
    std::stable_sort(rows.begin(), rows.end(),
                     [](const LineRow& a, const LineRow& b) { return is_dearer(a.total, b.total); });
    return rows;
  }

 private:
  struct Sum {
    LineRow row;
    attribute::PowerErrors errors_joules;
    std::map<std::uint32_t, double> seconds_by_function;
    const SiteCost* last_charged = nullptr;
  };

  const Profile& profile_;
  std::map<std::pair<SourceLine, std::uint32_t>, Sum> sums_;
};

// Leaves out what the compiler wrote, unless it is among the functions that were asked for.
std::vector<PlacedFrame> written_frames(const Profile& profile, View& view, std::uint32_t site,
                                        const std::vector<bool>& of_functions = {}) {
  std::vector<PlacedFrame> frames = view.frames_of_site(site);
  std::erase_if(frames, [&](const PlacedFrame& frame) {
    return profile.calls.functions()[frame.function].is_implicit &&
           (of_functions.empty() || !of_functions[frame.function]);
  });
  return frames;
}

}  // namespace

std::vector<LineRow> line_rows(const Profile& profile, Scope scope, const std::vector<bool>& of_functions) {
  View view(profile, scope);
  LineSums sums(profile);
  for (const SiteCost& part : profile.costs) {
    if (part.cost.cpu_seconds == 0) continue;
    const std::vector<PlacedFrame> frames = written_frames(profile, view, part.site, of_functions);
    for (std::size_t at = frames.size(); at-- > 0;) {
      if (frames[at].line.line != 0 && (of_functions.empty() || of_functions[frames[at].function]))
        sums.add(part, frames[at], at == 0);
    }
  }
  return sums.rows();
}

LineTree make_line_tree(const Profile& profile, Scope scope) {
  View view(profile, scope);
  LineTree tree;
  std::vector<std::map<SourceLine, std::uint32_t>> rows_of_function(profile.calls.functions().size());
  std::vector<const SiteCost*> last_site_of_row;
  for (const SiteCost& part : profile.costs) {
    std::uint32_t& node = tree.node_of_site.emplace_back(Trie::root);
    std::uint32_t& own_row = tree.own_row_of_site.emplace_back(0);
    if (part.cost.cpu_seconds == 0) continue;
    const std::vector<PlacedFrame> frames = written_frames(profile, view, part.site);
    for (std::size_t at = frames.size(); at-- > 0;) {
      if (frames[at].line.line == 0) continue;
      const auto [entry, is_new] =
          rows_of_function[frames[at].function].try_emplace(frames[at].line, tree.rows.size());
      const std::uint32_t row = entry->second;
      if (is_new) tree.rows.push_back(frames[at]);
      last_site_of_row.resize(tree.rows.size());
      if (std::exchange(last_site_of_row[row], &part) != &part) node = tree.nodes.child(node, row);
      if (at == 0) own_row = row + 1;
    }
  }
  return tree;
}

std::vector<LineRow> caller_rows(const Profile& profile, Scope scope, const std::vector<bool>& of_functions) {
  View view(profile, scope);
  LineSums sums(profile);
  for (const SiteCost& part : profile.costs) {
    if (part.cost.cpu_seconds == 0) continue;
    const std::vector<PlacedFrame> frames = view.frames_of_site(part.site);
    const auto outermost = std::find_if(frames.rbegin(), frames.rend(), [&](const PlacedFrame& frame) {
      return of_functions[frame.function];
    });
    if (outermost != frames.rend() && outermost != frames.rbegin()) sums.add(part, *(outermost - 1), false);
  }
  return sums.rows();
}

double share_without_call_lines(const Profile& profile) {
  const CallTable& calls = profile.calls;
  double cpu_seconds = 0;
  for (const auto& [site, cost] : profile.costs) {
    const Site& place = calls.sites()[site];
    if (place.callers == Trie::root && calls.stacks().parent(place.stack) != Trie::root)
      cpu_seconds += cost.cpu_seconds;
  }
  return cpu_seconds > 0 ? cpu_seconds / profile.total.cpu_seconds : 0;
}

}  // namespace joules::profile
