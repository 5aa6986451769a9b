// The nodes for fights: timers, clean-up, Pick, threat, senses and counters.
#include <algorithm>
#include <cmath>
#include <set>

#include "tests/sim/reference/kinds.hpp"
#include "tests/sim/reference/world.hpp"

namespace brainyard::reference {
namespace {

// An Every's `lasting.time` is when it is due, or empty for never.
void set_timer(Agent& agent, Node& every, std::string_view key) {
  const Value& given = every.arg(key);
  Turn turn{agent, every, every.memory, false};
  if (given.is_list()) {
    const double low = given.as_list()[0].as_number(), high = given.as_list()[1].as_number();
    every.lasting.time = agent.now() + span(low + agent.random() * (high - low));
  } else {
    every.lasting.time =
        given.is_null() ? std::nullopt : std::optional(agent.now() + span(turn.number_arg(key, 0)));
  }
}

bool holds(Turn& turn, std::string_view key) {
  try {
    return !turn.arg(key).is_null() && turn.evaluate(turn.arg(key)).is_true();
  } catch (const Fault& fault) {
    turn.agent.errors.push_back(fault.code);
    return false;
  }
}

// `memory.began` is the time of its last tick, and `memory.count` is 1 if that left it frozen.
Status schedule(Turn& turn) {
  Memory& memory = turn.memory;
  std::vector<Node>& timers = turn.node.children;
  for (Node& every : timers) {
    if (turn.fresh) set_timer(turn.agent, every, every.arg("first").is_null() ? "then" : "first");
    if (memory.count == 1 && every.lasting.time) *every.lasting.time += turn.now() - memory.began;
  }
  memory.began = turn.now();
  auto running = std::find_if(timers.begin(), timers.end(), [](const Node& every) { return every.running; });
  if (running != timers.end()) {
    memory.count = holds(turn, "freeze");
    if (turn.agent.run(*running) == Status::kRunning) return Status::kRunning;
  }
  for (std::set<const Node*> started; (memory.count = holds(turn, "freeze")) == 0;) {
    Node* next = nullptr;
    for (Node& every : timers) {
      const std::optional<Micros> due = every.lasting.time;
      if (due && *due <= turn.now() && !started.contains(&every) && (!next || due < next->lasting.time))
        next = &every;
    }
    if (!next || holds(turn, "hold")) break;
    started.insert(next);
    set_timer(turn.agent, *next, "then");
    if (turn.agent.run(*next) == Status::kRunning) break;
  }
  return Status::kRunning;
}

Status every(Turn& turn) {
  const Status status = turn.child();
  if (status == Status::kFailure && !turn.arg("retry").is_null()) set_timer(turn.agent, turn.node, "retry");
  return status;
}

Status wait_until(Turn& turn) {
  return turn.evaluate(turn.arg("value")).is_true() ? Status::kSuccess : Status::kRunning;
}

void clean_up(Agent& agent, Node& finally) {
  if (std::exchange(finally.memory.index, 1) == 1 || agent.run(finally.children[1]) != Status::kRunning)
    return;
  agent.errors.emplace_back("script_error");
  agent.abort(finally.children[1]);
}

Status finally(Turn& turn) {
  const Status status = turn.child(0);
  if (status != Status::kRunning) clean_up(turn.agent, turn.node);
  return status;
}

Status restart(Turn& turn) {
  turn.agent.restarting = true;
  throw BudgetSpent();  // It unwinds in the same way, with no error.
}

// Infinite if either has no position.
double distance_to(Turn& turn, std::uint64_t id) {
  const std::string_view key = turn.agent.world.space.position_key();
  const Value& there = thing_fact(turn.agent.world, id, key);
  if (there.is_null()) return HUGE_VAL;
  return distance_between(own_position(turn.agent, turn.agent.read(turn.node, key)), there)
      .value_or(HUGE_VAL);
}

// The simulated trees ask only whether a candidate is alive, and order by highest `hp` or lowest distance.
Status pick(Turn& turn) {
  const Value from = turn.evaluate(turn.arg("from"));
  std::multimap<double, Value> ranked;
  for (const Value& item : from.as_list()) {
    const std::uint64_t id = item.to_unsigned().value();
    const Value& hp = thing_fact(turn.agent.world, id, "hp");
    if (const auto& witness = turn.agent.world.read_witness) {
      const double distance = distance_to(turn, id);
      witness(turn.agent, turn.node, "it.hp of " + std::to_string(id), hp);
      witness(turn.agent, turn.node, "it.distance of " + std::to_string(id),
              distance == HUGE_VAL ? Value() : Value::number(distance));
    }
    if (!turn.arg("where").is_null() && !(hp.as_number() > 0)) continue;
    if (!turn.arg("lowest").is_null()) {
      if (distance_to(turn, id) != HUGE_VAL) ranked.emplace(distance_to(turn, id), item);
    } else if (turn.arg("highest").is_null()) {
      ranked.emplace(turn.arg("random").is_true() ? turn.agent.random() : 0, item);
    } else if (hp.is_number()) {
      ranked.emplace(-hp.as_number(), item);
    }
  }
  std::vector<Value> picked;
  double to_skip = turn.number_arg("skip", 0);
  for (const auto& entry : ranked) {
    if (--to_skip < 0 && static_cast<double>(picked.size()) < turn.number_arg("count", 1))
      picked.push_back(entry.second);
  }
  if (picked.empty()) return Status::kFailure;
  return turn.succeed_with(turn.arg("count").is_null() ? picked.front() : Value::list(picked));
}

using Threats = std::map<std::uint64_t, double>;

Threats threats_in(const Turn& turn) {
  Threats threats;
  const Value table = turn.input(0);
  for (const MapEntry& entry : table.as_map())
    threats[entry.key.to_unsigned().value()] = entry.value.as_number();
  return threats;
}

Status store(Turn& turn, const Threats& threats) {
  std::vector<MapEntry> entries;
  for (const auto& [id, threat] : threats)
    entries.push_back({Value::unsigned_integer(id), Value::number(threat > 0 ? threat : 0)});
  turn.agent.write(turn.node, turn.node.input[0], Value::map(std::move(entries)));
  return Status::kSuccess;
}

std::optional<std::uint64_t> who(Turn& turn) {
  if (turn.arg("who").is_null()) return std::nullopt;
  const std::optional<std::uint64_t> id = turn.evaluate(turn.arg("who")).to_unsigned();
  if (!id) throw Fault();
  return id;
}

Status add_threat(Turn& turn) {
  Threats threats = threats_in(turn);
  const std::uint64_t id = *who(turn);
  threats[id] += turn.number_arg("amount", 0);
  return store(turn, threats);
}

Status scale_threat(Turn& turn) {
  Threats threats = threats_in(turn);
  const std::optional<std::uint64_t> one = who(turn);
  const double factor = turn.number_arg("factor", 0);
  for (auto& [id, threat] : threats) threat *= one.value_or(id) == id ? factor : 1;
  return store(turn, threats);
}

Status drop_threat(Turn& turn) {
  Threats threats = threats_in(turn);
  const std::optional<std::uint64_t> one = who(turn);
  const std::size_t dropped = std::erase_if(threats, [&](const auto& entry) {
    if (one) return entry.first == one;
    const Value& fact = thing_fact(turn.agent.world, entry.first, turn.arg("needs").as_string());
    return fact.is_null() || fact.as_number() <= 0 ||
           (!turn.arg("beyond").is_null() && distance_to(turn, entry.first) > turn.number_arg("beyond", 0));
  });
  return dropped == 0 ? Status::kSuccess : store(turn, threats);
}

Status taunt(Turn& turn) {
  Threats threats = threats_in(turn);
  const std::uint64_t id = *who(turn);
  turn.agent.taunt = {id, turn.now() + span(turn.number_arg("time", 0))};
  threats.try_emplace(id, 0);
  for (const auto& other : threats) threats[id] = std::max(threats[id], other.second);
  return store(turn, threats);
}

Status choose_victim(Turn& turn) {
  const Threats threats = threats_in(turn);
  if (threats.empty()) return Status::kFailure;
  const auto& forced = turn.agent.taunt;
  if (forced && turn.now() < forced->second && threats.contains(forced->first))
    return turn.succeed_with(Value::unsigned_integer(forced->first));
  const std::optional<std::uint64_t> victim = turn.agent.read(turn.node, turn.node.output[0]).to_unsigned();
  Threats rivals = threats;
  std::erase_if(rivals, [&](const auto& rival) {
    return victim && threats.contains(*victim) &&
           rival.second <= threats.at(*victim) * (distance_to(turn, rival.first) <= 5 ? 1.1 : 1.3);
  });
  const auto top = std::max_element(rivals.begin(), rivals.end(),
                                    [](const auto& a, const auto& b) { return a.second < b.second; });
  return turn.succeed_with(Value::unsigned_integer(rivals.empty() ? *victim : top->first));
}

std::set<std::uint64_t> ids_given_by(Turn& turn, std::string_view key) {
  std::set<std::uint64_t> ids;
  const Value list = turn.arg(key).is_null() ? Value() : turn.evaluate(turn.arg(key));
  for (const Value& id : list.as_list()) ids.insert(id.to_unsigned().value());
  return ids;
}

void tell_of(Turn& turn, std::string_view key, const MapEntry& sensed) {
  if (turn.arg(key).is_null()) return;
  Value data = Value::map({{Value::string("id"), sensed.key}});
  if (sensed.value.is_list() || sensed.value.is_map())
    data = data.with_field(Value::string("pos"), sensed.value);
  turn.agent.count_send();
  turn.agent.world.events_in_flight.emplace(
      turn.agent.id, Value::map({{Value::string("name"), turn.arg(key)},
                                 {Value::string("agent"), Value::unsigned_integer(turn.agent.id)},
                                 {Value::string("data"), data}}));
}

Status sense(Turn& turn) {
  const std::set<std::uint64_t> noticed = ids_given_by(turn, "notice"), kept = ids_given_by(turn, "keep");
  const Value before = turn.agent.read(turn.node, turn.node.output[0]);
  std::vector<MapEntry> sensed;
  const auto remember = [&](std::uint64_t id, const Value& last_known) {
    const Value& position = thing_fact(turn.agent.world, id, turn.agent.world.space.position_key());
    sensed.push_back({Value::unsigned_integer(id), position.is_null() ? last_known : position});
  };
  for (const MapEntry& entry : before.as_map()) {
    const std::uint64_t id = entry.key.to_unsigned().value();
    noticed.contains(id) || kept.contains(id) ? remember(id, entry.value) : tell_of(turn, "onLose", entry);
  }
  for (const std::uint64_t id : noticed) {
    if (!before.field(Value::unsigned_integer(id)).is_null()) continue;
    remember(id, Value::boolean(true));
    tell_of(turn, "onNotice", sensed.back());
  }
  return sensed.empty() ? Status::kFailure : turn.succeed_with(Value::map(std::move(sensed)));
}

// `lasting.time` is when the child's next tick is due, and `lasting.count` the event mark at its last.
Status think_every(Turn& turn) {
  Lasting& lasting = turn.node.lasting;
  if (!turn.arg("while").is_null() && !holds(turn, "while")) {
    lasting.time.reset();
    return turn.child();
  }
  const bool has_news =
      std::any_of(turn.agent.events.begin(), turn.agent.events.end(), [&](const Event& event) {
        return static_cast<double>(event.number) >= lasting.count && turn.agent.can_notice(event.name);
      });
  if (lasting.time && turn.now() < *lasting.time && !has_news) return Status::kRunning;
  lasting.time = turn.now() + span(turn.number_arg("time", 0));
  lasting.count = static_cast<double>(turn.agent.next_event);
  return turn.child();
}

// The simulated trees count only in `tally` and `group.tally`, which nothing else writes.
Status increase(Turn& turn) {
  turn.writes_outputs = false;
  const std::string& key = turn.node.output[0];
  const double by = turn.number_arg("by", 1);
  if (key.starts_with("group.") && !turn.agent.group.empty()) {
    turn.agent.world.group_writes.insert({turn.agent.id, {turn.agent.group, key, Value::number(by), true}});
  } else {
    const Value& before = turn.agent.read(turn.node, key);
    turn.agent.write(turn.node, key, Value::number((before.is_null() ? 0 : before.as_number()) + by));
  }
  return Status::kSuccess;
}

}  // namespace

void forget_below(Agent& agent, Node& state) {
  for (Node* node : state.subtree()) {
    if (node == &state) continue;
    node->lasting = {};
    if (node->name == "Cooldown") agent.cooldowns.erase(std::string(node->arg("key").as_string()));
    if (node->name == "Taunt" || node->name == "ChooseVictim") agent.taunt.reset();
  }
}

void add_encounters(Kinds& kinds) {
  kinds["Schedule"] = {schedule};
  kinds["Every"] = {every};
  kinds["WaitUntil"] = {wait_until};
  kinds["Finally"] = {finally, clean_up};
  kinds["Restart"] = {restart};
  kinds["Pick"] = {pick};
  kinds["AddThreat"] = {add_threat};
  kinds["ScaleThreat"] = {scale_threat};
  kinds["DropThreat"] = {drop_threat};
  kinds["Taunt"] = {taunt};
  kinds["ChooseVictim"] = {choose_victim};
  kinds["Sense"] = {sense};
  kinds["ThinkEvery"] = {think_every};
  kinds["Increase"] = {increase};
  kinds["Branch"] = {[](Turn& turn) { return turn.child(); }};
}

}  // namespace brainyard::reference
