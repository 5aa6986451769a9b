// The skirmish workload from the game's side: what each agent perceives, and what it should do about it. The
// right answer is worked out here with plain ifs, and shares nothing with the engine.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/value/ids.hpp"

namespace brainyard::swarm {

constexpr std::array<std::string_view, 4> kActions = {"flee", "attack", "chase", "wander"};

struct CommandCounts {
  std::array<std::uint64_t, kActions.size()> expected{};
  std::array<std::uint64_t, kActions.size()> received{};
  std::uint64_t unexpected = 0;  // Commands that were not due from that agent in that tick.

  bool right() const { return received == expected && unexpected == 0; }
};

struct Perception {
  double hp = 0;
  double dist = 0;
};

// Agents are numbered from 0, and ticks from 1.
class Skirmish {
 public:
  explicit Skirmish(std::size_t agents) : next_turn_(agents), due_(agents, kNothing) {}

  // Also notes which command is due from the agent.
  Perception perceive(TickNumber tick, AgentId agent);
  // Holds a command against what is due.
  void check(AgentId agent, std::string_view action);

  const CommandCounts& counts() const { return counts_; }

 private:
  enum Action : std::uint8_t { kFlee, kAttack, kChase, kWander, kNothing };

  Action decide(AgentId agent, TickNumber tick, double hp, double dist);

  std::vector<TickNumber> next_turn_;
  std::vector<Action> due_;
  CommandCounts counts_;
};

}  // namespace brainyard::swarm
