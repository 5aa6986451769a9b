#include "tools/bots/brains.hpp"

#include <algorithm>

#include "core/value/text.hpp"

namespace brainyard::swarm {

void BotBrains::expect(AgentId bot, const Value& vars) {
  expected_[bot] = {};
  set(bot, "bot", Value::unsigned_integer(bot));
  for (const MapEntry& entry : vars.as_map()) set(bot, to_text(entry.key), entry.value);
}

void BotBrains::add(AgentId bot, std::string_view tree) {
  const Expected kept = std::move(expected_.extract(bot).mapped());
  input_.spawn.push_back({bot, input_.names.intern(tree), {}, std::nullopt, phases_});
  for (const auto& [key, value] : kept.vars) set(bot, key, value);
  for (const auto& [name, data] : kept.events) send_event(bot, name, data);
}

// What was meant for this brain must not reach the one that the bot gets on coming back.
void BotBrains::remove(AgentId bot) {
  if (expected_.erase(bot) > 0) return;
  const auto is_its = [bot](const auto& change) { return change.agent == bot; };
  if (std::erase_if(input_.spawn, is_its) == 0) input_.despawn.push_back(bot);
  std::erase_if(input_.set, is_its);
  std::erase_if(input_.results, is_its);
  std::erase_if(input_.events, is_its);
}

void BotBrains::set(AgentId bot, std::string_view key, Value value) {
  if (const auto kept = expected_.find(bot); kept != expected_.end()) {
    kept->second.vars[std::string(key)] = std::move(value);
    return;
  }
  const auto next = static_cast<std::uint32_t>(input_.assignments.size());
  const AgentVars* last = input_.set.empty() ? nullptr : &input_.set.back();
  if (!last || last->agent != bot || last->vars.first + last->vars.count != next)
    input_.set.push_back({bot, {next, 0}});
  ++input_.set.back().vars.count;
  input_.assignments.push_back({input_.names.intern(key), std::move(value)});
}

void BotBrains::send_event(AgentId bot, std::string_view name, Value data) {
  if (const auto kept = expected_.find(bot); kept != expected_.end()) {
    kept->second.events.emplace_back(name, std::move(data));
    return;
  }
  input_.events.push_back({EventInput::To::kAgent, bot, 0, input_.names.intern(name), std::move(data)});
}

void BotBrains::end_command(AgentId bot, CommandId command, bool success, Value values) {
  input_.results.push_back({bot, command, success, std::move(values)});
}

void BotBrains::see(EntityId entity, const Value& facts) {
  std::map<InputName, Value>& known = sightings_[entity];
  for (const MapEntry& fact : facts.as_map()) known[input_.names.intern(to_text(fact.key))] = fact.value;
}

// A tick forgets before it learns, so an entity that is seen again afterwards starts anew.
void BotBrains::forget(EntityId entity) {
  sightings_.erase(entity);
  input_.forget.push_back(entity);
}

// Neighbours that have the same keys share a block.
void BotBrains::add_sightings() {
  const auto same_key = [](const Column& column, const auto& fact) { return column.key == fact.first; };
  for (auto& [entity, facts] : sightings_) {
    if (input_.entities.empty() || !std::ranges::equal(input_.entities.back().columns, facts, same_key)) {
      ColumnBlock& added = input_.entities.emplace_back();
      for (const auto& fact : facts) added.columns.push_back({fact.first});
    }
    ColumnBlock& block = input_.entities.back();
    block.ids.push_back(entity);
    for (Column& column : block.columns) column.values.push_back(std::move(facts[column.key]));
  }
  sightings_.clear();
}

const TickOutput& BotBrains::tick(double seconds) {
  input_.time = micros_from_seconds(seconds).value_or(kLatestTime);
  add_sightings();
  return world_->tick(std::exchange(input_, {}));
}

}  // namespace brainyard::swarm
