// Repeat, RepeatUntilSuccess and the other decorators that run their child more than once.
#include <fmt/core.h>

#include <cmath>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// How many turns a loop may take. An input is read again when the loop goes on in a later tick.
class TurnCounter {
 public:
  TurnCounter(NodeBuilder& builder, std::string_view name, std::optional<double> otherwise,
              bool negative_is_endless)
      : source_(builder, name, 0),
        otherwise_(otherwise),
        negative_is_endless_(negative_is_endless),
        most_(builder.word("most")),
        turns_(builder.word("turns")),
        turn_tick_(builder.word("turn began", Unit::kTick)) {}

  // These two are false after a fault.
  bool start(Agent agent) const {
    agent[turns_] = 0;
    return read(agent);
  }
  bool refresh(Agent agent) const { return !source_.has_input() || began_this_tick(agent) || read(agent); }

  bool began_this_tick(Agent agent) const { return agent[turn_tick_] == agent.tick(); }
  bool used_up(Agent agent) const { return agent[turns_] >= agent[most_]; }
  Next take_turn(Agent agent) const {
    if (!agent.take_step()) return agent.halt();
    agent[turns_] += agent[turns_] != INT64_MAX;
    agent[turn_tick_] = agent.tick();
    return agent.enter_child(0);
  }

 private:
  bool read(Agent agent) const {
    const std::optional<double> most = source_.get(agent, otherwise_);
    if (most) agent[most_] = *most < 0 && negative_is_endless_ ? INT64_MAX : to_count(*most);
    return most.has_value();
  }

  NumberArg source_;
  std::optional<double> otherwise_;
  bool negative_is_endless_;
  WordCell most_;
  WordCell turns_;
  WordCell turn_tick_;
};

enum class StopAt : std::uint8_t { kNothing, kSuccess, kFailure };

// Loops within the tick, and gives the result of the last turn.
class Repeat : public Steps<Repeat> {
 public:
  Repeat(NodeBuilder& builder, StopAt stop, bool classic)
      : counter_(builder, classic ? "maxLoop" : "count", std::nullopt, classic),
        stop_(stop),
        needs_a_turn_(classic && stop != StopAt::kNothing) {
    traits.takes_steps = true;
  }

  Next enter(Agent agent) const {
    if (!counter_.start(agent)) return agent.give_up();
    if (!counter_.used_up(agent)) return counter_.take_turn(agent);
    return needs_a_turn_ ? agent.fault("'maxLoop' is 0, so it has no result to give") : agent.end(true);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    if (stop_ == (succeeded ? StopAt::kSuccess : StopAt::kFailure)) return agent.end(succeeded);
    if (!counter_.refresh(agent)) return agent.give_up();
    return counter_.used_up(agent) ? agent.end(succeeded) : counter_.take_turn(agent);
  }

 private:
  TurnCounter counter_;
  StopAt stop_;
  bool needs_a_turn_;
};

// Tries again next tick, or at once if the try that ended had been running.
class RepeatUntil : public Steps<RepeatUntil> {
 public:
  RepeatUntil(NodeBuilder& builder, StopAt stop)
      : counter_(builder, builder.arg("maxLoop").is_null() ? "count" : "maxLoop", HUGE_VAL, false),
        stop_(stop) {
    traits.takes_steps = true;
  }

  Next enter(Agent agent) const {
    return counter_.start(agent) ? counter_.take_turn(agent) : agent.give_up();
  }
  Next resume(Agent agent) const {
    if (!counter_.refresh(agent)) return agent.give_up();
    return counter_.used_up(agent) ? agent.end(false) : counter_.take_turn(agent);
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    if (stop_ == (succeeded ? StopAt::kSuccess : StopAt::kFailure)) return agent.end(true);
    return counter_.began_this_tick(agent) ? agent.running() : resume(agent);
  }

 private:
  TurnCounter counter_;
  StopAt stop_;
};

bool has_count_input(const NodeSource& loop) { return !loop.input.empty() && !loop.input.front().empty(); }

