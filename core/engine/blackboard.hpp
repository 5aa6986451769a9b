// Writes to an agent's own variables, within its limit. The game and the agent's nodes both come this way.
#pragma once

#include <string>

#include "core/engine/chunk.hpp"
#include "core/engine/world_facts.hpp"

namespace brainyard {

Variables::Outcome write_boxed_or_unslotted(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                            const Value& value, const Limits& limits);

// `key` is needed only without a slot.
inline Variables::Outcome write_variable(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                         const Value& value, const Limits& limits) {
  if (slot == kNoSlot || value.is_boxed() || chunk.vars[slot][row].is_boxed()) {
    return write_boxed_or_unslotted(chunk, row, slot, key, value, limits);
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
std::string blackboard_too_large(std::string_view key, const Limits& limits);
std::string group_too_large(std::string_view key, const Limits& limits);

}  // namespace brainyard
