#include "tests/sim/reference/world.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/engine/random.hpp"
#include "core/value/text.hpp"

namespace brainyard::reference {
namespace {

std::uint64_t id_in(const Value& value) { return static_cast<std::uint64_t>(value.as_integer()); }

void assign_all(Variables& variables, const Value& map) {
  for (const MapEntry& entry : map.as_map()) assign(variables, to_text(entry.key), entry.value);
}

void assign_row(Variables& variables, const Value& columns, std::size_t row) {
  for (const MapEntry& entry : columns.as_map())
    assign(variables, to_text(entry.key), entry.value.as_list()[row]);
}

class KeyCollector final : public VariableBinder {
 public:
  VariableHandle bind(std::string_view key) override {
    keys.emplace_back(key);
    return static_cast<VariableHandle>(keys.size() - 1);
  }

  std::string_view position_key() const override { return position; }

  std::string_view position;
  std::vector<std::string> keys;
};

// One tick, from the request's first change to the reply.
class TickInHand {
 public:
  explicit TickInHand(World& world) : world_(world) {}

  std::map<AgentId, std::string> play(const Value& changes) {
    for (const Value& id : changes.field("despawn").as_list()) despawn(id);
    world_.space.look_at_agents(world_);  // For exit handlers.
    for (const Value& item : changes.field("spawn").as_list()) spawn(item);
    for (const Value& item : changes.field("control").as_list()) control(item);
    assign_all(world_.shared, changes.field("shared"));
    for (const Value& id : changes.field("forget").as_list()) world_.entities.erase(id_in(id));
    for (const Value& block : changes.field("entities").as_list()) set_entities(block);
    for (const Value& item : changes.field("set").as_list()) {
      if (Agent* agent = find(item.field("agent"))) assign_all(agent->variables, item.field("vars"));
    }
    for (const Value& block : changes.field("columns").as_list()) set_columns(block);
    world_.space.look_at_agents(world_);
    for (const Value& item : changes.field("results").as_list()) answer(item);

    for (const Value& item : changes.field("events").as_list()) {
      if (item.field("agent").is_null() || find(item.field("agent"))) deliver(item);
    }

    for (auto& [id, agent] : world_.agents) think(agent);
    for (const auto& [writer, write] : std::exchange(world_.group_writes, {})) {
      if (!has_members(write.group)) continue;
      Variables& variables = world_.groups[write.group];
      const bool sums = write.adds && variables.contains(write.key);
      assign(
          variables, write.key,
          sums ? Value::number(variables.at(write.key).as_number() + write.value.as_number()) : write.value);
    }
    for (const auto& sent : std::exchange(world_.events_in_flight, {})) deliver(sent.second);
    return outcomes();
  }

 private:
  Agent* find(const Value& id) {
    const auto found = world_.agents.find(id_in(id));
    if (found != world_.agents.end()) return &found->second;
    refuse(id, "unknown_agent");
    return nullptr;
  }

  void refuse(const Value& agent, std::string_view code) { refusals_[id_in(agent)].push_back(code); }

  bool has_tree(const Value& item) {
    if (world_.files.contains(to_text(item.field("tree")) + ".json")) return true;
    refuse(item.field("agent"), "unknown_tree");
    return false;
  }

  bool has_members(const std::string& group) const {
    return std::any_of(world_.agents.begin(), world_.agents.end(),
                       [&](const auto& entry) { return entry.second.group == group; });
  }

  // A group's variables go with its last member.
  void move_to_group(Agent& agent, std::string_view group) {
    const std::string former = std::exchange(agent.group, group);
    if (!has_members(former)) world_.groups.erase(former);
  }

  void despawn(const Value& id) {
    Agent* agent = find(id);
    if (!agent) return;
    world_.highest_departed_command = std::max(world_.highest_departed_command, agent->last_command);
    move_to_group(*agent, "");
    world_.agents.erase(id_in(id));
  }

  void spawn(const Value& item) {
    const AgentId id = id_in(item.field("agent"));
    if (world_.agents.contains(id)) return refuse(item.field("agent"), "duplicate_agent");
    if (!has_tree(item)) return;
    Agent agent{world_, id, random_stream(world_.seed, id, world_.tick_number),
                world_.highest_departed_command};
    agent.adopt_tree(to_text(item.field("tree")));
    assign_all(agent.variables, item.field("vars"));
    agent.group = item.field("group").as_string();
    if (!item.field("every").is_null()) agent.every = id_in(item.field("every"));
    world_.agents.emplace(id, std::move(agent));
  }

