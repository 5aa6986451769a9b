// State machines. The active State is simply the machine's running child.
#include <algorithm>

#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

Node* body_of(Node& state) {
  for (Node& child : state.children) {
    if (child.name != "OnEnter" && child.name != "OnExit" && child.name != "Transition") return &child;
  }
  return nullptr;
}

std::size_t state_named(const Node& machine, const Value& name) {
  const auto found = std::find_if(machine.children.begin(), machine.children.end(),
                                  [&name](const Node& child) { return child.arg("state") == name; });
  return static_cast<std::size_t>(found - machine.children.begin());
}

void run_handlers(Agent& agent, Node& state, std::string_view kind) {
  for (Node& child : state.children) {
    if (child.name == kind) agent.run(child);
  }
}

Status handler(Turn& turn) {
  for (Node& child : turn.node.children) {
    const Status status = turn.agent.run(child);
    if (status == Status::kRunning) throw Fault();
    if (status == Status::kFailure) return status;
  }
  return Status::kSuccess;
}

// The machine's transitions to other states, then the state's own.
std::vector<Node*> transitions_of(Node& state) {
  std::vector<Node*> transitions;
  for (Node& child : state.parent->children) {
    if (child.name == "Transition" && child.arg("to") != state.arg("state")) transitions.push_back(&child);
  }
  for (Node& child : state.children) {
    if (child.name == "Transition") transitions.push_back(&child);
  }
  return transitions;
}

bool counts_from_machine_start(const Agent& agent, const Node& transition) {
  return agent.world.rules == 2 && transition.parent->name == "StateMachine" &&
         !transition.arg("after").is_null();
}

void start_timer(Turn& owner, Node& transition) {
  Turn its{owner.agent, transition, transition.memory, true};
  owner.memory.transition_due[&transition] = owner.now() + span(its.number_arg("after", 0));
}

void leave_state(Agent& agent, Node& state) {
  if (agent.world.rules == 2) stop_background(state);
  if (state.arg("fresh").is_true()) forget_below(agent, state);
  run_handlers(agent, state, "OnExit");
}

Status state(Turn& turn) {
  if (turn.fresh) {
    for (Node* transition : transitions_of(turn.node)) {
      if (!counts_from_machine_start(turn.agent, *transition)) start_timer(turn, *transition);
      turn.agent.world.kinds_run.insert(transition->kind);
    }
    turn.memory.mark = turn.agent.next_event;
    run_handlers(turn.agent, turn.node, "OnEnter");
    if (!turn.arg("final").is_null()) return succeed_if(turn.arg("final").as_string() == "success");
  }
  if (Node* body = body_of(turn.node)) {
    const Status status = turn.agent.run(*body);
    if (status != Status::kRunning) turn.memory.ended[0] = status;
  }
  return Status::kRunning;
}

struct Choice {
  Node* transition = nullptr;
  std::optional<EventMark> event;
};

bool body_ended_as(const Node& active, std::string_view wanted) {
  if (active.memory.ended.empty()) return false;
  return wanted == "any" || active.memory.ended.at(0) == succeed_if(wanted == "success");
}

// Empty unless all that the transition names hold.
Choice try_transition(Agent& agent, Node& machine, Node& transition) {
  const Node& active = machine.children[machine.memory.index];
  const Value& done = transition.arg("done");
  if (!done.is_null() && !body_ended_as(active, done.as_string())) return {};
  const Node& timed_by = counts_from_machine_start(agent, transition) ? machine : active;
  if (agent.now() < timed_by.memory.transition_due.at(&transition)) return {};

  Choice choice{&transition};
  if (const Value& on = transition.arg("on"); !on.is_null()) {
    const EventMark target_left = machine.memory.left_at[std::string(transition.arg("to").as_string())];
    const bool shared = transition.parent == &machine;
    const EventMark under_rules_1 = shared ? std::max(machine.memory.mark, target_left) : active.memory.mark;
    const auto event =
        agent.find_event(on.as_string(), agent.world.rules == 2 ? machine.memory.mark : under_rules_1);
    if (event == agent.events.end()) return {};
    choice.event = event->number;
  }
  try {
    const Value& when = transition.arg("when");
    if (when.is_null() || agent.evaluate(transition, when.as_string()).is_true()) return choice;
  } catch (const Fault& fault) {
    agent.errors.push_back(fault.code);
  }
  return {};
}

bool would_take(Agent& agent, Node& machine, EventMark event) {
  const std::size_t errors = agent.errors.size();
  Choice choice;
  for (Node* transition : transitions_of(machine.children[machine.memory.index])) {
    if (!choice.transition) choice = try_transition(agent, machine, *transition);
  }
  agent.errors.resize(errors);  // It reports its own when its turn comes.
  return choice.event == event;
}

// An event is left to any machine further in that would take a transition on it.
Choice choose_transition(Agent& agent, Node& machine) {
  Node& active = machine.children[machine.memory.index];
  for (Node* transition : transitions_of(active)) {
    const Choice choice = try_transition(agent, machine, *transition);
    if (!choice.transition) continue;
    if (!choice.event) return choice;
    const std::vector<Node*> below = active.subtree();
    const auto claims = [&](Node* node) {
      return node->running && node->name == "StateMachine" && would_take(agent, *node, *choice.event);
    };
    if (std::none_of(below.begin(), below.end(), claims)) return choice;
  }
  return {};
}

void take_transition(Agent& agent, Node& machine, const Choice& choice) {
  Node& transition = *choice.transition;
  Value data;
  if (choice.event) {
    const auto event = agent.find_event(transition.arg("on").as_string(), *choice.event);
    data = event->data;
    agent.events.erase(event);
  }
  for (const std::string& key : transition.output) agent.write(transition, key, std::exchange(data, {}));

  Node& active = machine.children[machine.memory.index];
  machine.memory.left_at[std::string(active.arg("state").as_string())] = agent.next_event;
  machine.memory.transition_due[&transition] = kNever;
  agent.abort(active);
  machine.memory.index = state_named(machine, transition.arg("to"));
}

Status state_machine(Turn& turn) {
  if (turn.fresh) {
    turn.memory.mark = turn.agent.world.rules == 2 ? turn.agent.first_unseen : turn.agent.next_event;
    for (Node& child : turn.node.children) {
      if (child.name == "Transition" && counts_from_machine_start(turn.agent, child))
        start_timer(turn, child);
    }
    turn.memory.index = state_named(turn.node, turn.arg("initial"));
  } else if (const Choice choice = choose_transition(turn.agent, turn.node); choice.transition) {
    take_transition(turn.agent, turn.node, choice);
  } else if (turn.agent.world.rules == 2) {
    turn.memory.mark = turn.agent.next_event;
  }
  return turn.child(turn.memory.index);
}

}  // namespace

void add_machines(Kinds& kinds) {
  kinds["StateMachine"] = {state_machine};
  kinds["State"] = {state, leave_state};
  kinds["OnEnter"] = {handler};
  kinds["OnExit"] = {handler};
  kinds["Transition"] = {};  // Read by its machine, never run.
}

}  // namespace brainyard::reference