Outcomes repeat_outcomes(const LintedNode& node) {
  if (node.source.args.field("count").as_number() <= 0 && !has_count_input(node.source)) {
    about(node.source.children[0], node.reporter)
        .warning("unreachable: the Repeat above it has a count below 1; Repeater is the loop without end");
  }
  return {};
}

// Repeating something that takes time for ever is an ordinary way to write a brain, and gets no warning.
Outcomes loop_outcomes(const LintedNode& node, StopAt stop, bool classic) {
  const auto endless = [&](std::string_view arg) {
    const Value& count = node.source.args.field(arg);
    return count.is_null() || (classic && count.as_number() < 0);
  };
  if (!endless("count") || !endless("maxLoop") || has_count_input(node.source)) return {};
  const Outcomes& child = node.children.front();
  const NodeReporter report = about(node.source, node.reporter);
  if (stop != StopAt::kNothing) {
    if (stop == StopAt::kSuccess ? child.succeeds : child.fails) return {};
    report.warning(fmt::format("this loop can never end: it has no count, and its child never {}",
                               stop == StopAt::kSuccess ? "succeeds" : "fails"));
  } else if (!child.runs) {
    report.warning(
        "this loop can never end, and its child never waits, so it will spend the step budget every tick");
  }
  return outcomes::never_ends(node);
}

}  // namespace

void add_repeat_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<Repeat>(
      kinds, kDecorator, "Repeat",
      "Runs its child `count` times, as many as it can within one tick. Fails at the first failure.",
      StopAt::kFailure, false)
      .aliases({"Loop"})
      .arg("count", ArgType::kInt, "How many times.")
      .required()
      .or_input(0)
      .input({"count?"}, {Holds::kNumber})
      .outcomes(repeat_outcomes);

  const auto retry = [&](const char* name, const char* alias, StopAt stop, const char* doc) {
    declare<RepeatUntil>(kinds, kDecorator, name, doc, stop)
        .aliases({alias})
        .arg("maxLoop", ArgType::kInt, "The most tries. Without it, there is no end to them.")
        .or_input(0)
        .arg("count", ArgType::kInt, "Another name for `maxLoop`.")
        .input({"tries?"}, {Holds::kNumber})
        .outcomes([stop](const LintedNode& node) { return loop_outcomes(node, stop, false); });
  };
  retry("RepeatUntilSuccess", "RetryUntilSuccess", StopAt::kSuccess,
        "Succeeds when its child succeeds, and fails when its tries are used up. A try that fails at once is "
        "followed "
        "by another on the next tick; one that had been running, in the same tick.");
  retry("RepeatUntilFailure", "RetryUntilFailure", StopAt::kFailure,
        "Succeeds when its child fails, and fails when its tries are used up. It tries again as "
        "RepeatUntilSuccess does.");
  declare<RepeatUntil>(kinds, kDecorator, "AlwaysRunning",
                       "Never ends: runs its child again whenever it has ended.", StopAt::kNothing)
      .outcomes(outcomes::never_ends);

  const auto classic = [&](const char* name, StopAt stop, const char* doc) {
    declare<Repeat>(kinds, kDecorator, name, doc, stop, true)
        .arg("maxLoop", ArgType::kInt, "The most turns; -1 for no limit.")
        .fallback(Value::number(-1))
        .outcomes([stop](const LintedNode& node) { return loop_outcomes(node, stop, true); });
  };
  classic("Repeater", StopAt::kNothing,
          "Runs its child `maxLoop` times within the tick, whatever its results, and gives the last one.");
  classic("LoopUntilFailure", StopAt::kFailure,
          "The classic dialect's RepeatUntilFailure. Loops within the tick; fails when its child fails, and "
          "succeeds "
          "when the turns run out.");
  classic("LoopUntilSuccess", StopAt::kSuccess,
          "The classic dialect's RepeatUntilSuccess. Loops within the tick; succeeds when its child "
          "succeeds, and "
          "fails when the turns run out.");
}

}  // namespace brainyard
