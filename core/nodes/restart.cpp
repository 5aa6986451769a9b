// Restart: a reset from inside the tree.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Restart : public Steps<Restart> {
 public:
  explicit Restart(NodeBuilder& builder) {
    for (const Node* node = &builder.node(); node->parent; node = node->parent) {
      const Role above = builder.source_of(*node->parent).spec->role;
      if (above != Role::kOnExit && (above != Role::kFinally || node->place == 0)) continue;
      builder.error(
          "it cannot be in an exit handler, which runs during an abort; put it in the next state's OnEnter");
      break;
    }
  }

  // The engine clears the agent's memory once the exit handlers have run.
  Next enter(Agent agent) const {
    agent[*agent.run().program.restart_asked] = 1;
    return agent.aborted();
  }
};

}  // namespace

void add_restart_nodes(std::vector<NodeKind>& kinds) {
  declare<Restart>(
      kinds, Category::kAction, "Restart",
      "Aborts the agent's whole stack, and clears its queued events and all that its nodes remember. "
      "The blackboard stays. The tree starts afresh on the next tick.")
      .outcomes(outcomes::never_ends)
      .role(Role::kRestart);
}

}  // namespace brainyard
