#include "tools/swarm/skirmish.hpp"

#include <algorithm>
#include <utility>

namespace brainyard::swarm {

Perception Skirmish::perceive(TickNumber tick, AgentId agent) {
  constexpr std::uint64_t kPrime = 1000003;
  const std::uint64_t x = (agent * 7919 + (tick + agent) / 8 * 104729) % kPrime;
  const std::uint64_t hash = x * x % kPrime;
  const std::uint64_t tenths = hash / 96 % 200;
  const Perception seen{static_cast<double>(5 + hash % 96), static_cast<double>(tenths) / 10};
  due_[agent] = decide(agent, tick, seen.hp, seen.dist);
  if (due_[agent] != kNothing) ++counts_.expected[due_[agent]];
  return seen;
}

// A tick is one second. The tick in which a wait ends also ends the tree, which starts again on the next.
Skirmish::Action Skirmish::decide(AgentId agent, TickNumber tick, double hp, double dist) {
  if (tick < next_turn_[agent]) return kNothing;
  if (hp < 20) {
    next_turn_[agent] = tick + 3 + 1;
    return kFlee;
  }
  if (dist <= 1.5) {
    next_turn_[agent] = tick + 2 + 1;
    return kAttack;
  }
  return dist <= 10 ? kChase : kWander;
}

void Skirmish::check(AgentId agent, std::string_view action) {
  const auto known =
      static_cast<Action>(std::find(kActions.begin(), kActions.end(), action) - kActions.begin());
  if (known != kNothing) ++counts_.received[known];
  const bool was_due = agent < due_.size() && std::exchange(due_[agent], kNothing) == known;
  counts_.unexpected += known == kNothing || !was_due;
}

}  // namespace brainyard::swarm
