// The brains of a thread's bots: one world of the engine, and what it is to hear in its next tick.
#pragma once

#include "core/engine/world.hpp"

namespace brainyard::swarm {

class BotBrains {
 public:
  // Each brain runs in one tick of every `phases`, so that the bots do not all act at the same moment.
  BotBrains(std::shared_ptr<const Library> library, std::uint64_t seed, std::size_t workspace,
            std::uint32_t phases)
      : world_(std::move(library), seed), workspace_(workspace), phases_(phases) {}

  void add(AgentId bot, std::string_view tree, const Value& vars);
  void remove(AgentId bot);
  void set(AgentId bot, std::string_view key, Value value);
  void send_event(AgentId bot, std::string_view name, Value data);
  void end_command(AgentId bot, CommandId command, bool success, Value values);

  // Valid until the next tick.
  const TickOutput& tick(double seconds);

 private:
  World world_;
  Workspace workspace_;
  std::uint32_t phases_;
  TickInput input_;
  TickOutput output_;
};

}  // namespace brainyard::swarm
