#include "core/nodes/reactive_sequence.hpp"

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class ReactiveSequence : public Steps<ReactiveSequence> {
 public:
  ReactiveSequence(NodeBuilder& builder, bool go_on)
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

}  // namespace

std::optional<WordCell> claim_kept_result(NodeBuilder& builder) {
  // The highest one is used, since a nested one ends and is entered again on every tick of the one above.
  ReactiveSequence* keeper = nullptr;
  for (const Node* above = builder.node().parent; above; above = above->parent) {
    if (auto* reactive = dynamic_cast<ReactiveSequence*>(above->behavior.get())) {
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

void add_reactive_sequence_nodes(std::vector<NodeKind>& kinds) {
  declare<ReactiveSequence>(
      kinds, Category::kComposite, "ReactiveSequence",
      "A Sequence that starts from its first child on every tick. If an earlier child fails or starts "
      "running, the one that was running is aborted.",
      true)
      .outcomes(outcomes::of_sequence);
  declare<ReactiveSequence>(
      kinds, Category::kComposite, "ReactiveSelector",
      "A Selector that starts from its first child on every tick. If an earlier child succeeds or "
      "starts running, the one that was running is aborted.",
      false)
      .aliases({"Priority"})
      .outcomes(outcomes::of_selector);
}

}  // namespace brainyard
