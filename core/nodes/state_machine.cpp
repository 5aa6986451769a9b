// State machines: a StateMachine holds States, and Transitions lead between them.
#include <fmt/core.h>

#include <algorithm>

#include "core/nodes/jumps.hpp"
#include "core/nodes/kit.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

template <class Kind>
Kind* behavior_as(const Node& node) {
  return dynamic_cast<Kind*>(node.behavior.get());
}

enum BodyResult : std::int64_t { kNotEnded = 0, kBodySucceeded = 1, kBodyFailed = 2 };

// Never entered: its machine reads it.
struct Transition : Steps<Transition> {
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
    if (!after.is_constant()) drawn_after = builder.lasting_word("after", Unit::kPlain);
    const std::string_view done = builder.arg("done").as_string();
    if (done == "success" || done == "any") body_results |= kBodySucceeded;
    if (done == "failure" || done == "any") body_results |= kBodyFailed;
  }

  // An `after` that faults never passes.
  void start_timer(Agent agent) const {
    if (drawn_after) agent[*drawn_after] = after.span(own(agent)).value_or(4 * kLatestTime);
  }
  Micros delay(Agent agent) const {
    return drawn_after ? std::clamp(agent[*drawn_after], Micros{0}, 4 * kLatestTime) : *after.span(agent);
  }
  Agent own(Agent agent) const { return {agent.run(), node, agent.row()}; }

  const Node& node;
  std::string to;
  std::string on;
  std::optional<Expression> when;
  bool can_sleep;
  NumberArg after;
  std::optional<WordCell> drawn_after;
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
    traits.flow = Flow::kOneStrand;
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
    for (const Transition* transition : transitions) transition->start_timer(agent);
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
};

class StateMachine : public Steps<StateMachine> {
 public:
  explicit StateMachine(NodeBuilder& builder)
      : node_(builder.node()),
        current_(builder.word("state", Unit::kChild)),
        started_(builder.word("started", Unit::kTick)) {
    traits.flow = Flow::kOneStrand;
  }

  void link(NodeBuilder& builder) override {
    std::vector<Transition*> shared;
    for (const Node* child : node_.children) {
      State* state = states_.emplace_back(behavior_as<State>(*child));
      if (auto* transition = behavior_as<Transition>(*child)) {
        shared.push_back(transition);
      } else if (!state) {
        builder.error("it may hold only State and Transition nodes, but holds " + child->name);
      } else if (const std::uint32_t number = names_.intern(state->name); number < places_.size()) {
        builder.error(fmt::format("it has two states named '{}'", state->name));
      } else {
        places_.push_back(child->place);
      }
    }
    initial_ = place_of(builder, builder.arg("initial").as_string(), "'initial'");
    for (Transition* transition : shared) find_target(builder, *transition);
    for (const std::size_t place : places_) {
      std::vector<Transition*>& transitions = states_[place]->transitions;
      for (Transition* transition : transitions) find_target(builder, *transition);
      std::copy_if(shared.begin(), shared.end(), std::inserter(transitions, transitions.begin()),
                   [place](const Transition* transition) { return transition->target != place; });
    }
    warn_of_unreachable_states(builder);
  }

  Next enter(Agent agent) const {
    agent[started_] = agent.tick();
    agent[current_] = static_cast<std::int64_t>(initial_);
    return agent.enter_child(initial_);
  }

  Next resume(Agent agent) const {
    const State* state = active_state(agent);
    if (!state) return agent.child_running(0) ? agent.enter_or_resume_child(0) : enter(agent);
    for (const Transition* transition : state->transitions) {
      QueuedEvent* event = nullptr;
      if (!is_ready(agent, *state, *transition, event)) continue;
      if (transition->when) {
        const std::optional<Value> truth = transition->own(agent).evaluate(*transition->when);
        if (!truth || !truth->is_true()) continue;
      }
      if (event && inner_machine_takes(agent, *node_.children[agent[current_]], *event)) {
        agent.stay_awake();
        continue;
      }
      const Value data = event ? agent.consume(*event) : Value();
      transition->own(agent).write_outputs({&data, 1});
      agent[current_] = static_cast<std::int64_t>(transition->target);
      return agent.abort_child(0);
    }
    return agent.enter_or_resume_child(0);
  }

  Next child_aborted(Agent agent, std::size_t) const { return agent.enter_child(agent[current_]); }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const { return agent.end(succeeded); }

  Next child_running(Agent agent, std::size_t child) const {
    agent[current_] = static_cast<std::int64_t>(child);
    const State& state = *states_[child];
    for (const Transition* transition : state.transitions) {
      if (!transition->can_sleep) agent.stay_awake();
      const Micros due = agent[state.entered_time] + transition->delay(agent);
      if (due > agent.now()) agent.wake_at(due);
    }
    return agent.waiting();
  }

 private:
  std::size_t place_of(NodeBuilder& builder, std::string_view name, std::string_view named_by) const {
    if (const auto number = names_.find(name)) return places_[*number];
    const std::vector<std::string_view> known(names_.names().begin(), names_.names().end());
    builder.error(fmt::format("{} names the state '{}', which it does not have{}", named_by, name,
                              did_you_mean(name, known, '\'')));
    return 0;
  }

