#include "tools/swarm/skirmish.hpp"

#include <algorithm>

namespace brainyard::swarm {

void Skirmish::perceive(TickNumber tick, AgentId first, std::size_t count, TickInput& changes) {
  changes.time = static_cast<Micros>(tick) * 1000000;
  changes.columns.resize(1);
  ColumnBlock& block = changes.columns.front();
  block.ids.resize(count);
  block.columns.resize(2);
  Column& hps = block.columns[0];
  Column& dists = block.columns[1];
  hps.key = changes.names.intern("hp");
  dists.key = changes.names.intern("dist");
  hps.values.resize(count);
  dists.values.resize(count);

  constexpr std::uint64_t kPrime = 1000003;
  for (std::size_t row = 0; row < count; ++row) {
    const AgentId agent = first + row;
    const std::uint64_t x = (agent * 7919 + (tick + agent) / 8 * 104729) % kPrime;
    const std::uint64_t hash = x * x % kPrime;
    const std::uint64_t tenths = hash / 96 % 200;
    const auto hp = static_cast<double>(5 + hash % 96);
    const double dist = static_cast<double>(tenths) / 10;
    block.ids[row] = agent;
    hps.values[row] = Value::number(hp);
    dists.values[row] = Value::number(dist);
    due_[agent] = decide(agent, tick, hp, dist);
    if (due_[agent] != kNothing) ++counts_.expected[due_[agent]];
  }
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

void Skirmish::check(const TickOutput& output) {
  std::vector<Action> actions;  // By word.
  for (const CommandBatch& batch : output.batches) {
    actions.resize(output.words->size() + batch.own_words.size());
    for (Word word = 0; word < actions.size(); ++word) {
      const auto* known = std::find(kActions.begin(), kActions.end(), output.text_of(batch, word));
      actions[word] = static_cast<Action>(known - kActions.begin());
    }
    for (const Command& command : batch.commands) {
      const Action action = command.action == kCancel ? kNothing : actions[command.action];
      if (action != kNothing) ++counts_.received[action];
      const bool was_due =
          command.agent < due_.size() && std::exchange(due_[command.agent], kNothing) == action;
      counts_.unexpected += action == kNothing || !was_due;
    }
  }
}

}  // namespace brainyard::swarm
