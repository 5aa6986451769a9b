#include "core/engine/chunk.hpp"

#include <algorithm>

namespace brainyard {

// Long columns are padded, or one agent's words would all compete for one cache set.
WordColumns::WordColumns(std::int32_t lasting, std::int32_t passing, std::size_t rows)
    : stride_(static_cast<std::int32_t>(rows < 256 ? rows : rows + 8)) {
  const std::size_t count = (lasting + passing) * std::ptrdiff_t{stride_};
  storage_ = make_column_buffer<std::int64_t>(count);
  std::fill_n(storage_.get(), count, 0);
  origin_ = storage_.get() + lasting * std::ptrdiff_t{stride_};
}

WordColumns WordColumns::copy() const {
  const std::size_t count = storage_.get_deleter().bytes / sizeof(std::int64_t);
  WordColumns copy;
  copy.storage_ = make_column_buffer<std::int64_t>(count);
  std::copy_n(storage_.get(), count, copy.storage_.get());
  copy.origin_ = copy.storage_.get() + (origin_ - storage_.get());
  copy.stride_ = stride_;
  return copy;
}

Chunk::Chunk(const Program& program, std::size_t slots) : program_(&program) {
  vars.set_count(slots);
  cells.set_count(program.value_cells);
  block_wake_.fill(kNever);
}

std::unique_ptr<const Chunk> Chunk::copy_columns() const {
  auto copy = std::make_unique<Chunk>(*program_, 0);
  copy->ids.resize(ids.size());
  std::copy(ids.begin(), ids.end(), copy->ids.begin());
  copy->vars.copy_from(vars);
  copy->cells.copy_from(cells);
  copy->occupied = occupied;
  copy->awake = awake;
  copy->size_ = size_;
  copy->words_ = words_.copy();
  return copy;
}

Row Chunk::free_row() const {
  std::size_t block = 0;
  while (occupied.blocks[block] == UINT64_MAX) ++block;
  return static_cast<Row>(block * 64 + std::countr_one(occupied.blocks[block]));
}

void Chunk::reserve(std::size_t rows) {
  if (rows <= capacity()) return;
  rows = std::max<std::size_t>(std::bit_ceil(rows), 4);
  const WordColumns old = std::exchange(words_, {program_->lasting_words, program_->passing_words, rows});
  for (WordCell cell{-program_->lasting_words}; cell.index < program_->passing_words; ++cell.index) {
    std::copy_n(old[cell], capacity(), words(cell));
  }
  std::fill(words(kWakeTime) + capacity(), words(kWakeTime) + rows, kNever);
  ids.resize(rows);
  vars.set_rows(rows);
  cells.set_rows(rows);
  if (has_extras()) extras_.resize(rows);
  if (!first_ignored_.empty()) first_ignored_.resize(rows);
}

WordColumns Chunk::change_program(const Program& program) {
  program_ = &program;
  WordColumns old = std::exchange(words_, {program.lasting_words, program.passing_words, capacity()});
  for (std::int32_t word = 0; word < program.lasting_words; ++word) {
    std::fill_n(words({-1 - word}), capacity(), program.initial_words[word]);
  }
  for (const WordCell cell : {kWakeTime, kRandomStream, kLastCommandId}) {
    std::copy_n(old[cell], capacity(), words(cell));
  }
  return old;
}

void Chunk::occupy(Row row, AgentId id) {
  reserve(row + 1U);
  ids[row] = id;
  occupied.add(row);
  ++size_;
  set_ignored_events(row, 0);
  entity_reads.forget(row);
  may_have_changed = true;
  words(kRootCursor)[row] = cursor::kIdle;
  for (std::int32_t word = 0; word < program_->lasting_words; ++word) {
    words({-1 - word})[row] = program_->initial_words[word];
  }
  wake(row);
}

void Chunk::vacate(Row row) {
  for (RowSet* set : {&occupied, &awake, &held, &staggered}) set->remove(row);
  --size_;
  words(kWakeTime)[row] = kNever;
  if (has_extras()) extras_[row].reset();
  if (row < variable_bytes_.size()) variable_bytes_[row] = 0;
}

std::uint64_t Chunk::clear_values(std::span<const Row> rows) {
  return vars.clear_rows(rows) + cells.clear_rows(rows);
}

std::size_t Chunk::column_bytes() const {
  const std::size_t words = 1 + program_->lasting_words + program_->passing_words;
  return sizeof *this + words * capacity() * sizeof(std::int64_t) + vars.memory_bytes() +
         cells.memory_bytes() + entity_reads.memory_bytes() + new_events.memory_bytes() +
         std::span(variable_bytes_).size_bytes();
}

std::size_t Chunk::matching_rows(Row row, std::span<const AgentId> wanted) const {
  const std::size_t most = std::min(wanted.size(), capacity() - row);
  if (most < 2 || ids[row + 1] != wanted[1]) return 1;
  // A vacant row still holds its last id, so the run must stop there.
  std::size_t taken = 0;
  while (taken < most) {
    const std::size_t at = row + taken;
    const auto run = static_cast<std::size_t>(std::countr_one(occupied.blocks[at / 64] >> at % 64));
    taken += run;
    if (run < 64 - at % 64) break;
  }
  wanted = wanted.first(std::min(taken, most));
  const auto held = ids.begin() + row;
  if (std::equal(wanted.begin(), wanted.end(), held)) return wanted.size();
  return std::mismatch(wanted.begin(), wanted.end(), held).first - wanted.begin();
}

AgentExtras& Chunk::add_extras(Row row) {
  extras_.resize(capacity());
  extras_[row] = std::make_unique<AgentExtras>();
  return *extras_[row];
}

void Chunk::queue_new_event(Row row) {
  if (QueuedEvent* event = new_events.find(row)) extras(row).events.push_back(std::move(*event));
  new_events.remove(row);
}

void Chunk::apply_settings(Row row) {
  const AgentExtras* settings = find_extras(row);
  held.assign(row, settings && (!settings->enabled || settings->paused));
  staggered.assign(row, settings && settings->every > 1);
  wake(row);
}

void Chunk::move_extras(Row row, Chunk& to, Row to_row) {
  if (row < variable_bytes_.size()) to.variable_bytes()[to_row] = variable_bytes_[row];
  if (!find_extras(row)) return;
  to.extras_.resize(to.capacity());
  to.extras_[to_row] = std::move(extras_[row]);
  for (QueuedEvent& event : to.extras_[to_row]->events) event.ignored_before = to.ignored_events;
  to.apply_settings(to_row);
}

void Chunk::set_ignored_events(Row row, std::uint32_t count) {
  if (first_ignored_.empty() && count == 0) return;
  first_ignored_.resize(capacity(), ignored_events);
  first_ignored_[row] = ignored_events - count;
}

void Chunk::add_ignored_event() {
  first_ignored_.resize(capacity(), ignored_events);
  ++ignored_events;
}

void Chunk::wake_all() {
  awake = occupied;
  any_awake = true;
  std::fill_n(words(kWakeTime), capacity(), kNever);
  block_wake_.fill(kNever);
}

void Chunk::wake_due(Micros now) {
  if (earliest_wake_ > now) return;
  std::int64_t* wake_times = words(kWakeTime);
  for (std::size_t block = 0; block * 64 < capacity(); ++block) {
    if (block_wake_[block] > now) continue;
    Micros earliest = kNever;
    std::uint64_t due = 0;
    for (std::uint64_t asleep = occupied.blocks[block] & ~awake.blocks[block]; asleep; asleep &= asleep - 1) {
      const int bit = std::countr_zero(asleep);
      const Micros time = wake_times[block * 64 + bit];
      // Masks, not branches: which sleepers are due is as good as random.
      const Micros is_due = -static_cast<Micros>(time <= now);
      due |= is_due & 1ULL << bit;
      earliest = std::min(earliest, (time & ~is_due) | (kNever & is_due));
    }
    for (std::uint64_t left = due; left; left &= left - 1)
      wake_times[block * 64 + std::countr_zero(left)] = kNever;
    awake.blocks[block] |= due;
    block_wake_[block] = earliest;
  }
}

void Chunk::note_earliest_wake() {
  earliest_wake_ = kNever;
  any_awake = false;
  for (std::size_t block = 0; block * 64 < capacity(); ++block) {
    earliest_wake_ = std::min(earliest_wake_, block_wake_[block]);
    any_awake |= (awake.blocks[block] & ~held.blocks[block]) != 0;
  }
}

}  // namespace brainyard
