// Writes what the game perceives into blackboards, and wakes the agents that were waiting on it.
#include <cstring>

#include "core/engine/blackboard.hpp"
#include "core/engine/world_state.hpp"
#include "core/value/holds_box.hpp"

namespace brainyard {
namespace {

// Beyond this, the processor's own prefetching keeps up.
constexpr std::size_t kMostPrefetchedRows = 64;
constexpr std::int32_t kMostPrefetchedWords = 8;

// One column of a block, on its way into one chunk. What has the type of the value that it replaces is copied
// as bits. Anything else goes through perceive().
class ColumnWriter {
 public:
  ColumnWriter(const WorldState& world, Chunk& chunk, const Column& column, JobOutput& output)
      : chunk_(chunk),
        output_(output),
        limits_(world.library->limits),
        key_(world.progress->input->names[column.key]),
        slot_(world.progress->slots[column.key]),
        fresh_(column.values.data()),
        values_(slot_ == kNoSlot ? nullptr : chunk.vars.writable(slot_)),
        watched_(chunk.program().watches(slot_)) {}

  // `upcoming` is the column to be written next, whose scattered values are fetched meanwhile.
  void write(std::span<const ColumnWrite> writes, const Value* upcoming) {
    Scattered scattered;
    const Value* const fresh = fresh_;
    for (std::size_t next = 0; next < writes.size();) {
      const ColumnWrite run = writes[next];
      std::size_t count = 0;
      if (run.count == 1) {
        const std::span<const ColumnWrite> singles =
            writes.subspan(next, std::min(writes.size() - next, kChunkRows));
        for (; count < singles.size() && singles[count].count == 1; ++count) {
          __builtin_prefetch(upcoming + singles[count].first);
          scattered[count] = {fresh[singles[count].first].bits(), singles[count].row};
        }
        next += count;
      } else {
        ++next;
        if (copy_plain_run(run)) continue;
        for (; count < run.count; ++count)
          scattered[count] = {fresh[run.first + count].bits(), static_cast<Row>(run.row + count)};
      }
      prefetch_views(scattered, count);
      write_scattered(scattered, count);
    }
  }

 private:
  // All the new values are fetched before any is written, so that their cache misses overlap.
  struct Item {
    std::uint64_t bits;
    Row row;
  };
  using Scattered = std::array<Item, kChunkRows>;

  static void copy_bits(Value* to, const void* from, std::size_t count) {
    std::memcpy(static_cast<void*>(to), from, count * sizeof(Value));
  }

  [[gnu::always_inline]] static void prefetch_views(const Scattered& items, std::size_t count) {
    if (!Borrowed(items[0].bits)->is_view()) return;
    for (std::size_t at = 0; at < count; ++at)
      __builtin_prefetch(reinterpret_cast<const void*>(items[at].bits & ~Value::kShapeMask));
  }

  bool is_asleep_on_it(Row row) const { return watched_ && !chunk_.awake.has(row); }

  bool copy_plain_run(const ColumnWrite& write) {
    const Value* const fresh = fresh_ + write.first;
    if (!values_ || fresh->is_boxed() || holds_box(fresh, write.count) ||
        holds_box(values_ + write.row, write.count))
      return false;
    for (std::size_t at = 0; watched_ && at < write.count; ++at) {
      const auto row = static_cast<Row>(write.row + at);
      if (!chunk_.awake.has(row) && values_[row].bits() != fresh[at].bits()) chunk_.wake(row);
    }
    copy_bits(values_ + write.row, fresh, write.count);
    return true;
  }

  void write_scattered(const Scattered& items, std::size_t count) {
    for (std::size_t at = 0; at < count;) {
      const Borrowed value(items[at].bits);
      const std::size_t end = !values_                                 ? at
                              : !value->is_boxed()                     ? copy_plain(items, at, count)
                              : value->is_view()                       ? copy_views(items, at, count)
                              : value->shape() == Value::kLastingShape ? copy_strings(items, at, count)
                                                                       : at;
      if (end == at)
        perceive(chunk_, items[at].row, slot_, key_, *value, limits_, output_.report,
                 output_.room_for_columns);
      at = std::max(end, at + 1);
    }
  }

  // These three go on for as long as the new and old values are of their kind, and say where they stopped.

  std::size_t copy_plain(const Scattered& items, std::size_t at, std::size_t count) {
    for (Value* const values = values_; at < count; ++at) {
      const Row row = items[at].row;
      if (Borrowed(items[at].bits)->is_boxed() || values[row].is_boxed()) break;
      if (is_asleep_on_it(row) && values[row].bits() != items[at].bits) chunk_.wake(row);
      copy_bits(values + row, &items[at].bits, 1);
    }
    return at;
  }

