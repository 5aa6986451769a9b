#include "core/nodes/jumps.hpp"

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct Not : Jumps {
  using Jumps::Jumps;
  Jump jump(std::size_t, bool succeeded) const override { return Jump::result(!succeeded); }
};

struct FixedResult : Jumps {
  FixedResult(const NodeBuilder& builder, bool success) : Jumps(builder), success(success) {}
  Jump first_jump() const override { return child_or(0, success); }
  Jump jump(std::size_t, bool) const override { return Jump::result(success); }

  bool success;
};

struct IfElse : Jumps {
  using Jumps::Jumps;
  Jump jump(std::size_t child, bool succeeded) const override {
    return child == 0 ? child_or(succeeded ? 1 : 2, false) : Jump::result(succeeded);
  }
};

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

void add_jump_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<InOrder>(
      kinds, kComposite, "Sequence",
      "Runs its children in order, resuming at the one that is running. Fails at the first that fails; "
      "succeeds when all have succeeded.",
      true)
      .aliases({"MemSequence"});
  declare<InOrder>(
      kinds, kComposite, "Selector",
      "Tries its children in order, resuming at the one that is running. Succeeds at the first that "
      "succeeds; fails when all have failed.",
      false)
      .aliases({"MemPriority"});
  declare<IfElse>(
      kinds, kComposite, "IfElse",
      "Runs its second child if the first succeeds, else its third, and gives that child's result. Fails "
      "if it needs a third and has none.")
      .children(2, 3);
  declare<Switch>(kinds, kComposite, "Switch",
                  "Gives the result of the first Case whose test succeeds. Fails if none does.");
  declare<Case>(kinds, kComposite, "Case", "One branch of a Switch: a test, then a body.").children(2, 2);
  declare<Not>(kinds, kDecorator, "Not", "Swaps its child's success and failure.")
      .aliases({"Invert", "Inverter"});
  declare<FixedResult>(kinds, kDecorator, "AlwaysSuccess", "Succeeds when its child ends, however it ends.",
                       true)
      .children(0, 1);
  declare<FixedResult>(kinds, kDecorator, "AlwaysFail", "Fails when its child ends, however it ends.", false)
      .aliases({"AlwaysFailure"})
      .children(0, 1);
  declare<FixedResult>(kinds, kAction, "JustSuccess", "Succeeds.", true).aliases({"Succeeder"});
  declare<FixedResult>(kinds, kAction, "JustFailure", "Fails.", false).aliases({"Failer"});
}

}  // namespace brainyard
