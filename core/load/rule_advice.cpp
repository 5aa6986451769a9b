#include "core/load/rule_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/load/lint.hpp"

namespace brainyard {
namespace {

using NameSet = std::set<std::string_view>;

bool has_role(const NodeSource& node, Role role) { return node.spec->role == role; }
bool has_arg(const NodeSource& node, std::string_view name) { return !node.args.field(name).is_null(); }
std::string_view arg_text(const NodeSource& node, std::string_view name) {
  return node.args.field(name).as_string();
}
bool is_event_transition(const NodeSource& node) {
  return has_role(node, Role::kTransition) && has_arg(node, "on");
}
bool is_timed_transition(const NodeSource& node) {
  return has_role(node, Role::kTransition) && has_arg(node, "after");
}

bool only_waits(const NodeSource& node) {
  if (node.children.empty()) return has_role(node, Role::kWait) || has_role(node, Role::kWaitForEvent);
  return std::all_of(node.children.begin(), node.children.end(), only_waits);
}

// One whose OnEnter acts is a phase of the fight, unless an event ends it.
bool is_idle_state(const NodeSource& state) {
  const bool ends_on_event = std::any_of(state.children.begin(), state.children.end(), is_event_transition);
  return std::all_of(state.children.begin(), state.children.end(), [&](const NodeSource& child) {
    if (has_role(child, Role::kOnEnter)) return ends_on_event;
    return has_role(child, Role::kTransition) || has_role(child, Role::kOnExit) || only_waits(child);
  });
}

void warn_of_early_timers(const NodeSource& node, Reporter& reporter) {
  for (const NodeSource& child : node.children) warn_of_early_timers(child, reporter);
  if (!has_role(node, Role::kStateMachine)) return;
  const std::string_view initial = arg_text(node, "initial");
  const auto first = std::find_if(node.children.begin(), node.children.end(), [&](const NodeSource& child) {
    return has_role(child, Role::kState) && arg_text(child, "state") == initial;
  });
  if (first == node.children.end() || !is_idle_state(*first)) return;
  for (const NodeSource& child : node.children) {
    if (!is_timed_transition(child)) continue;
    about(child, reporter)
        .warning(
            fmt::format("'after' counts from the machine's start, but its first state '{}' only waits; put "
                        "the fight and this transition in a machine of their own, inside one state",
                        initial));
  }
}

class DifferenceNotes {
 public:
  DifferenceNotes(const NodeSource& root, Reporter& reporter) : reporter_(reporter) {
    find_takers(root);
    visit(root, false);
  }

 private:
  void note(const NodeSource& node, std::string_view under_1, std::string_view under_2) const {
    about(node, reporter_).note(fmt::format("{}; with \"rules\": 2 in the game file, {}", under_1, under_2));
  }

  void find_takers(const NodeSource& node) {
    for (const ArgSpec& arg : node.spec->args) {
      if (arg.names == Named::kEvent && !has_role(node, Role::kListen))
        taken_.insert(arg_text(node, arg.name));
    }
    if (node.spec->script_events)
      taken_.insert(node.spec->script_events->taken.begin(), node.spec->script_events->taken.end());
    for (const NodeSource& child : node.children) find_takers(child);
  }

  // Returns whether the node, or one below it, awaits a command.
  bool visit(const NodeSource& node, bool in_state) {
    const bool stays_in_state =
        has_role(node, Role::kState) ? !has_arg(node, "final") : in_state && !has_role(node, Role::kOnExit);
    const bool may_ask = has_role(node, Role::kCommand) || node.spec->hidden;
    bool awaits = may_ask && outcomes_of(node).runs;
    for (const NodeSource& child : node.children) awaits |= visit(child, stays_in_state);

    if (has_role(node, Role::kStateMachine)) visit_machine(node);
    if (has_role(node, Role::kWaitForEvent))
      note(node, "it misses an event of the tick in which it starts", "it takes that event at once");
    if (has_role(node, Role::kTimeout) && awaits)
      note(node, "if the agent skips ticks, it can fail although the result came in time",
           "that result counts");
    if (has_role(node, Role::kListen) && taken_.contains(arg_text(node, "event")))
      note(node, fmt::format("it hides '{}' from the other nodes that take it", arg_text(node, "event")),
           "it leaves the event for them");
    if (in_state && (has_role(node, Role::kListen) || has_role(node, Role::kDelay))) {
      note(node, "it goes on after its state is left", "it ends with the state");
    } else if (has_role(node, Role::kOnce) || has_role(node, Role::kDelay)) {
      note(node, "a reset does not clear what it remembers", "a reset does");
    }
    return awaits;
  }

  // An event is likely to come just as a state is entered if that is at the spawn, or on another event.
  void visit_machine(const NodeSource& machine) const {
    NameSet entered_with_events{arg_text(machine, "initial")};
    const auto add_target = [&](const NodeSource& node) {
      if (is_event_transition(node)) entered_with_events.insert(arg_text(node, "to"));
    };
    for (const NodeSource& child : machine.children) {
      add_target(child);
      std::for_each(child.children.begin(), child.children.end(), add_target);
    }
    for (const NodeSource& child : machine.children) {
      if (is_timed_transition(child))
        note(child, "'after' counts from the last change of state", "it counts from the machine's start");
      if (is_event_transition(child))
        note(child, "it misses an event of the tick in which its machine starts", "it takes that event");
      if (!entered_with_events.contains(arg_text(child, "state"))) continue;
      for (const NodeSource& own : child.children) {
        if (is_event_transition(own))
          note(own, "it misses an event of the tick in which its state is entered", "it takes that event");
      }
    }
  }

  Reporter& reporter_;
  NameSet taken_;  // Events.
};

}  // namespace

void advise_on_rules(const NodeSource& root, int rules, Reporter& reporter) {
  if (rules >= 2) return warn_of_early_timers(root, reporter);
  const DifferenceNotes notes(root, reporter);
}

}  // namespace brainyard
