// A program's shape and memory layout, without its code: what is needed to read an agent's memory.
#pragma once

#include <string>
#include <vector>

#include "core/engine/program.hpp"

namespace brainyard {

constexpr NodeIndex kNoNode = UINT32_MAX;

struct OutlineNode {
  bool has_strands() const { return flow >= Flow::kOneStrand; }
  // One child for each of its strands.
  std::span<const NodeIndex> strand_heads() const {
    return std::span(children).first(flow == Flow::kStrandEach ? children.size()
                                                               : has_strands() && !children.empty());
  }

  NodeIndex parent = kNoNode;
  NodeIndex end = 0;
  std::vector<NodeIndex> children;
  Flow flow = Flow::kInline;
  WordCell strand;
  std::string uuid;
  std::uint64_t kind_hash = 0;
  std::uint64_t own_hash = 0;
  std::uint64_t subtree_hash = 0;
  std::vector<CellInfo> cells;
};

struct Outline {
  std::vector<OutlineNode> nodes;  // Depth first.
  std::vector<CellInfo> shared_cells;
  std::int32_t lasting_words = 0;
  std::int32_t passing_words = 0;
  std::uint32_t value_cells = 0;
};

Outline outline_of(const Program& program);

// For each node of `before`, the node of `after` that it has become, or kNoNode. Nodes are matched by uuid,
// else by content and place: editors renumber ids.
std::vector<NodeIndex> match_nodes(const Outline& before, const Outline& after);

}  // namespace brainyard
