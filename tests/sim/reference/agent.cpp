#include "tests/sim/reference/agent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/engine/random.hpp"
#include "core/value/text.hpp"
#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::reference {
namespace {

const Value& value_in(const Variables& variables, std::string_view key) {
  const auto found = variables.find(key);
  return found == variables.end() ? Value::null() : found->second;
}

const Value& witnessed(const Agent& agent, const Node& node, std::string_view name, const Value& value) {
  if (agent.world.read_witness) agent.world.read_witness(agent, node, name, value);
  return value;
}

class AgentView final : public Environment {
 public:
  AgentView(Agent& agent, const Node& from, const Formula& formula)
      : agent_(agent), from_(from), formula_(formula) {}

  const Value& variable(VariableHandle handle) override { return agent_.read(from_, formula_.keys[handle]); }
  const Value& entity(std::uint64_t id, std::string_view key) override {
    const std::string name = "entity(" + std::to_string(id) + ")." + std::string(key);
    return seen(name, thing_fact(agent_.world, id, key));
  }
  bool has_event(std::string_view name) override {
    const Value waits = Value::boolean(agent_.find_event(name, 0) != agent_.events.end());
    return witnessed(agent_, from_, "event." + std::string(name), waits).is_true();
  }
  double random() override {
    const Value drawn = Value::number(agent_.random());
    return witnessed(agent_, from_, "random draw", drawn).as_number();
  }
  void find_near(const Value& centre, bool own, double radius, std::vector<NearThing>& found) override {
    add_things_near(agent_, own ? own_position(agent_, centre) : centre, radius, found);
    if (!wants_nearest_) seen(fmt::format("things within {}", radius), Value::unsigned_integer(found.size()));
  }
  std::optional<NearThing> find_nearest(const Value& centre, bool own, double radius,
                                        NearFilter& filter) override {
    const bool before = std::exchange(wants_nearest_, true);
    const std::optional<NearThing> nearest = Environment::find_nearest(centre, own, radius, filter);
    wants_nearest_ = before;
    seen(fmt::format("nearest within {}", radius), nearest ? Value::unsigned_integer(nearest->id) : Value());
    return nearest;
  }
  Value self() override { return Value::unsigned_integer(agent_.id); }
  Value now() override { return seen("now()", Value::number(seconds_from_micros(agent_.world.time))); }
  Value members() override { return seen("members()", group_members(agent_)); }

 private:
  // The debugger leaves out what a filter learns of each thing.
  const Value& seen(std::string_view name, const Value& value) const {
    return candidate ? value : witnessed(agent_, from_, name, value);
  }

  Agent& agent_;
  const Node& from_;
  const Formula& formula_;
  bool wants_nearest_ = false;
};

}  // namespace

void Agent::adopt_tree(const std::string& name) {
  tree = name;
  root = std::make_unique<Node>();
  build_node(*root, world.files.at(name + ".json").field("root"), world.files);
  background = root->subtree();
  std::erase_if(background, [](const Node* node) { return node->name != "Listen" && node->name != "Delay"; });
  cooldowns.clear();
  cooldown_draws.clear();
  taunt.reset();
  if (world.rules == 2) events.clear();
}

Micros Agent::now() const {
  return world.rules == 1 ? world.time : paused_since.value_or(world.time) - paused_for;
}

void Agent::set_paused(bool paused) {
  if (paused_since) paused_for += world.time - *paused_since;
  paused_since = paused ? std::optional(world.time) : std::nullopt;
}

bool Agent::takes(std::string_view event) const {
  const std::vector<Node*> nodes = root->subtree();
  return std::any_of(nodes.begin(), nodes.end(), [&](const Node* node) {
    const char* key = node->name == "Event" ? "name" : node->name == "WaitForEvent" ? "event" : "on";
    return node->arg(key).as_string() == event;
  });
}

bool Agent::can_notice(const std::string& event) const {
  const std::vector<Node*> nodes = root->subtree();
  return takes(event) || std::any_of(nodes.begin(), nodes.end(), [&](const Node* node) {
           // The simulated project's tasks share a file, and LuaFetch returns "waiting".
           return node->name.starts_with("Lua") || node->arg("event").as_string() == event ||
                  to_json(node->args).find("event." + event) != std::string::npos;
         });
}

void Agent::reset_budgets() {
  steps = sends = 0;
  over_budget = false;
}

void Agent::tick() {
  reset_budgets();
  bool under_way = root->running;
  try {
    run_background(*this);
    if (!under_way) raise_tree_event(*this, "treeBeforeTicked");
    under_way = true;
    const Status status = run(*root);
    if (status == Status::kRunning) return;
    under_way = false;
    raise_tree_event(*this, "treeAfterTicked");
    raise_tree_event(*this, status == Status::kSuccess ? "treeTickedSuccess" : "treeTickedFailure");
  } catch (const BudgetSpent&) {
    abort(*root);
    if (under_way) announce_interruption();
    finish_restart();
  }
}

void Agent::interrupt() {
  if (!root->running) return;
  reset_budgets();
  abort(*root);
  announce_interruption();
  finish_restart();
}

