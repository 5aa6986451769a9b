// Sequence and Selector: children in order.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {

void add_sequence_nodes(std::vector<NodeKind>& kinds) {
  declare<Sequence>(
      kinds, Category::kComposite, "Sequence",
      "Runs its children in order, resuming at the one that is running. Fails at the first that fails; "
      "succeeds when all have succeeded.",
      true)
      .aliases({"MemSequence"})
      .outcomes(outcomes::of_sequence);
  declare<Sequence>(
      kinds, Category::kComposite, "Selector",
      "Tries its children in order, resuming at the one that is running. Succeeds at the first that "
      "succeeds; fails when all have failed.",
      false)
      .aliases({"MemPriority"})
      .outcomes(outcomes::of_selector);
}

}  // namespace brainyard
