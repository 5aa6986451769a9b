// Writes what the game perceives into blackboards, and wakes the agents that were waiting on it.
#include <cstring>

#include "core/engine/blackboard.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard {
namespace {

// The top bit of the result says whether any is boxed: only a box's tag overflows into it.
std::uint64_t box_marks(const Value* values, std::size_t count) {
  std::uint64_t marks = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t bits = values[index].bits();
    marks |= (bits + (1ULL << 50)) & ~bits;
  }
  return marks;
}

void wake_where_changed(Chunk& chunk, const ColumnWrite& write, const Value* old, const Value* fresh) {
  for (std::size_t index = 0; index < write.count; ++index) {
    const auto row = static_cast<Row>(write.row + index);
    if (!chunk.awake.has(row) && old[index].bits() != fresh[index].bits()) chunk.wake(row);
  }
}

}  // namespace

void perceive(Chunk& chunk, Row row, Slot slot, std::string_view key, const Value& value,
              const Limits& limits, TickReport& report) {
  const Variables::Outcome outcome = write_variable(chunk, row, slot, key, value, limits);
  if (outcome == Variables::Outcome::kChanged && chunk.program().watches(slot)) chunk.wake(row);
  if (outcome == Variables::Outcome::kTooLarge) {
    add_error(report, limits, {ErrorCode::kLimit, chunk.ids[row], blackboard_too_large(key, limits)});
  }
}

void write_columns(const WorldState& world, Chunk& chunk, TickReport& report) {
  const TickInput& input = *world.progress.input;
  for (const ColumnWrite& write : chunk.writes) {
    for (const Column& column : input.columns[write.block].columns) {
      const std::string& key = input.names[column.key];
      if (is_group_key(key)) continue;
      const Slot slot = world.progress.slots[column.key];
      const Value* fresh = column.values.data() + write.first;
      if (slot != kNoSlot && write.count > 1) {
        Value* held = chunk.vars.writable(slot) + write.row;
        if ((box_marks(fresh, write.count) | box_marks(held, write.count)) >> 63 == 0) {
          if (chunk.program().watches(slot)) wake_where_changed(chunk, write, held, fresh);
          std::memcpy(static_cast<void*>(held), fresh, write.count * sizeof(Value));
          continue;
        }
      }
      for (Row index = 0; index < write.count; ++index) {
        perceive(chunk, write.row + index, slot, key, fresh[index], world.library->limits, report);
      }
    }
  }
  chunk.writes.clear();
}

}  // namespace brainyard
