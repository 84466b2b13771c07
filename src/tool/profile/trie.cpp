#include "profile/trie.hpp"

namespace joules::profile {

std::size_t Trie::find_slot(std::uint32_t parent, std::uint32_t key) const {
  const std::uint64_t hash = (std::uint64_t{parent} << 32U | key) * 0x9E3779B97F4A7C15U;
  for (std::size_t slot = hash >> 36U;; ++slot) {
    slot &= slots_.size() - 1;
    const Node& node = nodes_[slots_[slot]];
    if (slots_[slot] == root || (node.parent == parent && node.key == key)) return slot;
  }
}

std::uint32_t Trie::child(std::uint32_t parent, std::uint32_t key) {
  std::uint32_t& slot = slots_[find_slot(parent, key)];
  if (slot != root) return slot;
  slot = size();
  nodes_.push_back({parent, key});
  if (2 * nodes_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), root);
    for (std::uint32_t node = 1; node < size(); ++node)
      slots_[find_slot(nodes_[node].parent, nodes_[node].key)] = node;
  }
  return size() - 1;
}

}  // namespace joules::profile
