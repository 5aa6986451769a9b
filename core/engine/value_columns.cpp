#include "core/engine/value_columns.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "core/engine/column_memory.hpp"
#include "core/value/holds_box.hpp"

namespace brainyard {
namespace {

// A table is kept if it is this small, or no larger than a few times the columns themselves.
constexpr std::size_t kSmallTable = 128;
constexpr std::size_t kTableEntriesForAValue = 4;

Value* null_column(std::size_t rows) {
  Value* const column = ColumnAllocator<Value>().allocate(rows);
  std::uninitialized_default_construct_n(column, rows);
  return column;
}

}  // namespace

ValueColumns::~ValueColumns() {
  for (Value* column : columns_) release(column);
}

const Value* ValueColumns::nulls() {
  static const Value kColumn[kChunkRows];
  return kColumn;
}

const Value* ValueColumns::search(std::uint32_t index) const {
  const auto found = std::find(allocated_.begin(), allocated_.end(), index);
  return found == allocated_.end() ? nulls_ : columns_[found - allocated_.begin()];
}

std::uint64_t ValueColumns::footprint(Row row) const {
  std::uint64_t bytes = 0;
  for (const Value* column : columns_) bytes += column[row].footprint();
  return bytes;
}

std::uint64_t ValueColumns::footprint() const {
  std::uint64_t bytes = 0;
  for (const Value* column : columns_) {
    if (!holds_box(column, rows_)) continue;
    for (const Value& value : std::span(column, rows_)) bytes += value.footprint();
  }
  return bytes;
}

std::size_t ValueColumns::memory_bytes() const {
  std::size_t bytes = (columns_.size() * rows_ + own_table_.size()) * sizeof(Value);
  for (const ViewWords& words : words_) bytes += words.memory_bytes();
  return bytes;
}

void ValueColumns::put(std::uint32_t index, Row row, const Value& value) {
  Value* const column = writable(index);
  const std::uint64_t shape = value.view_shape();
  if (shape == 0) {
    column[row] = value;
  } else if (column[row].shape() == shape) {
    copy_view_words(value.view_words(), Value::words_in(shape),
                    const_cast<std::uint64_t*>(column[row].view_words()));
  } else {
    words_[std::find(columns_.begin(), columns_.end(), column) - columns_.begin()].put({column, rows_}, row,
                                                                                       value);
  }
}

Value* ValueColumns::allocate(std::uint32_t index) {
  // Room comes first, so that a failure leaks nothing.
  allocated_.reserve(std::bit_ceil(allocated_.size() + 1));
  columns_.reserve(allocated_.capacity());
  words_.reserve(allocated_.capacity());
  columns_.push_back(null_column(rows_));
  words_.emplace_back();
  allocated_.push_back(index);
  if (table_) {
    table_[index] = columns_.back();
  } else if (deserves_table()) {
    rebuild_table();
  }
  return columns_.back();
}

void ValueColumns::release(Value* column) const {
  if (holds_box(column, rows_)) std::destroy_n(column, rows_);
  ColumnAllocator<Value>().deallocate(column, rows_);
}

bool ValueColumns::deserves_table() const {
  return kind_ == Table::kAlways ||
         count_ <= kSmallTable + kTableEntriesForAValue * rows_ * (1 + columns_.size());
}

void ValueColumns::rebuild_table() {
  table_ = nullptr;
  own_table_ = std::vector<Value*>(deserves_table() ? count_ : 0, const_cast<Value*>(nulls_));
  if (!own_table_.empty()) borrow_table(own_table_);
}

void ValueColumns::borrow_table(std::vector<Value*>& spare) {
  if (spare.size() < count_) spare.resize(count_, const_cast<Value*>(nulls_));
  table_ = spare.data();
  for (std::size_t at = 0; at < columns_.size(); ++at) table_[allocated_[at]] = columns_[at];
}

void ValueColumns::return_table() {
  for (const std::uint32_t index : allocated_) table_[index] = const_cast<Value*>(nulls_);
  table_ = nullptr;
}

void ValueColumns::copy_from(const ValueColumns& other) {
  rows_ = other.rows_;
  allocated_.reserve(other.allocated_.size());
  columns_.reserve(other.allocated_.size());
  for (std::size_t at = 0; at < other.columns_.size(); ++at) {
    words_.push_back(other.words_[at].copy(rows_, other.words_[at].width()));
    const Value* const original = other.columns_[at];
    Value* const column = ColumnAllocator<Value>().allocate(rows_);
    std::memcpy(static_cast<void*>(column), static_cast<const void*>(original), rows_ * sizeof(Value));
    allocated_.push_back(other.allocated_[at]);
    columns_.push_back(column);
    if (!holds_box(column, rows_)) continue;
    words_.back().adopt({column, rows_});
    for (std::size_t row = 0; row < rows_; ++row) {
      if (original[row].is_counted()) new (column + row) Value(original[row]);
    }
  }
  set_count(other.count_);
}

void ValueColumns::set_count(std::size_t count) {
  count_ = static_cast<std::uint32_t>(count);
  rebuild_table();
}

void ValueColumns::set_rows(std::size_t rows) {
  // All are allocated before any is replaced, so that a failure leaves the columns of one length.
  ValueColumns longer;
  longer.rows_ = static_cast<std::uint16_t>(rows);
  longer.columns_.reserve(columns_.size());
  for (const ViewWords& words : words_) {
    longer.columns_.push_back(null_column(rows));
    longer.words_.push_back(words.copy(rows, words.width()));
  }
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    std::move(columns_[at], columns_[at] + rows_, longer.columns_[at]);
    longer.words_[at].adopt({longer.columns_[at], rows_});
    if (table_) table_[allocated_[at]] = longer.columns_[at];
  }
  std::swap(columns_, longer.columns_);
  std::swap(words_, longer.words_);
  std::swap(rows_, longer.rows_);
  if (!table_) rebuild_table();
}

std::uint64_t ValueColumns::clear_rows(std::span<const Row> rows) {
  std::uint64_t bytes = 0;
  for (Value* column : columns_) {
    for (const Row row : rows) bytes += std::exchange(column[row], {}).footprint();
  }
  return bytes;
}

void ValueColumns::renumber(std::span<const std::uint32_t> moves, std::size_t count) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    if (moves[allocated_[at]] == kNoSlot) {
      release(columns_[at]);
    } else {
      allocated_[kept] = moves[allocated_[at]];
      std::swap(words_[kept], words_[at]);
      columns_[kept++] = columns_[at];
    }
  }
  allocated_.resize(kept);
  columns_.resize(kept);
  words_.resize(kept);
  set_count(count);
}

}  // namespace brainyard
