// A chunk's columns of values. Each is allocated by its first write. Until then it is one shared column of
// nulls, so a read needs no check.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/engine/program.hpp"
#include "core/engine/row_set.hpp"
#include "core/engine/view_words.hpp"

namespace brainyard {

// Columns are found through a table with an entry for each. A version's blackboard has a column for every key
// that any of its trees names, so for a few agents that table can be far larger than their values. Such
// columns keep none. They are searched between runs, and borrow the thread's table while their chunk runs.
class ValueColumns {
 public:
  enum class Table : std::uint8_t { kAlways, kUnlessMostlyEmpty };

  // For as long as it lives, table() is valid. `spare` holds only nulls() before and after.
  class Loan {
   public:
    Loan(ValueColumns& columns, std::vector<Value*>& spare) : borrower_(columns.table_ ? nullptr : &columns) {
      if (borrower_) borrower_->borrow_table(spare);
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      if (borrower_) borrower_->return_table();
    }

   private:
    ValueColumns* borrower_;
  };

  explicit ValueColumns(Table table = Table::kAlways) : kind_(table) {}
  ValueColumns(const ValueColumns&) = delete;
  ValueColumns& operator=(const ValueColumns&) = delete;
  ~ValueColumns();

  static const Value* nulls();

  const Value* operator[](std::uint32_t index) const { return table_ ? table_[index] : search(index); }
  bool is_written(std::uint32_t index) const { return (*this)[index] != nulls_; }
  // Its views must not be moved out.
  Value* writable(std::uint32_t index) {
    return is_written(index) ? const_cast<Value*>((*this)[index]) : allocate(index);
  }
  // Keeps a position or a large id unboxed.
  void put(std::uint32_t index, Row row, const Value& value);
  // Stays the same through a tick's run, though an entry changes with its column's first write.
  const Value* const* table() const { return table_; }
  const std::vector<std::uint32_t>& allocated() const { return allocated_; }
  // The sum of Value::footprint, for one row or for all.
  std::uint64_t footprint(Row row) const;
  std::uint64_t footprint() const;
  // Of the columns and the table, without what the values refer to.
  std::size_t memory_bytes() const;

  void set_count(std::size_t count);  // Never fewer.
  void set_rows(std::size_t rows);    // Never fewer.
  // Gives the footprint of what was there.
  std::uint64_t clear_rows(std::span<const Row> rows);
  void copy_from(const ValueColumns& other);  // Into columns that were never written.
  // Column i becomes column moves[i] of `count`, or is dropped for kNoSlot.
  void renumber(std::span<const std::uint32_t> moves, std::size_t count);

 private:
  [[gnu::pure]] const Value* search(std::uint32_t index) const;
  Value* allocate(std::uint32_t index);
  void release(Value* column) const;
  bool deserves_table() const;
  void rebuild_table();
  void borrow_table(std::vector<Value*>& spare);
  void return_table();

  Value** table_ = nullptr;
  const Value* nulls_ = nulls();
  std::vector<std::uint32_t> allocated_;
  std::vector<Value*> columns_;   // One for each of `allocated_`.
  std::vector<ViewWords> words_;  // The same.
  std::vector<Value*> own_table_;
  std::uint32_t count_ = 0;
  std::uint16_t rows_ = 0;
  Table kind_;
};

}  // namespace brainyard
