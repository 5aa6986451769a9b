// StateMachine: runs one State at a time. The nodes that it holds are in state.hpp, and are declared here.
#include <fmt/core.h>

#include <algorithm>

#include "core/engine/probe.hpp"
#include "core/nodes/state.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

using machine::behavior_as, machine::State, machine::StateHandler, machine::Transition;

class StateMachine : public Steps<StateMachine> {
 public:
  explicit StateMachine(NodeBuilder& builder)
      : node_(builder.node()),
        current_(builder.word("state", Unit::kChild)),
        started_(builder.word("started", Unit::kTick)) {
    traits.flow = Flow::kOneStrand;
    if (builder.rules() >= 2) {
      clock_ = {builder.lasting_word("started time", Unit::kTime, kNotYet),
                builder.lasting_word("last check", Unit::kTick, kNotYet)};
    }
  }

  void link(NodeBuilder& builder) override {
    std::vector<Transition*> shared;
    for (const Node* child : node_.children) {
      State* state = states_.emplace_back(behavior_as<State>(*child));
      if (auto* transition = behavior_as<Transition>(*child)) {
        shared.push_back(transition);
        if (transition->taken) own_timers_.push_back(transition);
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
    if (clock_) {
      agent[clock_->started] = agent.now();
      agent[clock_->last_check] = agent.tick() - 1;
    }
    for (const Transition* transition : own_timers_) {
      agent[*transition->taken] = 0;
      transition->start_timer(agent);
    }
    agent[current_] = static_cast<std::int64_t>(initial_);
    return agent.enter_child(initial_);
  }

  Next resume(Agent agent) const {
    const State* state = active_state(agent);
    if (!state) return agent.child_running(0) ? agent.enter_or_resume_child(0) : enter(agent);
    for (const Transition* transition : state->transitions) {
      QueuedEvent* event = nullptr;
      if (!is_ready(agent, *state, *transition, event)) continue;
      if (transition->when && !is_met(transition->own(agent), *transition->when)) continue;
      if (event && inner_machine_takes(agent, *node_.children[agent[current_]], *event)) {
        agent.stay_awake();
        continue;
      }
      const Value data = event ? agent.consume(*event) : Value();
      transition->own(agent).write_outputs({&data, 1});
      if (transition->taken) agent[*transition->taken] = 1;
      if (WorldProbe* probe = agent.run().world.probe.get()) probe->took(transition->own(agent));
      agent[current_] = static_cast<std::int64_t>(transition->target);
      return agent.abort_child(0);
    }
    if (clock_) agent[clock_->last_check] = agent.tick();
    return agent.enter_or_resume_child(0);
  }

  Next child_aborted(Agent agent, std::size_t) const { return agent.enter_child(agent[current_]); }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const { return agent.end(succeeded); }

  Next child_running(Agent agent, std::size_t child) const {
    agent[current_] = static_cast<std::int64_t>(child);
    const State& state = *states_[child];
    for (const Transition* transition : state.transitions) {
      if (!transition->can_sleep) agent.stay_awake();
      const Micros due = due_time(agent, state, *transition);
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

  // When the transition's `after` has passed.
  Micros due_time(Agent agent, const State& state, const Transition& transition) const {
    if (!transition.taken) return agent[state.entered_time] + transition.delay(agent);
    // A machine that started under rules 1 keeps the deadline that it had.
    if (agent[clock_->started] == kNotYet) agent[clock_->started] = agent[state.entered_time];
    return agent[*transition.taken] ? kNever : agent[clock_->started] + transition.delay(agent);
  }

  // The tick after which an event must have come, for the transition to take it.
  std::int64_t takes_events_after(Agent agent, const State& state, const Transition& transition) const {
    if (clock_ && agent[clock_->last_check] != kNotYet) return agent[clock_->last_check];
    if (transition.node.parent != &node_) return agent[state.entered_tick];
    return std::max(agent[started_], agent[states_[transition.target]->left_tick]);
  }

  // Everything but `when`. The event is found, not consumed.
  bool is_ready(Agent agent, const State& state, const Transition& transition, QueuedEvent*& event) const {
    if (transition.body_results && !(transition.body_results & agent[state.body_result])) return false;
    if (agent.now() < due_time(agent, state, transition)) return false;
    if (transition.on.empty()) return true;
    event = agent.find_event(transition.on, takes_events_after(agent, state, transition));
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

  // Only under rules 2. Both hold kNotYet in a machine that was running when a reload changed the rules.
  struct Clock {
    WordCell started;
    WordCell last_check;  // The last tick on which it took no transition.
  };

  const Node& node_;
  WordCell current_;
  WordCell started_;
  std::optional<Clock> clock_;
  std::vector<const Transition*> own_timers_;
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
      .arg("fresh", kBool, "When it is left, the nodes below it forget what they remember, as after a reset.")
      .role(Role::kState);
  declare<Transition>(
      kinds, Category::kAction, "Transition",
      "Leaves its State when all that it names hold. Directly under the machine, it applies in every "
      "state but its target, and is checked first.")
      .arg("to", kString, "The state to enter.")
      .required()
      .subject()
      .arg("on", kString,
           "An event, which it consumes. A machine in the state's body has the first claim on it.")
      .names(Named::kEvent)
      .arg("when", kExpression, "A condition.")
      .arg("after", kFloat,
           "Seconds in the state. Directly under the machine: seconds since the machine started, and it is "
           "then taken only once.")
      .arg("done", kString, "How the state's body last ended.")
      .options({"success", "failure", "any"})
      .output({"data?"}, {Holds::kEventData})
      .role(Role::kTransition);
  declare<StateHandler>(kinds, Category::kComposite, "OnEnter",
                        "A Sequence that runs when its State is entered, and must end within that tick.",
                        false)
      .role(Role::kOnEnter);
  declare<StateHandler>(
      kinds, Category::kComposite, "OnExit",
      "A Sequence that runs when its State is left or aborted, and must end within that tick.", true)
      .role(Role::kOnExit);
}

}  // namespace brainyard
