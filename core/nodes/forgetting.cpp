#include "core/nodes/forgetting.hpp"

#include <algorithm>

namespace brainyard {
namespace {

const SharesMemory* as_sharing(const Node& node) {
  return dynamic_cast<const SharesMemory*>(node.behavior.get());
}

}  // namespace

MemoryBelow::MemoryBelow(const NodeBuilder& builder) {
  for (NodeIndex index = builder.node().index + 1; index < builder.node().end; ++index) {
    const Node& node = builder.program().nodes[index];
    const auto lasts = [](const CellInfo& cell) { return cell.lasting; };
    if (as_sharing(node) || std::any_of(node.cells.begin(), node.cells.end(), lasts)) nodes_.push_back(&node);
  }
}

void MemoryBelow::forget(const Agent& agent) const {
  for (const Node* node : nodes_) {
    if (const Background* background = as_background(*node)) {
      background->stop(agent);
      continue;
    }
    if (const SharesMemory* sharing = as_sharing(*node)) sharing->forget_shared(agent);
    for (const CellInfo& cell : node->cells) {
      if (cell.lasting && cell.holds_value) agent.store({static_cast<std::uint32_t>(cell.index)}, {});
      if (cell.lasting && !cell.holds_value) agent[WordCell{cell.index}] = cell.initial;
    }
  }
}

}  // namespace brainyard
