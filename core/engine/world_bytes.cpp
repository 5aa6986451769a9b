#include "core/engine/world_bytes.hpp"

#include <algorithm>

#include "core/engine/outline.hpp"

namespace brainyard {

std::uint64_t stored_bytes_of(const PendingCommand& request) {
  return request_bytes(request.arguments) + request.values.footprint();
}

std::uint32_t share_of_event(const Value& name, const Value& data, std::size_t receivers) {
  const std::uint64_t content = name.bytes() + data.footprint();
  const std::uint64_t share = (content + receivers - 1) / receivers;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(sizeof(QueuedEvent) + share, UINT32_MAX));
}

std::uint64_t stored_bytes_of(std::span<const QueuedEvent> events) {
  std::uint64_t bytes = 0;
  for (const QueuedEvent& event : events) bytes += event.bytes;
  return bytes;
}

std::uint64_t stored_bytes_of(const AgentExtras& extras) {
  std::uint64_t bytes = extras.unslotted.footprint() + stored_bytes_of(extras.events);
  for (const PendingCommand& request : extras.requests) {
    // One whose node a reload has removed is not saved, so it must not count.
    if (request.id != 0 && request.node != kNoNode) bytes += stored_bytes_of(request);
  }
  return bytes;
}

std::uint64_t stored_bytes_of(Location at) {
  const AgentExtras* extras = at.chunk->find_extras(at.row);
  return kAgentBytes + at.chunk->vars.footprint(at.row) + at.chunk->cells.footprint(at.row) +
         (extras ? stored_bytes_of(*extras) : 0);
}

std::uint64_t count_stored_bytes(const WorldState& world) {
  std::uint64_t bytes = world.shared.footprint();
  for (const auto& group : world.groups) bytes += group.second.vars.footprint();
  for (const auto& tree : world.trees) bytes += stored_bytes_of(tree.second.ignored_events);
  for (Entities::Place place = 0; place < world.entities.size(); ++place)
    bytes += world.entities.footprint(place);
  world.for_each_chunk([&bytes](const Chunk& chunk) {
    bytes += chunk.size() * kAgentBytes + chunk.vars.footprint() + chunk.cells.footprint();
    if (!chunk.has_extras()) return;
    chunk.occupied.for_each([&](Row row) {
      if (const AgentExtras* extras = chunk.find_extras(row)) bytes += stored_bytes_of(*extras);
    });
  });
  return bytes;
}

// No tick may add more than half the limit. So the exact count matters only in a world that is over half
// full.
ByteRoom room_for_tick(WorldState& world) {
  const auto limit = static_cast<std::int64_t>(std::min(world.library->limits.world_bytes, kNoLimit));
  // A host that is short of memory needs the exact count too.
  if (world.stored_bytes > std::min(limit / 2, static_cast<std::int64_t>(world.memory_room)))
    world.stored_bytes = static_cast<std::int64_t>(count_stored_bytes(world));
  const std::int64_t room = std::clamp<std::int64_t>(limit - world.stored_bytes, 0, limit - limit / 2);
  return {static_cast<std::int64_t>(std::min<std::uint64_t>(room, world.memory_room))};
}

}  // namespace brainyard