  void control(const Value& item) {
    Agent* agent = find(item.field("agent"));
    const bool swaps = !item.field("tree").is_null();
    if (!agent || (swaps && !has_tree(item))) return;
    const bool disables = item.field("enabled") == Value::boolean(false);
    if (swaps || disables || item.field("reset").is_true()) agent->interrupt();
    if (swaps) agent->adopt_tree(to_text(item.field("tree")));
    if (world_.rules == 2 && item.field("reset").is_true()) agent->adopt_tree(std::string(agent->tree));
    if (!item.field("group").is_null()) move_to_group(*agent, item.field("group").as_string());
    if (!item.field("every").is_null()) agent->every = id_in(item.field("every"));
    if (!item.field("paused").is_null()) agent->set_paused(item.field("paused").is_true());
    if (!item.field("enabled").is_null()) agent->enabled = item.field("enabled").is_true();
  }

  void set_entities(const Value& block) {
    std::size_t row = 0;
    for (const Value& id : block.field("ids").as_list()) {
      assign_row(world_.entities[id_in(id)], block.field("vars"), row++);
    }
  }

  void set_columns(const Value& block) {
    const auto ids = block.field("agents").as_list();
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (Agent* agent = find(ids[row])) assign_row(agent->variables, block.field("vars"), row);
    }
  }

  void answer(const Value& item) {
    Agent* agent = find(item.field("agent"));
    if (!agent) return;
    const auto awaited = agent->awaited.find(id_in(item.field("id")));
    if (awaited == agent->awaited.end() || awaited->second) return;
    awaited->second =
        Answer{item.field("status").as_string() == "success", item.field("values"), agent->now()};
  }

  void deliver(const Value& event) {
    const Value& to_agent = event.field("agent");
    const Value& to_group = event.field("group");
    for (auto& [id, agent] : world_.agents) {
      if (!to_agent.is_null() && id_in(to_agent) != id) continue;
      if (!to_group.is_null() && to_group.as_string() != agent.group) continue;
      agent.receive(to_text(event.field("name")), event.field("data"));
    }
  }

  void think(Agent& agent) {
    const bool due = (static_cast<unsigned __int128>(world_.tick_number) + agent.id) % agent.every == 0;
    if (!agent.enabled || agent.paused_since || !due) return;
    agent.tick();
    agent.first_unseen = agent.next_event;
  }

  std::map<AgentId, std::string> outcomes() {
    std::map<AgentId, std::string> lines;
    const auto add = [&lines](AgentId id, const std::string& word) {
      std::string& line = lines[id];
      line += (line.empty() ? "" : " ") + word;
    };
    for (auto& [id, agent] : world_.agents) {
      for (const std::string& command : std::exchange(agent.commands, {})) add(id, command);
      for (const std::string_view code : std::exchange(agent.errors, {})) refusals_[id].push_back(code);
    }
    for (const auto& [id, codes] : refusals_) {
      for (const std::string_view code : codes) add(id, '!' + std::string(code));
    }
    return lines;
  }

  World& world_;

  std::map<AgentId, std::vector<std::string_view>> refusals_;
};

}  // namespace

void assign(Variables& variables, const std::string& key, const Value& value) {
  if (value.is_null()) {
    variables.erase(key);
  } else {
    variables[key] = value;
  }
}

std::map<AgentId, std::string> World::tick(const Value& changes) {
  ++tick_number;
  time = micros_from_seconds(changes.field("time").as_number()).value();
  return TickInHand(*this).play(changes);
}

Value World::variables_of(AgentId agent) const {
  std::vector<MapEntry> entries;
  for (const auto& [key, value] : agents.at(agent).variables) entries.push_back({Value::string(key), value});
  return Value::map(std::move(entries));
}

Value World::running_nodes_of(AgentId agent) const {
  std::vector<Value> ids;
  const auto visit = [&ids](const auto& self, const Node& node) -> void {
    if (!node.running) return;
    ids.push_back(node.id);
    for (const Node& child : node.children) self(self, child);
  };
  visit(visit, *agents.at(agent).root);
  return Value::list(std::move(ids));
}

const Formula& World::formula(std::string_view text) {
  if (const auto known = formulas.find(text); known != formulas.end()) return known->second;
  KeyCollector collector;
  collector.position = space.position_key();
  std::string error;
  std::optional<Expression> expression = Expression::compile(text, collector, error);
  if (!expression) throw std::invalid_argument(error);
  return formulas.emplace(text, Formula{std::move(*expression), std::move(collector.keys)}).first->second;
}

}  // namespace brainyard::reference
