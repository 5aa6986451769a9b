// Up to 1,024 agents of one tree, stored column by column.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/engine/column_memory.hpp"
#include "core/engine/entity_reads.hpp"
#include "core/engine/new_events.hpp"
#include "core/engine/program.hpp"
#include "core/engine/tick_output.hpp"
#include "core/engine/value_columns.hpp"
#include "core/engine/variables.hpp"

namespace brainyard {

struct Group;

// Sets one word for each of the rows. It reads four rows before it writes: where a load may not pass a store
// whose address is unknown, as under Spectre mitigations, each row would otherwise wait for the one before.
template <class Word>
void fill_rows(Word* column, std::span<const Row> rows, std::type_identity_t<Word> word) {
  std::size_t at = 0;
  for (; at + 4 <= rows.size(); at += 4) {
    std::uint64_t four = 0;
    __builtin_memcpy(&four, &rows[at], sizeof four);
    column[four & 0xFFFF] = column[four >> 16 & 0xFFFF] = column[four >> 32 & 0xFFFF] = column[four >> 48] =
        word;
  }
  for (; at < rows.size(); ++at) column[rows[at]] = word;
}

class WordColumns {
 public:
  WordColumns() = default;
  WordColumns(std::int32_t lasting, std::int32_t passing, std::size_t rows);

  std::int64_t* operator[](WordCell cell) const { return origin_ + std::ptrdiff_t{cell.index} * stride_; }
  std::int32_t stride() const { return stride_; }
  WordColumns copy() const;

 private:
  ColumnBuffer<std::int64_t> storage_;
  std::int64_t* origin_ = nullptr;
  std::int32_t stride_ = 0;  // Not 64 bits wide, so the compiler knows that writing a word leaves it alone.
};

// An awaited command, from when it is sent until its node has no more use for the result.
struct PendingCommand {
  enum class Status : std::uint8_t { kWaiting, kSucceeded, kFailed };

  CommandId id = 0;  // 0 marks a spare entry, kept for its memory.
  NodeIndex node = 0;
  Status status = Status::kWaiting;
  Value values;  // The game's: a list, or null.
  Word action = 0;
  Micros sent_at = 0;  // For operators. It is not saved: a restored command counts from then.
  std::vector<Argument> arguments;
  std::vector<std::string> own_words;  // For names past the version's words.
};

// What an awaited command adds to a world's bytes, until its result comes.
inline std::uint64_t request_bytes(std::span<const Argument> arguments) {
  constexpr std::uint64_t kOverhead = 128;
  std::uint64_t bytes = kOverhead + arguments.size_bytes();
  for (const Argument& argument : arguments) bytes += argument.value.footprint();
  return bytes;
}

// The parts of an agent that most never need, so they are allocated on first use.
struct AgentExtras {
  std::vector<PendingCommand> requests;
  std::vector<QueuedEvent> events;
  Group* group = nullptr;
  Variables unslotted;
  std::uint32_t every = 1;
  bool enabled = true;
  bool paused = false;
  bool overfull = false;  // Only while events are being delivered.
};

// Rows of a `columns` block that lie side by side here too. They are written by the chunk's own job.
struct ColumnWrite {
  std::uint32_t first;
  Row row;
  std::uint16_t count;
};

// What the blocks of one tick have for a chunk.
struct ColumnWrites {
  struct Block {
    std::uint32_t index;  // In TickInput::columns.
    std::uint32_t first;  // In `all`.
  };

  [[gnu::always_inline]] void add(std::uint32_t block, ColumnWrite write) {
    if (std::exchange(last_block, block) != block) [[unlikely]]
      blocks.push_back({block, static_cast<std::uint32_t>(all.size())});
    all.push_back(write);
  }
  // Calls visit(index of a block, its writes).
  template <class Visit>
  void for_each_block(Visit visit) const {
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      const std::size_t end = at + 1 < blocks.size() ? blocks[at + 1].first : all.size();
      visit(blocks[at].index, std::span(all).subspan(blocks[at].first, end - blocks[at].first));
    }
  }
  void clear() {
    all.clear();
    blocks.clear();
    last_block = UINT32_MAX;
  }

  std::vector<ColumnWrite> all;
  std::uint32_t last_block = UINT32_MAX;
  std::vector<Block> blocks;
};

class Chunk {
 public:
  Chunk(const Program& program, std::size_t slots);

  const Program& program() const { return *program_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return ids.size(); }
  bool full() const { return size_ == kChunkRows; }
  // Its memory, without the extras and what values refer to.
  std::size_t column_bytes() const;