  std::size_t copy_views(const Scattered& items, std::size_t at, std::size_t count) {
    const std::uint64_t shape = items[at].bits & Value::kShapeMask;
    return with_view_size(shape, [&](auto words) { return copy_views(items, at, count, shape, words); });
  }

  template <class Size>
  std::size_t copy_views(const Scattered& items, std::size_t at, std::size_t count, std::uint64_t shape,
                         Size words) {
    for (const Value* const values = values_; at < count; ++at) {
      const Row row = items[at].row;
      if ((items[at].bits & Value::kShapeMask) != shape || values[row].shape() != shape) break;
      const auto* const fresh = reinterpret_cast<const std::uint64_t*>(items[at].bits - shape);
      auto* const old = reinterpret_cast<std::uint64_t*>(values[row].bits() - shape);
      if (is_asleep_on_it(row) && !std::equal(fresh, fresh + words(), old)) chunk_.wake(row);
      copy_view_words(fresh, words, old);
    }
    return at;
  }

  std::size_t copy_strings(const Scattered& items, std::size_t at, std::size_t count) {
    // With this much room to spare, no string can be refused for the world's sake.
    ByteRoom& room = output_.room_for_columns;
    if (room.left() < static_cast<std::int64_t>(count * Value::kLongestLastingString)) return at;
    std::uint32_t* const held = chunk_.variable_bytes();
    const std::uint64_t most = limits_.blackboard_bytes;
    std::int64_t grown = 0;
    for (Value* const values = values_; at < count; ++at) {
      const Row row = items[at].row;
      const Borrowed fresh(items[at].bits);
      if (fresh->shape() != Value::kLastingShape || values[row].shape() != Value::kLastingShape) break;
      const auto more = static_cast<std::int64_t>(fresh->as_string().size() - values[row].as_string().size());
      if (held[row] + more > static_cast<std::int64_t>(most)) break;
      held[row] += more;
      grown += more;
      if (is_asleep_on_it(row) && values[row].bits() != items[at].bits) chunk_.wake(row);
      copy_bits(values + row, &items[at].bits, 1);
    }
    room.grown += grown;
    return at;
  }

  Chunk& chunk_;
  JobOutput& output_;
  const Limits& limits_;
  const std::string_view key_;
  const Slot slot_;
  const Value* const fresh_;
  Value* const values_;
  const bool watched_;
};

[[gnu::always_inline]] inline void prefetch_row(const WorldState& world, const Chunk& chunk,
                                                std::uint32_t block, Row row) {
  const Program& program = chunk.program();
  bool may_wake = false;
  for (const Column& column : world.progress->input->columns[block].columns) {
    const Slot slot = world.progress->slots[column.key];
    if (slot != kNoSlot) __builtin_prefetch(chunk.vars[slot] + row);
    may_wake |= program.watches(slot);
  }
  if (!may_wake) return;
  __builtin_prefetch(chunk.ids.data() + row);  // For its commands.
  for (WordCell cell; cell.index < std::min(program.passing_words, kMostPrefetchedWords); ++cell.index) {
    if (cell.index != kRandomStream.index && cell.index != kLastCommandId.index)
      __builtin_prefetch(chunk.words(cell) + row);
  }
}

}  // namespace

void perceive(Chunk& chunk, Row row, Slot slot, std::string_view key, const Value& value,
              const Limits& limits, TickReport& report, ByteRoom& room) {
  chunk.may_have_changed = true;
  const Variables::Outcome outcome = write_variable(chunk, row, slot, key, value, limits, room);
  if (outcome == Variables::Outcome::kChanged && chunk.program().watches(slot)) chunk.wake(row);
  if (Variables::refused(outcome)) {
    add_error(report, limits, {ErrorCode::kLimit, chunk.ids[row], blackboard_refusal(outcome, key, limits)});
  }
}

void prefetch_columns(const WorldState& world, const Chunk& chunk) {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  if (chunk.writes.all.size() > kMostPrefetchedRows) return;
  chunk.writes.for_each_block([&](std::uint32_t block, std::span<const ColumnWrite> writes) {
    asm volatile("");
    for (const ColumnWrite& write : writes) prefetch_row(world, chunk, block, write.row);
  });
}

void write_columns(const WorldState& world, Chunk& chunk, JobOutput& output) {
  const TickInput& input = *world.progress->input;
  chunk.writes.for_each_block([&](std::uint32_t block, std::span<const ColumnWrite> writes) {
    const auto& columns = input.columns[block].columns;
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (is_group_key(input.names[columns[at].key])) continue;
      const Column& upcoming = columns[std::min(at + 1, columns.size() - 1)];
      ColumnWriter(world, chunk, columns[at], output).write(writes, upcoming.values.data());
    }
    chunk.may_have_changed = true;
  });
  chunk.writes.clear();
}

}  // namespace brainyard
