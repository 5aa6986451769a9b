#include "core/engine/blackboard.hpp"

#include <fmt/core.h>

namespace brainyard {

Variables::Outcome write_boxed_or_unslotted(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                            const Value& value, const Limits& limits) {
  if (slot == kNoSlot) {
    if (value.is_null() && !chunk.find_extras(row)) return Variables::Outcome::kUnchanged;
    AgentExtras& extras = chunk.extras(row);
    return extras.unslotted.set(
        key, value, limits.blackboard_bytes - std::min(extras.boxed_bytes, limits.blackboard_bytes));
  }
  const Value& old = chunk.vars[slot][row];
  if (old.type() == value.type() && old == value) return Variables::Outcome::kUnchanged;
  if (old.bytes() != value.bytes()) {
    AgentExtras& extras = chunk.extras(row);
    const std::uint64_t boxed = extras.boxed_bytes - old.bytes() + value.bytes();
    if (boxed > extras.boxed_bytes && boxed + extras.unslotted.bytes() > limits.blackboard_bytes) {
      return Variables::Outcome::kTooLarge;
    }
    extras.boxed_bytes = boxed;
  }
  chunk.vars.writable(slot)[row] = value;
  return Variables::Outcome::kChanged;
}

void move_into_slots(Chunk& chunk, const WorldFacts& world) {
  if (!chunk.has_extras()) return;
  chunk.occupied.for_each([&](Row row) {
    AgentExtras* extras = chunk.find_extras(row);
    if (!extras) return;
    for (auto next = extras->unslotted.begin(); next != extras->unslotted.end();) {
      const auto& entry = *next++;
      const Slot slot = world.find_slot(entry.first);
      if (slot == kNoSlot) continue;
      chunk.vars.writable(slot)[row] = entry.second;
      extras->boxed_bytes += entry.second.bytes();
      extras->unslotted.set(world.key_of(slot), {});
    }
  });
}

void move_out_of_slot(Chunk& chunk, Slot slot, std::string_view key) {
  chunk.occupied.for_each([&](Row row) {
    if (chunk.vars[slot][row].is_null()) return;
    const Value moved = std::exchange(chunk.vars.writable(slot)[row], {});
    AgentExtras& extras = chunk.extras(row);
    extras.boxed_bytes -= moved.bytes();
    extras.unslotted.set(key, moved);
  });
}

std::string too_large(std::string_view key, std::string_view holder, std::string_view limit,
                      std::uint64_t most) {
  return fmt::format("'{:.100}' would take {} past the limit {} ({})", key, holder, limit, most);
}

std::string blackboard_too_large(std::string_view key, const Limits& limits) {
  return too_large(key, "the blackboard", "blackboard_bytes", limits.blackboard_bytes);
}

std::string group_too_large(std::string_view key, const Limits& limits) {
  return too_large(key, "the group's variables", "shared_bytes", limits.shared_bytes);
}

}  // namespace brainyard