  // The agents and their columns as they are now, to be read and never run. It has no extras.
  std::unique_ptr<const Chunk> copy_columns() const;

  void reserve(std::size_t rows);
  // The lowest free row, so that where an agent goes depends only on which rows are taken.
  Row free_row() const;
  // Starts an agent with a clear blackboard and fresh memory, awake.
  void occupy(Row row, AgentId id);
  // The row's values must then be cleared, before it is taken again.
  void vacate(Row row);
  // Gives the footprint of what was there.
  std::uint64_t clear_values(std::span<const Row> rows);
  // How many of `wanted`, from its first, are the agents from `row` on.
  std::size_t matching_rows(Row row, std::span<const AgentId> wanted) const;

  std::int64_t* words(WordCell cell) { return words_[cell]; }
  const std::int64_t* words(WordCell cell) const { return words_[cell]; }
  const WordColumns& all_words() const { return words_; }
  // Changes program, with fresh words laid out for it, and returns the old ones.
  WordColumns change_program(const Program& program);
  // For a program with the same layout.
  void keep_memory_for(const Program& program) { program_ = &program; }

  AgentExtras* find_extras(Row row) const { return extras_.empty() ? nullptr : extras_[row].get(); }
  AgentExtras& extras(Row row) {
    AgentExtras* found = find_extras(row);
    return found ? *found : add_extras(row);
  }
  bool has_extras() const { return !extras_.empty(); }
  // The agent's own, oldest first. Between ticks they are all in its extras.
  std::span<QueuedEvent> events(Row row) {
    if (QueuedEvent* event = new_events.find(row)) return {event, 1};
    AgentExtras* const found = find_extras(row);
    return found ? std::span(found->events) : std::span<QueuedEvent>();
  }
  // If the agent has one in `new_events`, moves it to its extras.
  void queue_new_event(Row row);
  // By row: what counts against blackboard_bytes. That is what the values in its columns hold, and its
  // unslotted variables.
  std::uint32_t* variable_bytes() {
    if (variable_bytes_.size() < capacity()) variable_bytes_.resize(capacity());
    return variable_bytes_.data();
  }
  // Brings `held` and `staggered` into line with the agent's extras.
  void apply_settings(Row row);
  // With the count of its variables' bytes.
  void move_extras(Row row, Chunk& to, Row to_row);

  // An awake agent's wake time is kNever between ticks.
  void wake(Row row) {
    awake.add(row);
    words(kWakeTime)[row] = kNever;
    any_awake = true;
  }
  void wake_all();
  void wake_due(Micros now);
  void put_to_sleep(Row row, Micros until) {
    awake.remove(row);
    Micros& earliest = block_wake_[row / 64];
    earliest = until < earliest ? until : earliest;
  }
  void note_earliest_wake();
  bool has_work(Micros now) const { return any_awake || earliest_wake_ <= now || !writes.all.empty(); }

  // How many of the newest in TreeAgents::ignored_events are part of the agent's queue.
  std::uint32_t ignored_events_of(Row row) const {
    return first_ignored_.empty() ? 0 : ignored_events - first_ignored_[row];
  }
  void set_ignored_events(Row row, std::uint32_t count);
  // Each agent that is here now gains one.
  void add_ignored_event();

  std::vector<AgentId, ColumnAllocator<AgentId>> ids;
  ValueColumns vars{ValueColumns::Table::kUnlessMostlyEmpty};  // By slot.
  ValueColumns cells;                                          // By ValueCell.
  ColumnWrites writes;
  bool any_awake = false;
  bool may_have_changed = true;      // Its agents' variables, since the world's Space last looked.
  std::uint32_t ignored_events = 0;  // So far. It wraps round, so only differences mean anything.
  RowSet occupied;
  RowSet awake;
  RowSet held;  // Disabled or paused.
  RowSet staggered;
  EntityReads entity_reads;  // Kept up only if the program watches entities.
  NewEvents new_events;

 private:
  AgentExtras& add_extras(Row row);

  const Program* program_;
  std::size_t size_ = 0;
  WordColumns words_;
  std::vector<std::unique_ptr<AgentExtras>> extras_;
  std::vector<std::uint32_t> variable_bytes_;
  Micros earliest_wake_ = kNever;
  std::array<Micros, RowSet::kBlocks> block_wake_;  // No sleeper of the block wakes before this.
  std::vector<std::uint32_t> first_ignored_;        // By row, or empty if no event has been ignored.
};

}  // namespace brainyard
