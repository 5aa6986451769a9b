// The brains of a thread's bots: one world of the engine, and what it is to hear in its next tick.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard::swarm {

// Wherever the world runs: in the bots' own thread, or in a server that the console can look into.
class BrainWorld {
 public:
  virtual ~BrainWorld() = default;

  // Valid until the next tick.
  virtual const TickOutput& tick(TickInput input) = 0;
};

class BotBrains {
 public:
  // Each brain runs in one tick of every `phases`, so that the bots do not all act at the same moment.
  BotBrains(std::shared_ptr<BrainWorld> world, std::uint32_t phases)
      : world_(std::move(world)), phases_(phases) {}

  // Until add(), what is set for the bot or sent to it is kept.
  void expect(AgentId bot, const Value& vars);
  void add(AgentId bot, std::string_view tree);
  // Also for a bot that was only expected.
  void remove(AgentId bot);
  void set(AgentId bot, std::string_view key, Value value);
  void send_event(AgentId bot, std::string_view name, Value data);
  void end_command(AgentId bot, CommandId command, bool success, Value values);

  // Entities belong to the world, so all of the thread's bots share them.
  void see(EntityId entity, const Value& facts);
  void forget(EntityId entity);

  // Valid until the next tick.
  const TickOutput& tick(double seconds);

 private:
  struct Expected {
    std::map<std::string, Value> vars;
    std::vector<std::pair<std::string, Value>> events;
  };

  void add_sightings();

  std::shared_ptr<BrainWorld> world_;
  std::uint32_t phases_;
  TickInput input_;
  std::unordered_map<AgentId, Expected> expected_;
  std::map<EntityId, std::map<InputName, Value>> sightings_;  // Many bots may report the same one.
};

}  // namespace brainyard::swarm
