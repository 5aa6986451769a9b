// IfElse: a test, and a branch for each result.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct IfElse : Jumps {
  using Jumps::Jumps;
  Jump jump(std::size_t child, bool succeeded) const override {
    return child == 0 ? child_or(succeeded ? 1 : 2, false) : Jump::result(succeeded);
  }
};

Outcomes if_else_outcomes(const LintedNode& node) {
  if (!node.children[0].succeeds) node.warn_unreachable(1, 0, "succeeds");
  if (!node.children[0].fails) node.warn_unreachable(2, 0, "fails");
  return {};
}

}  // namespace

void add_if_else_nodes(std::vector<NodeKind>& kinds) {
  declare<IfElse>(
      kinds, Category::kComposite, "IfElse",
      "Runs its second child if the first succeeds, else its third, and gives that child's result. Fails "
      "if it needs a third and has none.")
      .children(2, 3)
      .outcomes(if_else_outcomes);
}

}  // namespace brainyard
