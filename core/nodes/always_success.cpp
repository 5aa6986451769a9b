// AlwaysSuccess, AlwaysFail, JustSuccess and JustFailure: a fixed result.
#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

struct AlwaysSuccess : Jumps {
  AlwaysSuccess(const NodeBuilder& builder, bool success) : Jumps(builder), success(success) {}
  Jump first_jump() const override { return child_or(0, success); }
  Jump jump(std::size_t, bool) const override { return Jump::result(success); }

  bool success;
};

}  // namespace

void add_always_success_nodes(std::vector<NodeKind>& kinds) {
  declare<AlwaysSuccess>(kinds, Category::kDecorator, "AlwaysSuccess",
                         "Succeeds when its child ends, however it ends.", true)
      .children(0, 1)
      .outcomes(outcomes::always_succeeds);
  declare<AlwaysSuccess>(kinds, Category::kDecorator, "AlwaysFail",
                         "Fails when its child ends, however it ends.", false)
      .aliases({"AlwaysFailure"})
      .children(0, 1)
      .outcomes(outcomes::always_fails);
  declare<AlwaysSuccess>(kinds, Category::kAction, "JustSuccess", "Succeeds.", true)
      .aliases({"Succeeder"})
      .outcomes(outcomes::succeeds_at_once);
  declare<AlwaysSuccess>(kinds, Category::kAction, "JustFailure", "Fails.", false)
      .aliases({"Failer"})
      .outcomes(outcomes::always_fails);
}

}  // namespace brainyard
