#include "core/engine/blackboard.hpp"

#include <fmt/core.h>

namespace brainyard {

Variables::Outcome write_boxed_or_unslotted(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                            const Value& value, const Limits& limits, ByteRoom& room) {
  if (slot == kNoSlot) {
    if (value.is_null() && !chunk.find_extras(row)) return Variables::Outcome::kUnchanged;
    AgentExtras& extras = chunk.extras(row);
    return extras.unslotted.set(
        key, value, limits.blackboard_bytes - std::min(extras.boxed_bytes, limits.blackboard_bytes), room);
  }
  const Value& old = chunk.vars[slot][row];
  if (old.type() == value.type() && old == value) return Variables::Outcome::kUnchanged;
  if (value.bytes() > old.bytes()) {
    const AgentExtras& extras = chunk.extras(row);
    if (extras.boxed_bytes - old.bytes() + value.bytes() + extras.unslotted.bytes() > limits.blackboard_bytes)
      return Variables::Outcome::kTooLarge;
  }
  if (!room.replace(old.footprint(), value.footprint())) return Variables::Outcome::kNoRoom;
  if (value.bytes() != old.bytes()) chunk.extras(row).boxed_bytes += value.bytes() - old.bytes();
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

std::string no_room_for(std::string_view what, const Limits& limits) {
  return fmt::format(
      "the world has no room for {}, under the limit world_bytes ({}) or the server's bound on memory", what,
      limits.world_bytes);
}

std::string write_refusal(Variables::Outcome outcome, std::string_view key, std::string_view holder,
                          std::uint64_t Limits::*limit, const Limits& limits) {
  if (outcome == Variables::Outcome::kNoRoom) return no_room_for(fmt::format("'{:.100}'", key), limits);
  return too_large(key, holder, limit == &Limits::shared_bytes ? "shared_bytes" : "blackboard_bytes",
                   limits.*limit);
}

std::string blackboard_refusal(Variables::Outcome outcome, std::string_view key, const Limits& limits) {
  return write_refusal(outcome, key, "the blackboard", &Limits::blackboard_bytes, limits);
}

std::string group_refusal(Variables::Outcome outcome, std::string_view key, const Limits& limits) {
  return write_refusal(outcome, key, "the group's variables", &Limits::shared_bytes, limits);
}

}  // namespace brainyard
