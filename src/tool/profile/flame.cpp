#include "profile/flame.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "joules/joules.hpp"

namespace joules::profile {
namespace {

// Two such sums, in millionths, fit into 64 bits.
constexpr long double most_whole_joules = 4e12;

void judge_frames(const Profile& profile, Flame& flame) {
  std::vector<attribute::PowerErrors> errors_joules(flame.frames.size());
  for (std::size_t i = 0; i < profile.costs.size(); ++i)
    add_errors(profile, profile.costs[i], errors_joules[flame.sites[i].frame]);
  for (std::size_t index = flame.frames.size(); index-- > 0;) {
    Frame& frame = flame.frames[index];
    frame.doubt = doubt_of(profile, {frame.total.joules(), frame.total.cpu_seconds}, errors_joules[index]);
    if (profile.sampling.is_timed && std::isnan(frame.total.cpu_seconds)) frame.doubt.power = Power::unjudged;
    if (index > 0) errors_joules[frame.parent].add(errors_joules[index], 1);
  }
}

}  // namespace

std::int64_t MillionthsRounder::next(double value) {
  if (!std::isnan(value)) sum_ += value;
  if (sum_ > most_whole_joules)
    throw Error("the energy is beyond the limit of 4e12 J for a call tree; use --export-json");
  const std::int64_t before = std::exchange(given_, std::llround(sum_ * 1e6L));
  return given_ - before;
}

std::vector<std::uint32_t> Flame::lay_out(const Trie& tree) {
  std::vector<std::uint32_t> by_name(names.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::sort(by_name.begin(), by_name.end(), [&](auto a, auto b) { return names[a] < names[b]; });
  std::vector<std::vector<std::uint32_t>> nodes_of_name(names.size());
  for (std::uint32_t node = 1; node < tree.size(); ++node) nodes_of_name[tree.key(node)].push_back(node);

  std::vector<std::uint32_t> subtree_size(tree.size(), 1);
  for (std::uint32_t node = tree.size(); node-- > 1;) subtree_size[tree.parent(node)] += subtree_size[node];
  // First each node's distance from its parent, then its place.
  std::vector<std::uint32_t> frame_of_node(tree.size());
  std::vector<std::uint32_t> next_distance(tree.size(), 1);
  for (const std::uint32_t name : by_name) {
    for (const std::uint32_t node : nodes_of_name[name]) {
      frame_of_node[node] = next_distance[tree.parent(node)];
      next_distance[tree.parent(node)] += subtree_size[node];
    }
  }
  frames.assign(tree.size(), {});
  for (std::uint32_t node = 1; node < tree.size(); ++node) {
    const std::uint32_t parent = frame_of_node[tree.parent(node)];
    frame_of_node[node] += parent;
    frames[frame_of_node[node]] = {parent, tree.key(node), frames[parent].depth + 1};
  }
  return frame_of_node;
}

void Flame::add_up() {
  for (Frame& frame : frames) frame.total = frame.self;
  for (std::size_t index = frames.size(); index-- > 1;)
    frames[frames[index].parent].total += frames[index].total;
}

std::vector<WholeCost> Flame::totals_by_name() const {
  std::vector<WholeCost> totals(names.size());
  std::vector<std::uint32_t> path;
  std::vector<std::uint32_t> times_on_path(names.size());
  for (const Frame& frame : std::span(frames).subspan(1)) {
    for (; path.size() >= frame.depth; path.pop_back()) --times_on_path[path.back()];
    path.push_back(frame.name);
    if (times_on_path[frame.name]++ == 0) totals[frame.name] += frame.total;
  }
  return totals;
}

Flame make_flame(const Profile& profile, Scope scope) {
  Flame flame{.scope = scope};
  for (std::uint32_t function = 0; function < profile.calls.functions().size(); ++function)
    flame.names.push_back(profile.calls.label_of(function));
  const auto outside = static_cast<std::uint32_t>(flame.names.size());
  flame.names.emplace_back(outside_app_name);

  View view(profile, scope);
  CallTree tree = view.tree(profile.costs);
  for (std::size_t site = 0; site < profile.costs.size(); ++site) {
    const Cost& cost = profile.costs[site].cost;
    if (tree.node_of_cost[site] == Trie::root && (cost.joules != 0 || cost.cpu_seconds != 0))
      tree.node_of_cost[site] = tree.nodes.child(Trie::root, outside);
  }
  const std::vector<std::uint32_t> frame_of_node = flame.lay_out(tree.nodes);
  MillionthsRounder rounder;
  for (const auto& [site, cost] : profile.costs) {
    const std::uint32_t frame = frame_of_node[tree.node_of_cost[site]];
    const std::vector<PlacedFrame> leaf = view.frames_of_site(site, 1);
    flame.sites.push_back({frame,
                           leaf.empty() ? SourceLine{} : leaf.front().line,
                           {rounder.next(cost.joules), cost.cpu_seconds}});
    flame.frames[frame].self += flame.sites.back().cost;
  }
  flame.add_up();
  judge_frames(profile, flame);
  return flame;
}

std::int64_t sample_count(const Profile& profile, double cpu_seconds) {
  if (profile.sampling.period_ns <= 0 || std::isnan(cpu_seconds)) return 0;
  return std::llround(cpu_seconds * 1e9 / static_cast<double>(profile.sampling.period_ns));
}

}  // namespace joules::profile
