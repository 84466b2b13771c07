#pragma once

#include <functional>
#include <string>
#include <vector>

#include "os/output.hpp"
#include "profile/flame.hpp"

namespace joules::report {

/// Writes a row for each frame, from its number and its `root;...;leaf` in those labels. A row may be empty.
inline void write_stack_rows(const profile::Flame& flame, const std::vector<std::string>& labels,
                             const std::function<std::string(std::size_t, const std::string&)>& row,
                             const os::WritePiece& write) {
  constexpr std::size_t piece_bytes = 256 << 10;
  std::string piece;
  std::string stack;
  std::vector<std::size_t> size_at_depth = {0};
  for (std::size_t index = 1; index < flame.frames.size(); ++index) {
    const profile::Frame& frame = flame.frames[index];
    size_at_depth.resize(frame.depth);
    stack.resize(size_at_depth.back());
    stack.append(frame.depth > 1 ? ";" : "").append(labels[frame.name]);
    size_at_depth.push_back(stack.size());
    piece += row(index, stack);
    if (piece.size() >= piece_bytes) write(std::exchange(piece, {}));
  }
  write(piece);
}

}  // namespace joules::report
