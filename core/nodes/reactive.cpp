#include "core/nodes/reactive.hpp"

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Reactive : public Steps<Reactive> {
 public:
  Reactive(NodeBuilder& builder, bool go_on)
      : go_on_(go_on),
        count_(builder.source().children.size()),
        running_(builder.word("running", Unit::kChild)),
        first_mark_(builder.word("first mark")),
        middle_mark_(builder.word("middle mark")),
        winner_(builder.word("winner")) {
    traits = {.flow = Flow::kStrandEach, .repeatable = true, .reorders_commands = true};
  }

  void link(NodeBuilder& builder) override {
    for (std::size_t child = 0; child + 1 < count_; ++child)
      builder.reenters(*builder.node().children[child]);
  }
  void forget_on_entry(WordCell kept) { kept_.push_back(kept); }

  Next enter(Agent agent) const {
    for (const WordCell cell : kept_) agent[cell] = 0;
    agent[running_] = kNone;
    return run_child(agent, 0);
  }
  Next resume(Agent agent) const { return run_child(agent, 0); }

  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (agent[running_] == static_cast<std::int64_t>(child)) {
      agent[running_] = kNone;
      agent.stay_awake();  // Next tick it is entered afresh, which may go differently.
    }
    return succeeded == go_on_ ? run_child(agent, child + 1) : settle(agent, kNone);
  }
  Next child_running(Agent agent, std::size_t child) const {
    return settle(agent, static_cast<std::int64_t>(child));
  }

  Next child_aborted(Agent agent, std::size_t) const {
    // The game must hear that the old action is over before it hears of the new one.
    agent.move_commands_ahead(agent[first_mark_], agent[middle_mark_]);
    return conclude(agent, agent[winner_]);
  }

 private:
  static constexpr std::int64_t kNone = -1;

  Next run_child(Agent agent, std::size_t child) const {
    if (child == count_) return agent.end(go_on_);
    agent[first_mark_] = static_cast<std::int64_t>(agent.command_mark());
    return agent.enter_or_resume_child(child);
  }

  // `winner` is the child now running, or kNone if a child has decided the result.
  Next settle(Agent agent, std::int64_t winner) const {
    const std::int64_t old = agent[running_];
    if (old == kNone || old == winner || !agent.child_running(old)) return conclude(agent, winner);
    agent[winner_] = winner;
    agent[middle_mark_] = static_cast<std::int64_t>(agent.command_mark());
    return agent.abort_child(old);
  }

  Next conclude(Agent agent, std::int64_t winner) const {
    agent[running_] = winner;
    return winner == kNone ? agent.end(!go_on_) : agent.waiting();
  }

  bool go_on_;
  std::size_t count_;
  WordCell running_;
  WordCell first_mark_;
  WordCell middle_mark_;
  WordCell winner_;
  std::vector<WordCell> kept_;
};

class Guard : public Steps<Guard> {
 public:
  explicit Guard(NodeBuilder& builder)
      : condition_(optional_expression(builder, "value")), can_sleep_(builder.watch_reads(builder.node())) {
    traits = {.flow = Flow::kOneStrand, .repeatable = true};
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    const Node& node = *point.node;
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

  Next child_aborted(Agent agent, std::size_t) const { return agent.end(false); }

 private:
  void resume_all(const Point& point, std::span<const Row> rows, ChunkRun& run) const {
    const RowSet holds = rows_where(*condition_, *point.node, rows, run);
    for_each_agent(point, rows, run, [&holds](Agent agent) {
      if (holds.has(agent.row())) return agent.enter_or_resume_child(0);
      return agent.abort_child_or(0, [&] { return agent.end(false); });
    });
  }

  std::optional<Expression> condition_;
  bool can_sleep_;
};

class Watchdog : public Steps<Watchdog> {
 public:
  explicit Watchdog(NodeBuilder& builder) : faulted_(builder.word("faulted")) {
    traits = {.flow = Flow::kStrandEach, .tied_to_children = true};
  }

  void link(NodeBuilder& builder) override { builder.reenters(*builder.node().children[kTest]); }

  Next enter(Agent agent) const { return resume(agent); }
  Next resume(Agent agent) const {
    agent[faulted_] = 0;
    return agent.enter_child(kTest);
  }

  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (child != kTest) return agent.end(child == kBody && succeeded);
    return succeeded ? agent.enter_or_resume_child(kBody) : drop_body(agent);
  }

  Next child_running(Agent agent, std::size_t child) const {
    if (child == kBody) return agent.waiting();
    if (child == kTest) {
      agent.report(ErrorCode::kScriptError, "its first child must end within the tick, but is still running");
      agent[faulted_] = 1;
    }
    return agent.abort_child(child);
  }

  Next child_aborted(Agent agent, std::size_t child) const {
    return child == kFallback ? agent.end(false) : drop_body(agent);
  }

 private:
  static constexpr std::size_t kTest = 0, kBody = 1, kFallback = 2;

  Next drop_body(Agent agent) const {
    return agent.abort_child_or(
        kBody, [&] { return agent[faulted_] ? agent.end(false) : agent.enter_child(kFallback); });
  }

  WordCell faulted_;
};

}  // namespace

std::optional<WordCell> claim_kept_result(NodeBuilder& builder) {
  // The highest one: a nested reactive node ends, and is entered again, on every tick of the one above it.
  Reactive* keeper = nullptr;
  for (const Node* above = builder.node().parent; above; above = above->parent) {
    if (auto* reactive = dynamic_cast<Reactive*>(above->behavior.get())) {
      keeper = reactive;
    } else if (above->flow != Flow::kJumps) {
      break;
    }
  }
  if (!keeper) return std::nullopt;
  const WordCell kept = builder.lasting_word("kept result");
  keeper->forget_on_entry(kept);
  return kept;
}

void add_reactive_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<Reactive>(
      kinds, kComposite, "ReactiveSequence",
      "A Sequence that starts from its first child on every tick. If an earlier child fails or starts "
      "running, the one that was running is aborted.",
      true);
  declare<Reactive>(
      kinds, kComposite, "ReactiveSelector",
      "A Selector that starts from its first child on every tick. If an earlier child succeeds or "
      "starts running, the one that was running is aborted.",
      false)
      .aliases({"Priority"});
  declare<Guard>(
      kinds, kDecorator, "Guard",
      "Runs its child while an expression is true. It checks before the child on every tick; when the "
      "expression is false it aborts the child and fails.")
      .arg("value", ArgType::kExpression, "The condition.")
      .required();
  declare<Watchdog>(
      kinds, kComposite, "Watchdog",
      "On every tick runs its first child, which must end at once. While that succeeds, it runs the "
      "second and gives its result. When it fails, it aborts the second, gives the third one step, and "
      "fails.")
      .children(3, 3);
}

}  // namespace brainyard
