#include "core/nodes/passed_node.hpp"

#include <algorithm>

#include "core/engine/inspect.hpp"
#include "core/load/lint.hpp"
#include "core/nodes/background.hpp"
#include "core/nodes/jumps.hpp"

namespace brainyard {
namespace {

// Keeps the work in step with the size of the tree.
constexpr std::uint32_t kMostSiblingsWeighed = 64;

bool always_leads_into(const NodeBuilder& builder, const Node& parent, const Node& child) {
  const NodeSource& source = builder.source_of(parent);
  const Role role = source.spec->role;
  if (role == Role::kOnce || role == Role::kScope || role == Role::kSubtree || role == Role::kParallel)
    return true;
  if (parent.behavior->traits.flow != Flow::kJumps || child.place > kMostSiblingsWeighed) return false;
  Jump jump = parent.behavior->first_jump();
  for (; jump.to == Jump::To::kChild && jump.index < child.place;
       jump = parent.behavior->jump(jump.index, true)) {
    const NodeSource& sibling = source.children[jump.index];
    if (parent.children[jump.index]->flow != Flow::kBackground && outcomes_of(sibling).fails) return false;
  }
  return jump.to == Jump::To::kChild && jump.index == child.place;
}

bool is_active_sibling(const Agent& agent, const Node& node, std::size_t place) {
  const std::vector<const Node*>& siblings = node.parent->children;
  const Background* sibling = place < siblings.size() ? as_background(*siblings[place]) : nullptr;
  return sibling && sibling->is_active(agent);
}

}  // namespace

PassedNode::PassedNode(const NodeBuilder& builder) {
  const auto role_of = [&](const Node& node) { return builder.source_of(node).spec->role; };
  for (const Node* node = &builder.node(); node->parent; node = node->parent) {
    entries_.push_back({node, role_of(*node), role_of(*node->parent)});
    if (!always_leads_into(builder, *node->parent, *node)) break;
  }
  for (const Node* above = builder.node().parent; above && !state_; above = above->parent) {
    if (builder.rules() >= 2 && role_of(*above) == Role::kState) state_ = above;
  }
}

bool PassedNode::was_passed(const Agent& agent) const {
  const bool runs_anything = agent[kRootCursor] > 0;
  const std::vector<const Node*> running =
      runs_anything ? running_nodes(agent.run().chunk, agent.row()) : std::vector<const Node*>();
  const auto is_running = [&](const Node* node) {
    return std::find(running.begin(), running.end(), node) != running.end();
  };
  if (state_ && !is_running(state_)) return false;
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    const Node& node = *entry.node;
    const Node& parent = *node.parent;
    if (entry.parent_role == Role::kOnce) return agent[WordCell{parent.cells.front().index}] != 0;
    if (entry.role == Role::kOnEnter) return is_running(&parent);
    if (!dynamic_cast<const Sequence*>(parent.behavior.get())) return false;
    if (is_running(&parent) && cursor::node_of(agent[parent.strand]) >= node.end) return true;
    const bool follows_success =
        node.place > 0 && parent.behavior->jump(node.place - 1, true).to == Jump::To::kChild;
    return (follows_success && is_active_sibling(agent, node, node.place - 1)) ||
           is_active_sibling(agent, node, node.place + 1);
  });
}

}  // namespace brainyard
