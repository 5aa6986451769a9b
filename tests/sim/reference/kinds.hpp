// What each kind of node does, as one function that is called on entry and on every later tick.
#pragma once

#include "tests/sim/reference/agent.hpp"

namespace brainyard::reference {

inline Micros span(double seconds) { return micros_from_seconds(seconds).value(); }

// One call of a node's function.
struct Turn {
  Agent& agent;
  Node& node;
  Memory& memory;
  bool fresh;
  std::vector<Value> outputs;  // Written if the node ends in this turn.
  bool writes_outputs = true;

  Micros now() const;
  const Value& arg(std::string_view key) const { return node.arg(key); }
  Status child(std::size_t index = 0) { return agent.run(node.children.at(index)); }

  bool names_input(std::size_t slot) const { return slot < node.input.size() && !node.input[slot].empty(); }
  Value input(std::size_t slot) const {
    return names_input(slot) ? agent.read(node, node.input[slot]) : Value();
  }
  // The input if it is set, else the argument.
  Value input_or_arg(std::size_t slot, std::string_view key) const;
  // Gives an output its value before the node ends.
  void expose(std::size_t slot, const Value& value);

  // These throw Fault.
  Value evaluate(const Value& text) { return agent.evaluate(node, text.as_string()); }
  double number(const Value& value) const;
  // An argument that is a number or an expression, or the input that stands in for it.
  double number_arg(std::string_view key, double fallback);
  double number_arg(std::size_t slot, std::string_view key, double fallback);

  Status succeed_with(Value output) {
    outputs = {std::move(output)};
    return Status::kSuccess;
  }
};

struct Kind {
  Status (*step)(Turn&) = nullptr;
  void (*on_abort)(Agent&, Node&) = nullptr;  // Called once the children have been aborted.
};

using Kinds = std::map<std::string, Kind, std::less<>>;

const Kinds& all_kinds();

void add_composites(Kinds& kinds);
void add_decorators(Kinds& kinds);
void add_loops(Kinds& kinds);
void add_waits(Kinds& kinds);
void add_data_leaves(Kinds& kinds);
void add_commands(Kinds& kinds);
void add_events(Kinds& kinds);
void add_machines(Kinds& kinds);
void add_encounters(Kinds& kinds);
void add_script_twins(Kinds& kinds);

// What runs outside the stack.
void run_background(Agent& agent);
void raise_tree_event(Agent& agent, std::string_view name);

// Ends each Listen and Delay below a node.
void stop_background(Node& above);

// For leaving a `fresh` state.
void forget_below(Agent& agent, Node& state);

// Called when a reactive node is entered afresh.
void forget_kept_results(Node& reactive);

}  // namespace brainyard::reference
