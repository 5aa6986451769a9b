// State, and the nodes that belong to one: Transition, OnEnter and OnExit. Only StateMachine uses them.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/nodes/forgetting.hpp"
#include "core/nodes/jumps.hpp"

namespace brainyard::machine {

template <class Kind>
Kind* behavior_as(const Node& node) {
  return dynamic_cast<Kind*>(node.behavior.get());
}

enum BodyResult : std::int64_t { kNotEnded = 0, kBodySucceeded = 1, kBodyFailed = 2 };

// Never entered: its machine reads it.
struct Transition : Steps<Transition> {
  static constexpr Micros kNotDrawn = -1;

  explicit Transition(NodeBuilder& builder)
      : node(builder.node()),
        to(builder.arg("to").as_string()),
        on(builder.arg("on").as_string()),
        when(optional_expression(builder, "when")),
        can_sleep(builder.watch_reads(node)),
        after(builder, "after") {
    if (!parent_is(builder, "State") && !parent_is(builder, "StateMachine")) {
      builder.error("it must be directly under a State or a StateMachine");
    }
    if (!after.is_constant()) drawn_after = builder.lasting_word("after", Unit::kPlain, kNotDrawn);
    if (builder.rules() >= 2 && after.given() && parent_is(builder, "StateMachine"))
      taken = builder.lasting_word("taken");
    const std::string_view done = builder.arg("done").as_string();
    if (done == "success" || done == "any") body_results |= kBodySucceeded;
    if (done == "failure" || done == "any") body_results |= kBodyFailed;
  }

  Next enter(Agent agent) const { return agent.end(false); }

  // An `after` that faults never passes.
  void start_timer(Agent agent) const {
    if (drawn_after) agent[*drawn_after] = after.span(own(agent)).value_or(4 * kLatestTime);
  }
  Micros delay(Agent agent) const {
    if (!drawn_after) return after.constant_span();
    if (agent[*drawn_after] == kNotDrawn)
      start_timer(agent);  // A reload added it while its state was running.
    return std::clamp(agent[*drawn_after], Micros{0}, 4 * kLatestTime);
  }
  Agent own(Agent agent) const { return {agent.run(), node, agent.row()}; }

  const Node& node;
  std::string to;
  std::string on;
  std::optional<Expression> when;
  bool can_sleep;
  NumberArg after;
  std::optional<WordCell> drawn_after;
  // Only if `after` counts from the machine's start: whether it has been taken since then.
  std::optional<WordCell> taken;
  std::int64_t body_results = 0;  // The results that `done` accepts, as bits; 0 without `done`.
  std::size_t target = 0;         // Among the machine's children.
};

struct StateHandler : Sequence {
  StateHandler(NodeBuilder& builder, bool on_exit) : Sequence(builder, true), on_exit(on_exit) {
    if (!parent_is(builder, "State")) builder.error("it must be directly under a State");
  }

  bool on_exit;
};

class State : public Steps<State> {
 public:
  explicit State(NodeBuilder& builder)
      : name(builder.arg("state").as_string()),
        entered_time(builder.word("entered time", Unit::kTime)),
        entered_tick(builder.word("entered tick", Unit::kTick)),
        body_result(builder.word("body result")),
        left_tick(builder.lasting_word("left tick", Unit::kTick, INT64_MIN)),
        exiting_(builder.word("exiting")) {
    traits = {.flow = Flow::kOneStrand, .outlives_child = true};
    if (!parent_is(builder, "StateMachine")) builder.error("it must be directly under a StateMachine");
    if (const Value& final = builder.arg("final"); !final.is_null())
      final_result_ = final.as_string() == "success";
  }

  void link(NodeBuilder& builder) override {
    for (const Node* child : builder.node().children) {
      if (auto* transition = behavior_as<Transition>(*child)) {
        transitions.push_back(transition);
      } else if (const auto* handler = behavior_as<StateHandler>(*child)) {
        (handler->on_exit ? exit_handlers_ : entry_handlers_).push_back(child->place);
      } else if (body_) {
        builder.error(
            fmt::format("it has a second body, {}: put the two under a Sequence or Parallel", child->name));
      } else {
        body_ = child->place;
      }
    }
    for (NodeIndex below = builder.node().index; builder.rules() >= 2 && below < builder.node().end;
         ++below) {
      if (const Background* node = as_background(builder.program().nodes[below]))
        ends_with_it_.push_back(node);
    }
    if (builder.arg("fresh").is_true()) forgotten_.emplace(builder);
    if (final_result_ && (body_ || !exit_handlers_.empty() || !transitions.empty())) {
      builder.warn("a final state ends its machine, so only its OnEnter runs");
    }
  }

  Next enter(Agent agent) const {
    agent[entered_time] = agent.now();
    agent[entered_tick] = agent.tick();
    agent[body_result] = kNotEnded;
    agent[exiting_] = 0;
    agent.stay_awake();  // Its transitions are first checked on the next tick.
    for (const Transition* transition : transitions) {
      if (!transition->taken) transition->start_timer(agent);
    }
    return run_handlers(agent, 0);
  }
  Next resume(Agent agent) const { return body_ ? agent.enter_or_resume_child(*body_) : agent.waiting(); }

  Next child_ended(Agent agent, std::size_t child, bool succeeded) const {
    if (child != body_) return run_handlers(agent, child + 1);
    agent[body_result] = succeeded ? kBodySucceeded : kBodyFailed;
    return agent.running();
  }
  Next child_running(Agent agent, std::size_t child) const {
    if (child == body_) return agent.waiting();
    Agent(agent.run(), *agent.node().children[child], agent.row())
        .report(ErrorCode::kScriptError, "a handler must end within its tick, but this one is still running");
    return agent.abort_child(child);
  }
  Next child_aborted(Agent agent, std::size_t child) const { return run_handlers(agent, child + 1); }

  Next abort(Agent agent) const {
    // It is aborted a second time if an exit handler uses up the step budget.
    if (std::exchange(agent[exiting_], 1)) return agent.aborted();
    agent[left_tick] = agent.tick();
    // Before the exit handlers, so that what they start is kept.
    for (const Background* node : ends_with_it_) node->stop(agent);
    if (forgotten_) forgotten_->forget(agent);
    return run_handlers(agent, 0);
  }

  std::string name;
  std::vector<Transition*> transitions;  // In the order that they are checked: the machine's, then its own.
  WordCell entered_time;
  WordCell entered_tick;
  WordCell body_result;
  WordCell left_tick;

 private:
  Next run_handlers(Agent agent, std::size_t from) const {
    const std::vector<std::size_t>& handlers = agent[exiting_] ? exit_handlers_ : entry_handlers_;
    const auto next = std::lower_bound(handlers.begin(), handlers.end(), from);
    if (next != handlers.end()) return agent.enter_child(*next);
    if (agent[exiting_]) return agent.aborted();
    return final_result_ ? agent.end(*final_result_) : resume(agent);
  }

  WordCell exiting_;
  std::optional<bool> final_result_;
  std::optional<std::size_t> body_;
  std::vector<std::size_t> entry_handlers_;
  std::vector<std::size_t> exit_handlers_;
  std::vector<const Background*> ends_with_it_;
  std::optional<MemoryBelow> forgotten_;
};

}  // namespace brainyard::machine
