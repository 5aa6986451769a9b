// Stateless composites, such as Sequence, are compiled into jumps and take no steps. This works out what
// they did from the steps of the other nodes.
#pragma once

#include <vector>

#include "core/engine/program.hpp"

namespace brainyard::debug {

enum class Happening : std::uint8_t { kEntered, kSucceeded, kFailed };

inline Happening result_of(bool success) { return success ? Happening::kSucceeded : Happening::kFailed; }
inline bool takes_steps(const Node& node) { return node.flow != Flow::kJumps; }

// Calls `visit` for what happened to `start`, and then for all that must follow before the next step.
template <class Visit>
void follow_jumps(const Node& start, Happening first, Visit visit) {
  const Node* node = &start;
  for (Happening what = first;;) {
    visit(*node, what);
    const bool entered = what == Happening::kEntered;
    const Node* decider = entered ? node : node->parent;
    if (!decider || takes_steps(*decider)) return;
    const Jump jump = entered ? decider->behavior->first_jump()
                              : decider->behavior->jump(node->place, what == Happening::kSucceeded);
    node = decider;
    what = result_of(jump.to == Jump::To::kSuccess);
    if (jump.to == Jump::To::kChild) {
      node = decider->children[jump.index];
      what = Happening::kEntered;
    } else if (jump.to == Jump::To::kNextSibling && decider->parent) {
      visit(*decider, Happening::kFailed);
      const auto& siblings = decider->parent->children;
      const bool last = decider->place + 1 == siblings.size();
      node = last ? decider->parent : siblings[decider->place + 1];
      what = last ? Happening::kFailed : Happening::kEntered;
    }
  }
}

// By point: the node that an agent has just been sent into when it arrives there, unless by a jump. Else
// null.
inline std::vector<const Node*> entrances_of(const Program& program) {
  std::vector<const Node*> entrances(program.points.size());
  for (NodeIndex index = 0; index < program.root().end; ++index) {
    const Node& node = program.nodes[index];
    if (!node.parent || takes_steps(*node.parent)) entrances[node.enter] = &node;
  }
  return entrances;
}

// The node whose own code runs at the point, if it is one of the tree's and is on the stack. Else null.
inline const Node* stepping_node(const Program& program, const Point& point) {
  const Node* node = point.node;
  if (!node || point.behavior != node->behavior.get() || node->index >= program.root().end) return nullptr;
  return node->flow == Flow::kBackground && point.signal != Signal::kEnter ? nullptr : node;
}

// Calls `visit` with each node that the agent is running, and whether it runs none below that one. A strand's
// nodes come top first. False if there are none.
template <class ChunkType, class Visit>
bool for_each_running(const ChunkType& chunk, Row row, const Node& head, Visit&& visit) {
  const std::int64_t at = chunk.words(head.strand)[row];
  if (at <= 0) return false;
  const Node& top = chunk.program().nodes[cursor::node_of(at)];
  bool deepest = true;
  if (!cursor::is_restart(at)) {
    for (const Node* child : strand_heads(top)) deepest &= !for_each_running(chunk, row, *child, visit);
  }
  for (const Node* node = &top; node != head.parent; node = node->parent)
    visit(*node, node == &top && deepest);
  return true;
}

}  // namespace brainyard::debug
