// The values that the game last gave to its agents, or to its entities, and which of them are unsent.
// An id has a row, and a key a column. A column has a page for each 64 rows among which it has a value, so
// that a key of every agent is an array, and a key of one agent costs little.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "brainyard/client.hpp"
#include "clients/cpp/src/names.hpp"

namespace brainyard::game {

class Table {
 public:
  struct Column;

  Column& column(std::string_view name);
  Column& column(const Key& key) {
    return key.index() < by_key_.size() && by_key_[key.index()] ? *by_key_[key.index()] : pin(key);
  }

  // `value` has been checked.
  void set(std::uint64_t id, Column& column, const Value& value, bool always);
  // A bulk call has given these ids the key. An unsent value of it is dropped, and the next one is sent.
  void replace_in_bulk(std::string_view key, std::span<const std::uint64_t> ids);
  // Gives the id a row, and has the next value of each key sent. True if it had no row.
  bool renew(std::uint64_t id);
  void erase(std::uint64_t id);
  void erase_if_all_sent(std::uint64_t id);

  // These append the unsent values: as Blocks, or, for a table of one id, as Vars.
  void write_blocks(std::string& out, protobuf::Tag field, TickNames& names);
  void write_vars(std::string& out, protobuf::Tag field, TickNames& names);
  // Frees the memory of keys that have been null since the sweep before. Nothing may be unsent.
  void sweep();

 private:
  static constexpr std::uint32_t kPageRows = 64;
  // A cell is a double, or one of these NaNs.
  static constexpr std::uint64_t kNan = 0x7FF8ULL << 48, kFalse = kNan + 1, kTrue = kNan + 2,
                                 kNull = kNan + 3, kBoxed = kNan + 4;
  static constexpr std::uint64_t kFreeRow =
      0xF4EEF4EEF4EEF4EE;  // A real id like this is only slower to find.

  struct Page {
    Value value_at(std::uint32_t slot) const;

    std::uint64_t known = 0;
    std::uint64_t unsent = 0;
    std::uint32_t index = 0;
    bool listed = false;  // In its column's `unsent`.
    bool nulled_lately = false;
    std::unique_ptr<std::array<Value, kPageRows>> boxes;
    std::array<std::uint64_t, kPageRows> cells = {};
  };

 public:
  struct Column {
    std::string name;
    Page* recent = nullptr;
    std::vector<Page*> by_index;  // A short cut, once it takes less memory than the pages.
    std::vector<Page*> unsent;
    std::size_t pages = 0;
    bool pinned = false;  // In by_key_.
  };

 private:
  struct Packing;

  static bool is_number(std::uint64_t cell) { return cell - kFalse > kBoxed - kFalse; }
  static std::uint64_t cell_of(const Value& value);

  // Games go through their agents in much the same order each time, so most need no look-up.
  std::uint32_t row_of(std::uint64_t id) {
    if (id != kFreeRow) {
      if (ids_[recent_] == id) return recent_;
      if (ids_[recent_ + 1] == id) return ++recent_;
    }
    return recent_ = find_or_add_row(id);
  }
  std::uint32_t find_or_add_row(std::uint64_t id);
  Column& pin(const Key& key);
  Page& find_or_add_page(Column& column, std::uint32_t index);
  static bool set_unusual(Page& page, std::uint32_t slot, std::uint64_t cell, const Value& value);
  void free_pages(Column& column, const std::vector<Page*>& pages);
  void list_as_unsent(Column& column, Page& page);
  template <class Visit>
  void each_unsent(const Column& column, Visit visit) const;
  void pack(const Column& column, bool numbers, std::uint32_t name, Packing& packing) const;
  void mark_all_sent();

  boost::unordered_flat_map<std::uint64_t, std::uint32_t> rows_;
  std::vector<std::uint64_t> ids_ = {kFreeRow, kFreeRow};  // By row, with at least one to spare.
  std::vector<std::uint32_t> free_rows_;
  std::uint32_t recent_ = 0;

  ByText<std::unique_ptr<Column>> columns_;
  std::vector<Column*> by_key_;
  std::vector<Column*> unsent_;
  std::vector<boost::unordered_flat_map<Column*, std::unique_ptr<Page>>> pages_;  // By page index.
};

[[gnu::always_inline]] inline std::uint64_t Table::cell_of(const Value& value) {
  constexpr double kTwoTo53 = 9007199254740992.0;
  const double number = value.as_double();
  switch (value.type()) {
    case Value::Type::kDouble:
      return number == number ? std::bit_cast<std::uint64_t>(number) : kNan;
    case Value::Type::kInteger:
      return number > -kTwoTo53 && number < kTwoTo53 ? std::bit_cast<std::uint64_t>(number) : kBoxed;
    case Value::Type::kBool:
      return value.as_bool() ? kTrue : kFalse;
    case Value::Type::kNull:
      return kNull;
    default:
      return kBoxed;
  }
}

[[gnu::always_inline]] inline void Table::set(std::uint64_t id, Column& column, const Value& value,
                                              bool always) {
  const std::uint32_t row = row_of(id), index = row / kPageRows, slot = row % kPageRows;
  Page& page =
      column.recent && column.recent->index == index ? *column.recent : find_or_add_page(column, index);
  const std::uint64_t cell = cell_of(value);
  bool differs = page.cells[slot] != cell;
  if (cell - kNull <= kBoxed - kNull || page.boxes) differs = set_unusual(page, slot, cell, value);
  page.cells[slot] = cell;
  page.unsent |= (std::uint64_t{differs || always} << slot) | (~page.known & 1ULL << slot);
  page.known |= 1ULL << slot;
  if (!page.listed && page.unsent != 0) list_as_unsent(column, page);
}

}  // namespace brainyard::game
