// What rules 2 changes outside the nodes: `reset`, `paused`, and when events and results count as arriving.
#pragma once

#include "core/engine/chunk.hpp"
#include "core/engine/world_facts.hpp"

namespace brainyard {

// For an agent that runs nothing: after a Restart, or under rules 2 after a reset or being given a tree.
void forget_events_and_memory(Chunk& chunk, Row row);

// Moves a paused agent's timers on by the time that it has been paused, and gives its unseen events the tick
// on which it will see them. Call it before and after changing the agent's settings or program.
void update_skipped_time(const WorldFacts& world, Chunk& chunk, Row row);

// The first tick, from `tick` on, that `every`, `paused` and `enabled` do not skip; far off if there is none.
// Events carry this tick, so nodes can tell which ones came since the agent's previous tick.
inline std::int64_t first_tick_to_run(const AgentExtras& settings, AgentId id, std::int64_t tick) {
  if (settings.paused || !settings.enabled) return 4 * kLatestTime;
  if (settings.every == 1) return tick;
  const std::uint64_t every = settings.every;
  const std::uint64_t past = (static_cast<std::uint64_t>(tick) % every + id % every) % every;
  return tick + static_cast<std::int64_t>((every - past) % every);
}

// Under rules 2, tells the nodes above `node` that the game has answered its command.
void announce_result(const WorldFacts& world, Chunk& chunk, Row row, NodeIndex node);

}  // namespace brainyard
