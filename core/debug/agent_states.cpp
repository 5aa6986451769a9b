#include "core/debug/agent_states.hpp"

#include "core/debug/tree_plan.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {

std::vector<std::string> states_of(const World& world, AgentId agent) {
  std::vector<std::string> states;
  const Location at = world.state().index.find(agent);
  if (!at) return states;
  const TreePlan plan(world.library(), at.chunk->program());
  for (const Node* node : running_nodes(*at.chunk, at.row)) {
    if (plan.is(*node, Role::kState)) states.emplace_back(plan.label(*node));
  }
  return states;
}

}  // namespace brainyard::debug
