#pragma once

#include <cstdint>
#include <vector>

namespace joules::profile {

/// A tree of paths in about 16 bytes a node. Node 0 is the root, and a parent comes before its children.
class Trie {
 public:
  static constexpr std::uint32_t root = 0;

  /// The child with that key, which is added if it is new.
  std::uint32_t child(std::uint32_t parent, std::uint32_t key);

  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  std::uint32_t parent(std::uint32_t node) const { return nodes_[node].parent; }
  std::uint32_t key(std::uint32_t node) const { return nodes_[node].key; }

 private:
  struct Node {
    std::uint32_t parent = 0;
    std::uint32_t key = 0;
  };

  std::size_t find_slot(std::uint32_t parent, std::uint32_t key) const;

  std::vector<Node> nodes_{1};
  /// An open-addressed table of node numbers, with the root for an empty slot.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64);
};

}  // namespace joules::profile
