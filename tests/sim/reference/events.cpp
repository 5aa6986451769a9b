// Nodes that send and take events, and the two whose children run outside the stack.
#include <algorithm>

#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

Status take_event(Turn& turn) {
  Agent& agent = turn.agent;
  const std::string_view name = turn.arg("name").as_string();
  if (!turn.arg("within").is_null()) {
    const Micros oldest = turn.now() - span(turn.number_arg("within", 0));
    std::erase_if(agent.events,
                  [&](const Event& event) { return event.name == name && event.time < oldest; });
  }
  const auto found = agent.find_event(name, 0);
  if (found == agent.events.end()) return Status::kFailure;
  turn.outputs = {found->data};
  agent.events.erase(found);
  if (turn.arg("all").is_true())
    std::erase_if(agent.events, [&](const Event& event) { return event.name == name; });
  return Status::kSuccess;
}

Status wait_for_event(Turn& turn) {
  if (turn.fresh)
    turn.memory.mark = turn.agent.world.rules == 2 ? turn.agent.first_unseen : turn.agent.next_event;
  const auto found = turn.agent.find_event(turn.arg("event").as_string(), turn.memory.mark);
  if (found == turn.agent.events.end()) return Status::kRunning;
  turn.outputs = {found->data};
  turn.agent.events.erase(found);
  return Status::kSuccess;
}

Status send_event(Turn& turn) {
  Agent& sender = turn.agent;
  Value event =
      Value::map({{Value::string("name"), turn.arg("name")}, {Value::string("data"), turn.input(1)}});
  if (turn.arg("to").as_string() == "group" && !sender.group.empty()) {
    event = event.with_field(Value::string("group"), Value::string(sender.group));
  } else if (turn.arg("to").as_string() != "world") {
    const Value receiver = turn.names_input(0) ? turn.input(0) : Value::unsigned_integer(sender.id);
    if (!receiver.to_unsigned()) throw Fault();
    event = event.with_field(Value::string("agent"), receiver);
  }
  sender.count_send();
  sender.world.events_in_flight.emplace(sender.id, event);
  return Status::kSuccess;
}

Status listen(Turn& turn) {
  turn.writes_outputs = false;
  if (!turn.node.lasting.armed_at) turn.node.lasting.armed_at = turn.agent.next_event;
  turn.node.lasting.values = {turn.input(0)};
  return Status::kSuccess;
}

Status delay(Turn& turn) {
  turn.writes_outputs = false;
  DelayedRun run{turn.now() + span(turn.number_arg(0, "delay", 0))};
  if (turn.node.lasting.delayed.size() == turn.agent.world.limits.agent_events) throw Fault{"limit"};
  for (const Value& key : turn.arg("cacheVars").as_list()) {
    run.cached.push_back(turn.agent.read(turn.node, key.as_string()));
  }
  turn.node.lasting.delayed.push_back(std::move(run));
  return Status::kSuccess;
}

void run_with_cached_values(Agent& agent, Node& node, std::vector<Value> values) {
  const auto swap_with_blackboard = [&] {
    const auto keys = node.arg("cacheVars").as_list();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::string key(keys[i].as_string());
      agent.write(node, key, std::exchange(values[i], agent.read(node, key)));
    }
  };

  swap_with_blackboard();
  try {
    agent.run_once(node.children[0]);
  } catch (const BudgetSpent&) {
    swap_with_blackboard();
    throw;
  }
  swap_with_blackboard();
}

void run_due_delays(Agent& agent, Node& node) {
  std::vector<DelayedRun>& delayed = node.lasting.delayed;
  const auto sooner = [](const DelayedRun& a, const DelayedRun& b) { return a.due < b.due; };
  while (true) {
    const auto next = std::min_element(delayed.begin(), delayed.end(), sooner);
    if (next == delayed.end() || next->due > agent.now()) return;
    agent.take_step();
    std::vector<Value> cached = std::move(next->cached);
    delayed.erase(next);
    run_with_cached_values(agent, node, std::move(cached));
  }
}

bool listens_for(const Node& node, std::string_view name) {
  return node.lasting.armed_at && node.arg("event").as_string() == name;
}

// The outputs are the target and then the data, spread out if it is a list.
void hear(Agent& agent, Node& node, const Value& data) {
  agent.take_step();
  std::vector<Value> outputs = node.lasting.values;
  if (!data.is_list()) outputs.push_back(data);
  outputs.insert(outputs.end(), data.as_list().begin(), data.as_list().end());
  outputs.resize(node.output.size());
  for (std::size_t slot = 0; slot < outputs.size(); ++slot)
    agent.write(node, node.output[slot], outputs[slot]);
  agent.run_once(node.children[0]);
}

void hear_queued_events(Agent& agent, Node& node) {
  if (!node.lasting.armed_at) return;
  const bool leaves = agent.world.rules == 2 && agent.takes(node.arg("event").as_string());
  for (EventMark mark = leaves ? *std::exchange(node.lasting.armed_at, agent.next_event)
                               : *node.lasting.armed_at;
       ;) {
    const auto event = agent.find_event(node.arg("event").as_string(), mark);
    if (event == agent.events.end()) return;
    mark = event->number + 1;
    event->heard = !leaves;
    hear(agent, node, Value(event->data));
  }
}

void consume_heard_events(Agent& agent) {
  std::erase_if(agent.events, [](const Event& event) { return event.heard; });
}

}  // namespace

void run_background(Agent& agent) {
  try {
    for (Node* node : agent.background)
      (node->name == "Delay" ? run_due_delays : hear_queued_events)(agent, *node);
  } catch (const BudgetSpent&) {
    consume_heard_events(agent);
    throw;
  }
  consume_heard_events(agent);
}

void stop_background(Node& above) {
  for (Node* node : above.subtree()) {
    if (node->name == "Listen" || node->name == "Delay") node->lasting = {};
  }
}

void raise_tree_event(Agent& agent, std::string_view name) {
  for (Node* node : agent.background) {
    if (listens_for(*node, name)) hear(agent, *node, {});
  }
}

void add_events(Kinds& kinds) {
  kinds["Event"] = {take_event};
  kinds["WaitForEvent"] = {wait_for_event};
  kinds["SendEvent"] = {send_event};
  kinds["Listen"] = {listen};
  kinds["Delay"] = {delay};
}

}  // namespace brainyard::reference
