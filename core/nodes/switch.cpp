// Switch and Case: the first branch whose test succeeds.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct Switch : Jumps {
  explicit Switch(NodeBuilder& builder) : Jumps(builder) {
    for (const NodeSource& child : builder.source().children) {
      if (child.spec->name != "Case") builder.error("it may hold only Case nodes, but holds " + child.name);
    }
  }
  Jump first_jump() const override { return child_or(0, false); }
  Jump jump(std::size_t, bool succeeded) const override { return Jump::result(succeeded); }
};

struct Case : Jumps {
  explicit Case(NodeBuilder& builder) : Jumps(builder) {
    if (!parent_is(builder, "Switch")) builder.error("it must be directly under a Switch");
  }
  Jump jump(std::size_t child, bool succeeded) const override {
    if (child != 0) return Jump::result(succeeded);
    return succeeded ? Jump::child(1) : Jump{Jump::To::kNextSibling};
  }
};

}  // namespace

void add_switch_nodes(std::vector<NodeKind>& kinds) {
  declare<Switch>(kinds, Category::kComposite, "Switch",
                  "Gives the result of the first Case whose test succeeds. Fails if none does.");
  declare<Case>(kinds, Category::kComposite, "Case", "One branch of a Switch: a test, then a body.")
      .children(2, 2);
}

}  // namespace brainyard
