#include "tools/bots/brains.hpp"

#include "core/value/text.hpp"

namespace brainyard::swarm {

void BotBrains::add(AgentId bot, std::string_view tree, const Value& vars) {
  input_.spawn.push_back({bot, input_.names.intern(tree), {}, std::nullopt, phases_});
  set(bot, "bot", Value::unsigned_integer(bot));
  for (const MapEntry& entry : vars.as_map()) set(bot, to_text(entry.key), entry.value);
}

// What was meant for this brain must not reach the one that the bot gets on coming back.
void BotBrains::remove(AgentId bot) {
  const auto is_its = [bot](const auto& change) { return change.agent == bot; };
  if (std::erase_if(input_.spawn, is_its) == 0) input_.despawn.push_back(bot);
  std::erase_if(input_.set, is_its);
  std::erase_if(input_.results, is_its);
  std::erase_if(input_.events, is_its);
}

void BotBrains::set(AgentId bot, std::string_view key, Value value) {
  const auto next = static_cast<std::uint32_t>(input_.assignments.size());
  const AgentVars* last = input_.set.empty() ? nullptr : &input_.set.back();
  if (!last || last->agent != bot || last->vars.first + last->vars.count != next)
    input_.set.push_back({bot, {next, 0}});
  ++input_.set.back().vars.count;
  input_.assignments.push_back({input_.names.intern(key), std::move(value)});
}

void BotBrains::send_event(AgentId bot, std::string_view name, Value data) {
  input_.events.push_back({EventInput::To::kAgent, bot, 0, input_.names.intern(name), std::move(data)});
}

void BotBrains::end_command(AgentId bot, CommandId command, bool success, Value values) {
  input_.results.push_back({bot, command, success, std::move(values)});
}

const TickOutput& BotBrains::tick(double seconds) {
  input_.time = micros_from_seconds(seconds).value_or(kLatestTime);
  world_.tick(input_, output_, workspace_);
  input_ = {};
  return output_;
}

}  // namespace brainyard::swarm
