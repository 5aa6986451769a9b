// What a world stores, as the limit world_bytes counts it.
//
// That is its agents and entities, and every string, list, map, named variable, awaited command and queued
// event that they hold. A value counts once for each holder, even where they share its memory, so the count
// depends only on the world's state. Columns of plain numbers are left out: their size is fixed by the trees.
//
// WorldState::stored_bytes follows each change. It may miss something that was freed, but never something
// that was added. It is counted afresh before it can decide anything, so a restored world decides alike.
#pragma once

#include "core/engine/world_state.hpp"

namespace brainyard {

constexpr std::uint64_t kAgentBytes = 64;

// For QueuedEvent::bytes.
std::uint32_t share_of_event(const Value& name, const Value& data, std::size_t receivers);

std::uint64_t stored_bytes_of(const PendingCommand& request);
std::uint64_t stored_bytes_of(std::span<const QueuedEvent> events);
std::uint64_t stored_bytes_of(const AgentExtras& extras);
std::uint64_t stored_bytes_of(Location at);
// Looks at every agent and entity.
std::uint64_t count_stored_bytes(const WorldState& world);

// How much the coming tick may add.
ByteRoom room_for_tick(WorldState& world);

}  // namespace brainyard
