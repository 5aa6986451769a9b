#include "core/nodes/built_in.hpp"

#include "core/compile/node_builder.hpp"

// One entry for each file of nodes, in the order of the node reference.
#define BRAINYARD_NODE_FILES(X) \
  X(jump)                       \
  X(reactive)                   \
  X(parallel)                   \
  X(choice)                     \
  X(policy)                     \
  X(state_machine)              \
  X(loop)                       \
  X(gate)                       \
  X(timing)                     \
  X(scope)                      \
  X(command)                    \
  X(condition)                  \
  X(event)                      \
  X(background)                 \
  X(variable)                   \
  X(math)                       \
  X(collection)

namespace brainyard {

#define BRAINYARD_DECLARE(file) void add_##file##_nodes(std::vector<NodeKind>& kinds);
BRAINYARD_NODE_FILES(BRAINYARD_DECLARE)

std::span<const NodeKind> built_in_kinds() {
  static const std::vector<NodeKind> kKinds = [] {
    std::vector<NodeKind> kinds;
#define BRAINYARD_ADD(file) add_##file##_nodes(kinds);
    BRAINYARD_NODE_FILES(BRAINYARD_ADD)
    return kinds;
  }();
  return kKinds;
}

std::span<const NodeSpec* const> built_in_specs() {
  static const std::vector<const NodeSpec*> kSpecs = [] {
    std::vector<const NodeSpec*> specs;
    for (const NodeKind& kind : built_in_kinds()) specs.push_back(&kind.spec);
    return specs;
  }();
  return kSpecs;
}

}  // namespace brainyard
