// Works out whether an agent has already gone past a node that a reload has just added, so that a new Listen
// can start in an agent that will never enter it.
#pragma once

#include <vector>

#include "core/nodes/kit.hpp"

namespace brainyard {

class PassedNode {
 public:
  // For the node that is being built.
  explicit PassedNode(const NodeBuilder& builder);

  // True only if the agent would surely have entered the node. Ask before the tree runs.
  bool was_passed(const Agent& agent) const;

 private:
  // The node or an ancestor. Entering it always leads into the node.
  struct Entry {
    const Node* node;
    Role role;
    Role parent_role;
  };

  std::vector<Entry> entries_;  // Lowest first.
  const Node* state_ =
      nullptr;  // Under rules 2, the nearest State: what is below it lasts only while it runs.
};

}  // namespace brainyard
