// Branch: the place in a fragment for a branch of its caller's. The loader has put that branch under it.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {

void add_branch_nodes(std::vector<NodeKind>& kinds) {
  declare<Sequence>(kinds, Category::kDecorator, "Branch",
                    "In a fragment, runs one child of the Subtree node that called it. If that has no such "
                    "child, it runs its own, and with none it succeeds.",
                    true)
      .children(0, 1)
      .arg("number", ArgType::kInt, "Which child, from 1.")
      .fallback(Value::number(1))
      .outcomes(outcomes::as_child);
}

}  // namespace brainyard
