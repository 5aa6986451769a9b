#include "core/engine/blackboard.hpp"

#include <fmt/core.h>

namespace brainyard {

Variables::Outcome write_boxed_or_unslotted(Chunk& chunk, Row row, Slot slot, std::string_view key,
                                            const Value& value, const Limits& limits, ByteRoom& room) {
  if (slot == kNoSlot) {
    if (value.is_null() && !chunk.find_extras(row)) return Variables::Outcome::kUnchanged;
    std::uint32_t& held = chunk.variable_bytes()[row];
    Variables& unslotted = chunk.extras(row).unslotted;
    const std::uint64_t in_columns = held - unslotted.bytes();
    const Variables::Outcome outcome = unslotted.set(
        key, value, limits.blackboard_bytes - std::min(in_columns, limits.blackboard_bytes), room);
    held = static_cast<std::uint32_t>(in_columns + unslotted.bytes());
    return outcome;
  }
  const Value& old = chunk.vars[slot][row];
  if (old.is_view() && old.shape() == value.shape())
    return overwrite_view(old, value) ? Variables::Outcome::kChanged : Variables::Outcome::kUnchanged;
  if (old.bits() >> 48 == value.bits() >> 48 && old == value) return Variables::Outcome::kUnchanged;
  const Variables::Outcome outcome = count_replacement(chunk, row, old, value, limits, room);
  if (!Variables::refused(outcome)) chunk.vars.put(slot, row, value);
  return outcome;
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
      chunk.vars.put(slot, row, entry.second);
      chunk.variable_bytes()[row] -= Variables::cost(entry.first, entry.second) - entry.second.bytes();
      extras->unslotted.set(world.key_of(slot), {});
    }
  });
}

void move_out_of_slot(Chunk& chunk, Slot slot, std::string_view key) {
  chunk.occupied.for_each([&](Row row) {
    if (chunk.vars[slot][row].is_null()) return;
    Value& value = chunk.vars.writable(slot)[row];
    chunk.extras(row).unslotted.set(key, value);
    chunk.variable_bytes()[row] += Variables::cost(key, value) - value.bytes();
    value = {};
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