void Agent::finish_restart() {
  if (!std::exchange(restarting, false)) return;
  adopt_tree(std::string(tree));
  events.clear();
}

void Agent::announce_interruption() {
  try {
    raise_tree_event(*this, "treeInterrupted");
  } catch (const BudgetSpent&) {
    return;  // The remaining listeners go without.
  }
}

Status Agent::run(Node& node) {
  const bool fresh = !std::exchange(node.running, true);
  if (fresh) {
    node.memory = {};
    world.kinds_run.insert(node.kind);
    if (world.witness) world.witness(*this, node, std::nullopt);
  }
  Turn turn{*this, node, node.memory, fresh};
  Status status = Status::kFailure;
  try {
    status = node.kind->step(turn);
  } catch (const Fault& fault) {
    errors.push_back(fault.code);
    turn.outputs.clear();
  } catch (const BudgetSpent&) {
    abort(node);
    throw;
  }
  if (status == Status::kRunning) return status;

  if (world.witness) world.witness(*this, node, status);
  leave(node);
  turn.outputs.resize(node.output.size());
  for (std::size_t slot = 0; turn.writes_outputs && slot < node.output.size(); ++slot) {
    write(node, node.output[slot], turn.outputs[slot]);
  }
  return status;
}

Status Agent::run_once(Node& node) {
  const Status status = run(node);
  abort(node);
  return status;
}

void Agent::leave(Node& node) {
  node.running = false;
  for (Node& child : node.children) abort(child);
  cancel(node.memory.command);
  for (auto& local : node.locals) local.second = {};
}

void Agent::abort(Node& node) {
  if (!node.running) return;
  leave(node);
  if (node.kind->on_abort) node.kind->on_abort(*this, node);
}

void Agent::abort_listing_at(Node& node, std::size_t position) {
  const std::size_t before = commands.size();
  abort(node);
  std::rotate(commands.begin() + position, commands.begin() + before, commands.end());
}

void Agent::take_step() {
  if (++steps <= world.limits.agent_steps) return;
  if (!std::exchange(over_budget, true)) {
    errors.emplace_back("budget_exceeded");
    steps = 0;  // For the exit handlers.
  }
  throw BudgetSpent();
}

const Value& Agent::read(const Node& from, std::string_view key) const {
  for (const Node* scope = from.parent; scope; scope = scope->parent) {
    if (scope->locals.contains(key)) return witnessed(*this, from, key, value_in(scope->locals, key));
  }
  const bool in_group = !group.empty() && key.starts_with("group.");
  const Value& nearest = value_in(in_group ? world.groups[group] : variables, key);
  return witnessed(*this, from, key, nearest.is_null() ? value_in(world.shared, key) : nearest);
}

void Agent::write(Node& from, const std::string& key, const Value& value) {
  if (key.empty()) return;
  for (Node* scope = from.parent; scope; scope = scope->parent) {
    if (scope->locals.contains(key)) {
      scope->locals[key] = value;
      return;
    }
  }
  if (!group.empty() && key.starts_with("group.")) {
    world.group_writes.insert({id, {group, key, value}});
  } else {
    assign(variables, key, value);
  }
}

Value Agent::evaluate(const Node& from, std::string_view text) {
  const Formula& formula = world.formula(text);
  AgentView view(*this, from, formula);
  Value result;
  std::string cause;
  if (!formula.expression.evaluate(view, result, cause)) throw Fault();
  return result;
}

double Agent::random() { return next_random(random_state); }

void Agent::count_send() {
  if (sends == world.limits.agent_commands) throw Fault{"limit"};
  ++sends;
}

void Agent::send(std::string_view action, const Value& args, CommandId command) {
  if (!args.is_sendable()) throw Fault();
  count_send();
  commands.push_back(test::command_text(action, command, args));
}

CommandId Agent::request(std::string_view action, const Value& args) {
  send(action, args, last_command + 1);
  awaited[++last_command] = std::nullopt;
  return last_command;
}

void Agent::cancel(CommandId& command) {
  if (command == 0) return;
  if (!awaited.at(command)) commands.push_back(test::command_text("cancel", command, {}));
  awaited.erase(std::exchange(command, 0));
}

void Agent::receive(const std::string& name, const Value& data) {
  if (world.rules == 2 && !can_notice(name)) return;
  events.push_back({name, data, now(), next_event++});
  if (events.size() > world.limits.agent_events) drop_an_event();
}

void Agent::drop_an_event() {
  if (world.rules == 1) return events.pop_front();
  std::map<std::string, std::size_t> counts;
  for (const Event& event : events) ++counts[event.name];
  events.erase(std::max_element(events.begin(), events.end(), [&](const Event& a, const Event& b) {
    return counts[a.name] < counts[b.name];
  }));
}

std::deque<Event>::iterator Agent::find_event(std::string_view name, EventMark mark) {
  return std::find_if(events.begin(), events.end(),
                      [&](const Event& event) { return event.name == name && event.number >= mark; });
}

}  // namespace brainyard::reference
