// Not: the opposite of its child's result.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct Not : Jumps {
  using Jumps::Jumps;
  Jump jump(std::size_t, bool succeeded) const override { return Jump::result(!succeeded); }
};

}  // namespace

void add_not_nodes(std::vector<NodeKind>& kinds) {
  declare<Not>(kinds, Category::kDecorator, "Not", "Swaps its child's success and failure.")
      .aliases({"Invert", "Inverter"})
      .outcomes([](const LintedNode& node) { return node.children.front().inverted(); });
}

}  // namespace brainyard
