// Writes what the game perceives into blackboards, and wakes the agents that were waiting on it.
#include <cstring>

#include "core/engine/blackboard.hpp"
#include "core/engine/world_state.hpp"
#include "core/value/holds_box.hpp"
#include "core/value/prefetch.hpp"

namespace brainyard {
namespace {

// Beyond this, the processor's own prefetching keeps up.
constexpr std::size_t kMostPrefetchedRows = 64;
constexpr std::int32_t kMostPrefetchedWords = 8;

void wake_where_changed(Chunk& chunk, const ColumnWrite& write, const Value* old, const Value* fresh) {
  for (std::size_t index = 0; index < write.count; ++index) {
    const auto row = static_cast<Row>(write.row + index);
    if (!chunk.awake.has(row) && old[index].bits() != fresh[index].bits()) chunk.wake(row);
  }
}

// For agents that lie apart in the block, as they do when it mixes trees.
void prefetch_scattered(const Value* fresh, const Value* old, std::span<const ColumnWrite> writes) {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  const bool boxes = fresh[writes.front().first].is_boxed();
  for (const ColumnWrite& write : writes) {
    __builtin_prefetch(fresh + write.first);
    __builtin_prefetch(old + write.row);
    if (!boxes) continue;
    prefetch_contents(fresh[write.first]);
    prefetch_contents(old[write.row]);
  }
}

void write_column(const WorldState& world, Chunk& chunk, const Column& column,
                  std::span<const ColumnWrite> writes, JobOutput& output) {
  const Slot slot = world.progress.slots[column.key];
  Value* const values = slot == kNoSlot ? nullptr : chunk.vars.writable(slot);
  const bool watched = chunk.program().watches(slot);
  if (values && writes.size() > kMostPrefetchedRows) prefetch_scattered(column.values.data(), values, writes);
  for (const ColumnWrite& write : writes) {
    const Value* fresh = column.values.data() + write.first;
    if (values && write.count == 1 && !fresh->is_boxed() && !values[write.row].is_boxed()) {
      if (watched && !chunk.awake.has(write.row) && values[write.row].bits() != fresh->bits())
        chunk.wake(write.row);
      std::memcpy(static_cast<void*>(values + write.row), static_cast<const void*>(fresh), sizeof(Value));
    } else if (values && !holds_box(fresh, write.count) && !holds_box(values + write.row, write.count)) {
      if (watched) wake_where_changed(chunk, write, values + write.row, fresh);
      std::memcpy(static_cast<void*>(values + write.row), static_cast<const void*>(fresh),
                  write.count * sizeof(Value));
    } else {
      for (Row index = 0; index < write.count; ++index) {
        perceive(chunk, write.row + index, slot, world.progress.input->names[column.key], fresh[index],
                 world.library->limits, output.report, output.room_for_columns);
      }
    }
  }
}

}  // namespace

void perceive(Chunk& chunk, Row row, Slot slot, std::string_view key, const Value& value,
              const Limits& limits, TickReport& report, ByteRoom& room) {
  const Variables::Outcome outcome = write_variable(chunk, row, slot, key, value, limits, room);
  if (outcome == Variables::Outcome::kChanged && chunk.program().watches(slot)) chunk.wake(row);
  if (Variables::refused(outcome)) {
    add_error(report, limits, {ErrorCode::kLimit, chunk.ids[row], blackboard_refusal(outcome, key, limits)});
  }
}

void prefetch_columns(const WorldState& world, const Chunk& chunk) {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  if (chunk.writes.size() > kMostPrefetchedRows) return;
  const Program& program = chunk.program();
  for (const ColumnWrite& write : chunk.writes) {
    bool may_wake = false;
    for (const Column& column : world.progress.input->columns[write.block].columns) {
      const Slot slot = world.progress.slots[column.key];
      if (slot != kNoSlot) __builtin_prefetch(chunk.vars[slot] + write.row);
      may_wake |= program.watches(slot);
    }
    if (!may_wake) continue;
    __builtin_prefetch(chunk.ids.data() + write.row);  // For its commands.
    for (WordCell cell; cell.index < std::min(program.passing_words, kMostPrefetchedWords); ++cell.index) {
      if (cell.index != kRandomStream.index && cell.index != kLastCommandId.index)
        __builtin_prefetch(chunk.words(cell) + write.row);
    }
  }
}

void write_columns(const WorldState& world, Chunk& chunk, JobOutput& output) {
  const TickInput& input = *world.progress.input;
  for (auto first = chunk.writes.begin(); first != chunk.writes.end();) {
    const std::uint32_t block = first->block;
    const auto end = std::find_if(first, chunk.writes.end(),
                                  [block](const ColumnWrite& write) { return write.block != block; });
    for (const Column& column : input.columns[block].columns) {
      if (!is_group_key(input.names[column.key])) write_column(world, chunk, column, {first, end}, output);
    }
    first = end;
  }
  chunk.writes.clear();
}

}  // namespace brainyard
