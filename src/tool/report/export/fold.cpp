#include "report/export/fold.hpp"

#include <queue>
#include <utility>

namespace joules::report {
namespace {

using profile::Trie;

struct FoldNode {
  /// The length of `root;...;node;`.
  std::size_t path_bytes = 0;
  double weight = 0;
  std::uint32_t first_child = Trie::root;
  std::uint32_t next_sibling = Trie::root;
  std::uint32_t missing_children = 0;
  bool has_row = false;
  bool is_kept = false;

  std::size_t own_row_bytes() const { return has_row ? path_bytes + row_frame_bytes : 0; }
  std::size_t rest_row_bytes() const {
    return missing_children > 0 ? path_bytes + std::string_view(rest_name).size() + row_frame_bytes : 0;
  }
};

void keep_heaviest(const Trie& tree, std::vector<FoldNode>& nodes, std::size_t max_bytes) {
  std::priority_queue<std::pair<double, std::uint32_t>> heaviest;
  const auto keep = [&](FoldNode& node) {
    node.is_kept = true;
    for (std::uint32_t child = node.first_child; child != Trie::root; child = nodes[child].next_sibling)
      heaviest.emplace(nodes[child].weight, child);
  };
  keep(nodes[Trie::root]);
  for (std::size_t bytes = nodes[Trie::root].rest_row_bytes(); !heaviest.empty();) {
    FoldNode& node = nodes[heaviest.top().second];
    FoldNode& parent = nodes[tree.parent(heaviest.top().second)];
    heaviest.pop();
    bytes += node.own_row_bytes() + node.rest_row_bytes();
    if (parent.missing_children == 1) bytes -= parent.rest_row_bytes();
    if (bytes > max_bytes) return;
    --parent.missing_children;
    keep(node);
  }
}

}  // namespace

std::optional<profile::CallTree> fold(const profile::CallTree& tree,
                                      const std::function<std::size_t(std::uint32_t function)>& name_bytes,
                                      std::size_t max_bytes) {
  std::vector<FoldNode> nodes(tree.nodes.size());
  std::size_t all_bytes = 0;
  for (std::uint32_t index = 1; index < nodes.size(); ++index) {
    FoldNode& node = nodes[index];
    FoldNode& parent = nodes[tree.nodes.parent(index)];
    node.path_bytes = parent.path_bytes + name_bytes(tree.nodes.key(index)) + 1;
    node.has_row = tree.self[index].cpu_seconds > 0;
    node.weight = weight_of(tree.self[index]);
    node.next_sibling = std::exchange(parent.first_child, index);
    ++parent.missing_children;
    all_bytes += node.own_row_bytes();
  }
  if (all_bytes <= max_bytes) return std::nullopt;
  for (std::uint32_t index = tree.nodes.size(); index-- > 1;)
    nodes[tree.nodes.parent(index)].weight += nodes[index].weight;
  keep_heaviest(tree.nodes, nodes, max_bytes);

  profile::CallTree folded{.self = {{}}};
  std::vector<std::uint32_t> place(nodes.size(), Trie::root);
  for (std::uint32_t index = 1; index < nodes.size(); ++index) {
    const std::uint32_t parent = tree.nodes.parent(index);
    const std::uint32_t function = nodes[index].is_kept ? tree.nodes.key(index) : rest_function;
    place[index] = nodes[parent].is_kept ? folded.nodes.child(place[parent], function) : place[parent];
    folded.self.resize(folded.nodes.size());
    folded.self[place[index]] += tree.self[index];
  }
  return folded;
}

}  // namespace joules::report
