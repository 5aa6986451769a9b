// Guard: runs its child while a condition holds.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Guard : public Steps<Guard> {
 public:
  explicit Guard(NodeBuilder& builder)
      : condition_(optional_expression(builder, "value")), can_sleep_(builder.watch_reads(builder.node())) {
    traits = {.flow = Flow::kOneStrand, .repeatable = true};
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    const Node& node = *point.node;
    const bool asks = point.signal == Signal::kEnter || point.signal == Signal::kResume;
    if (asks && !condition_->partitions()) return Steps::run(point, rows, run);
    switch (point.signal) {
      case Signal::kEnter:
        return route_by_condition(*condition_, node, rows, run, node.children.front()->enter,
                                  node.on_failure);
      case Signal::kResume:
        return resume_all(point, rows, run);
      case Signal::kChildSucceeded:
      case Signal::kChildFailed:
        return end_all_as_child_did(point, rows, run);
      case Signal::kChildRunning:
        if (!can_sleep_) fill_rows(run.words(kWakeTime), rows, INT64_MIN);
        return suspend_all(node, rows, run);
      default:
        return Steps::run(point, rows, run);
    }
  }

  Next enter(Agent agent) const {
    return is_met(agent, *condition_) ? agent.enter_child(0) : agent.end(false);
  }
  Next resume(Agent agent) const { return go_on(agent, is_met(agent, *condition_)); }
  Next child_aborted(Agent agent, std::size_t) const { return agent.end(false); }

 private:
  static Next go_on(Agent agent, bool holds) {
    return holds ? agent.enter_or_resume_child(0) : agent.abort_child_or(0, [&] { return agent.end(false); });
  }

  void resume_all(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    const RowSet holds = rows_where(*condition_, *point.node, rows, run);
    for_each_agent(point, rows, run, [&holds](Agent agent) { return go_on(agent, holds.has(agent.row())); });
  }

  std::optional<Expression> condition_;
  bool can_sleep_;
};

}  // namespace

void add_guard_nodes(std::vector<NodeKind>& kinds) {
  declare<Guard>(
      kinds, Category::kDecorator, "Guard",
      "Runs its child while an expression is true. It checks before the child on every tick; when the "
      "expression is false it aborts the child and fails.")
      .arg("value", ArgType::kExpression, "The condition.")
      .required()
      .outcomes(outcomes::as_child_or_fails)
      .role(Role::kTest);
}

}  // namespace brainyard