  void find_target(NodeBuilder& builder, Transition& transition) const {
    transition.target =
        place_of(builder, transition.to, fmt::format("its Transition {}", to_text(transition.node.id)));
  }

  void warn_of_unreachable_states(NodeBuilder& builder) const {
    if (states_.empty()) return;
    std::vector<bool> reached(states_.size());
    for (std::vector<std::size_t> open{initial_}; !open.empty();) {
      const std::size_t place = open.back();
      open.pop_back();
      if (reached[place] || !states_[place]) continue;
      reached[place] = true;
      for (const Transition* transition : states_[place]->transitions) open.push_back(transition->target);
    }
    for (const std::size_t place : places_) {
      if (!reached[place])
        builder.warn(fmt::format("no transition leads to its state '{}'", states_[place]->name));
    }
  }

  // Null while a reload has left the state to be entered again.
  const State* active_state(Agent agent) const {
    const std::int64_t current = agent[current_];
    const bool active =
        current >= 0 && agent.child_cursor(0) == cursor::resuming(node_.children[current]->index);
    return active ? states_[current] : nullptr;
  }

  // Everything but `when`. The event is found, not consumed.
  bool is_ready(Agent agent, const State& state, const Transition& transition, QueuedEvent*& event) const {
    if (transition.body_results && !(transition.body_results & agent[state.body_result])) return false;
    if (agent.now() < agent[state.entered_time] + transition.delay(agent)) return false;
    if (transition.on.empty()) return true;
    const std::int64_t active_since =
        transition.node.parent == &node_
            ? std::max(agent[started_], agent[states_[transition.target]->left_tick])
            : agent[state.entered_tick];
    event = agent.find_event(transition.on, active_since);
    return event != nullptr;
  }

  bool would_take(Agent outer, const QueuedEvent& offered) const {
    const Agent agent(outer.run(), node_, outer.row());
    const State* state = active_state(agent);
    if (!state) return false;
    for (const Transition* transition : state->transitions) {
      QueuedEvent* event = nullptr;
      if (is_ready(agent, *state, *transition, event) &&
          (!transition->when || agent.would_hold(*transition->when))) {
        return event == &offered;
      }
    }
    return false;
  }

  // A running machine is always the top of some strand.
  static bool inner_machine_takes(Agent agent, const Node& above, const QueuedEvent& event) {
    for (const Node* head : strand_heads(above)) {
      const std::int64_t at = agent[head->strand];
      if (at <= 0 || cursor::is_restart(at)) continue;
      const Node& top = agent.run().program.nodes[cursor::node_of(at)];
      const StateMachine* machine = behavior_as<StateMachine>(top);
      if ((machine && machine->would_take(agent, event)) || inner_machine_takes(agent, top, event))
        return true;
    }
    return false;
  }

  const Node& node_;
  WordCell current_;
  WordCell started_;
  std::size_t initial_ = 0;
  std::vector<State*> states_;  // By child; null for a Transition.
  NameTable names_;
  std::vector<std::size_t> places_;  // By name.
};

}  // namespace

void add_state_machine_nodes(std::vector<NodeKind>& kinds) {
  using enum ArgType;
  declare<StateMachine>(
      kinds, Category::kComposite, "StateMachine",
      "Runs one of its States at a time, until it enters a final one. On each tick after the first it "
      "takes at most one transition, and then runs the state's body.")
      .children(1, kAnyNumber)
      .arg("initial", kString, "The state to start in.")
      .required()
      .names(Named::kState)
      .role(Role::kStateMachine);
  declare<State>(
      kinds, Category::kComposite, "State",
      "Holds any OnEnter, OnExit and Transition nodes, and at most one other: its body, which starts again "
      "on the tick after it ends.")
      .arg("state", kString, "Its name.")
      .required()
      .subject()
      .arg("final", kString, "Entering it ends the machine with this result.")
      .options({"success", "failure"})
      .role(Role::kState);
  declare<Transition>(
      kinds, Category::kAction, "Transition",
      "Leaves its State when all that it names hold. Directly under the machine, it applies in every "
      "state but its target, and is checked first.")
      .arg("to", kString, "The state to enter.")
      .required()
      .names(Named::kState)
      .subject()
      .arg("on", kString,
           "An event, which it consumes. A machine in the state's body has the first claim on it.")
      .names(Named::kEvent)
      .arg("when", kExpression, "A condition.")
      .arg("after", kFloat, "Seconds in the state.")
      .arg("done", kString, "How the state's body last ended.")
      .options({"success", "failure", "any"})
      .output({"data?"})
      .role(Role::kTransition);
  declare<StateHandler>(kinds, Category::kComposite, "OnEnter",
                        "A Sequence that runs when its State is entered, and must end within that tick.",
                        false)
      .role(Role::kStateHandler);
  declare<StateHandler>(
      kinds, Category::kComposite, "OnExit",
      "A Sequence that runs when its State is left or aborted, and must end within that tick.", true)
      .role(Role::kStateHandler);
}

}  // namespace brainyard
