// Writes to an agent's own variables, within its limit. The game and the agent's nodes both come this way.
#pragma once

#include <string>

#include "core/engine/chunk.hpp"
#include "core/engine/world_facts.hpp"

namespace brainyard {

// Counts the bytes of a value that is about to replace `old` in one of the agent's columns, unless they would
// pass a limit.
inline Variables::Outcome count_replacement(Chunk& chunk, Row row, const Value& old, const Value& value,
                                            const Limits& limits, ByteRoom& room) {
  std::uint32_t& held = chunk.variable_bytes()[row];
  const std::uint64_t bytes = held - old.bytes() + value.bytes();
  if (bytes > held && bytes > limits.blackboard_bytes) return Variables::Outcome::kTooLarge;
  if (!room.replace(old.footprint(), value.footprint())) return Variables::Outcome::kNoRoom;
  held = static_cast<std::uint32_t>(bytes);
  return Variables::Outcome::kChanged;
}

Variables::Outcome write_boxed_or_unslotted(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                            const Value& value, const Limits& limits, ByteRoom& room);

// `key` is needed only without a slot.
inline Variables::Outcome write_variable(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                         const Value& value, const Limits& limits, ByteRoom& room) {
  if (slot == kNoSlot || value.is_boxed() || chunk.vars[slot][row].is_boxed()) {
    return write_boxed_or_unslotted(chunk, row, slot, key, value, limits, room);
  }
  if (chunk.vars[slot][row].bits() == value.bits()) return Variables::Outcome::kUnchanged;
  chunk.vars.writable(slot)[row] = value;
  return Variables::Outcome::kChanged;
}

// Moves the values of keys that have gained slots out of the agents' unslotted variables.
void move_into_slots(Chunk& chunk, const WorldFacts& world);
void move_out_of_slot(Chunk& chunk, Slot slot, std::string_view key);

// "'hp' would take the blackboard past the limit blackboard_bytes (1048576)"
std::string too_large(std::string_view key, std::string_view holder, std::string_view limit,
                      std::uint64_t most);
// "the world has no room for an agent, under the limit world_bytes (4294967296) or ..."
std::string no_room_for(std::string_view what, const Limits& limits);
// Why a write was refused: too_large() for its holder's own limit, or no_room_for().
std::string write_refusal(Variables::Outcome outcome, std::string_view key, std::string_view holder,
                          std::uint64_t Limits::*limit, const Limits& limits);
std::string blackboard_refusal(Variables::Outcome outcome, std::string_view key, const Limits& limits);
std::string group_refusal(Variables::Outcome outcome, std::string_view key, const Limits& limits);

}  // namespace brainyard
