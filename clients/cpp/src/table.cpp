#include "clients/cpp/src/table.hpp"

#include <algorithm>
#include <cstring>

namespace brainyard::game {

Table::Column& Table::column(std::string_view name) {
  if (const auto found = columns_.find(name); found != columns_.end()) return *found->second;
  check_text(name, "a key");
  Column& added = *columns_.emplace(name, std::make_unique<Column>()).first->second;
  added.name = name;
  return added;
}

Table::Column& Table::pin(const Key& key) {
  if (by_key_.size() <= key.index()) by_key_.resize(key.index() + 1);
  Column& found = column(key.name());
  found.pinned = true;
  return *(by_key_[key.index()] = &found);
}

std::uint32_t Table::find_or_add_row(std::uint64_t id) {
  const auto [entry, is_new] = rows_.try_emplace(id, static_cast<std::uint32_t>(rows_.size()));
  if (!is_new) return entry->second;
  if (free_rows_.empty()) {
    ids_.push_back(kFreeRow);
    pages_.resize(entry->second / kPageRows + 1);
  } else {
    entry->second = free_rows_.back();
    free_rows_.pop_back();
  }
  ids_[entry->second] = id;
  return entry->second;
}

Table::Page& Table::find_or_add_page(Column& column, std::uint32_t index) {
  if (index < column.by_index.size() && column.by_index[index])
    return *(column.recent = column.by_index[index]);
  std::unique_ptr<Page>& page = pages_[index][&column];
  if (!page) {
    page = std::make_unique<Page>();
    page->index = index;
    ++column.pages;
  }
  if (column.pages * kPageRows >= pages_.size()) {
    column.by_index.resize(pages_.size());
    column.by_index[index] = page.get();
  }
  return *(column.recent = page.get());
}

// Tells whether the value differs from the one before.
bool Table::set_unusual(Page& page, std::uint32_t slot, std::uint64_t cell, const Value& value) {
  if (cell == kNull) page.nulled_lately = true;
  if (cell != kBoxed) {
    if (page.cells[slot] == kBoxed) (*page.boxes)[slot] = {};
    return page.cells[slot] != cell;
  }
  if (!page.boxes) page.boxes = std::make_unique<std::array<Value, kPageRows>>();
  if ((*page.boxes)[slot] == value) return false;
  (*page.boxes)[slot] = value;
  return true;
}

void Table::list_as_unsent(Column& column, Page& page) {
  if (column.unsent.empty()) unsent_.push_back(&column);
  column.unsent.push_back(&page);
  page.listed = true;
}

void Table::replace_in_bulk(std::string_view key, std::span<const std::uint64_t> ids) {
  const auto named = columns_.find(key);
  if (named == columns_.end() || named->second->pages == 0) return;
  Column& column = *named->second;
  std::vector<Page*> emptied;
  for (const std::uint64_t id : ids) {
    const auto row = rows_.find(id);
    if (row == rows_.end()) continue;
    const auto& pages = pages_[row->second / kPageRows];
    const auto found = pages.find(&column);
    if (found == pages.end() || (found->second->known | found->second->unsent) == 0) continue;
    Page& page = *found->second;
    page.known &= ~(1ULL << row->second % kPageRows);
    page.unsent &= ~(1ULL << row->second % kPageRows);
    if (page.known == 0 && page.unsent == 0) emptied.push_back(&page);
  }
  // Once a key that is always given in bulk has no pages, its ids need no look-up.
  free_pages(column, emptied);
}

void Table::free_pages(Column& column, const std::vector<Page*>& pages) {
  if (pages.empty()) return;
  for (Page* page : pages) page->listed = false;
  std::erase_if(column.unsent, [](const Page* page) { return !page->listed; });
  if (column.unsent.empty()) std::erase(unsent_, &column);
  column.recent = nullptr;
  column.pages -= pages.size();
  for (const Page* page : pages) {
    if (page->index < column.by_index.size()) column.by_index[page->index] = nullptr;
    pages_[page->index].erase(&column);
  }
}

bool Table::renew(std::uint64_t id) {
  const std::size_t before = rows_.size();
  const std::uint32_t row = row_of(id);
  for (auto& entry : pages_[row / kPageRows]) entry.second->known &= ~(1ULL << row % kPageRows);
  return rows_.size() > before;
}

void Table::erase(std::uint64_t id) {
  const auto found = rows_.find(id);
  if (found == rows_.end()) return;
  const std::uint32_t row = found->second, slot = row % kPageRows;
  for (auto& entry : pages_[row / kPageRows]) {
    Page& page = *entry.second;
    page.known &= ~(1ULL << slot);
    page.unsent &= ~(1ULL << slot);
    page.cells[slot] = kNull;
    if (page.boxes) (*page.boxes)[slot] = {};
  }
  rows_.erase(found);
  ids_[row] = kFreeRow;
  free_rows_.push_back(row);
}

void Table::erase_if_all_sent(std::uint64_t id) {
  const auto found = rows_.find(id);
  if (found == rows_.end()) return;
  for (const auto& entry : pages_[found->second / kPageRows]) {
    if (entry.second->unsent >> found->second % kPageRows & 1) return;
  }
  erase(id);
}

Value Table::Page::value_at(std::uint32_t slot) const {
  if (is_number(cells[slot])) return std::bit_cast<double>(cells[slot]);
  if (cells[slot] == kBoxed) return (*boxes)[slot];
  return cells[slot] == kNull ? Value() : Value(cells[slot] == kTrue);
}

template <class Visit>
void Table::each_unsent(const Column& column, Visit visit) const {
  for (const Page* page : column.unsent) {
    for (std::uint64_t left = page->unsent; left != 0; left &= left - 1)
      visit(*page, static_cast<std::uint32_t>(std::countr_zero(left)));
  }
}

// One column's share of a Block.
struct Table::Packing {
  std::string ids;
  std::string items;
};

// A column's numbers and its other values go in separate blocks, so that one null does not unpack the rest.
void Table::pack(const Column& column, bool numbers, std::uint32_t name, Packing& packing) const {
  using enum protobuf::ColumnField;
  const auto each = [&](auto visit) {
    each_unsent(column, [&](const Page& page, std::uint32_t slot) {
      if (is_number(page.cells[slot]) == numbers) visit(page, slot);
    });
  };
  std::size_t count = 0, id_bytes = 0;
  bool narrow = true;  // Floats or booleans lose nothing.
  each([&](const Page& page, std::uint32_t slot) {
    if (packing.ids.size() < id_bytes + protozero::max_varint_length) packing.ids.resize(2 * id_bytes + 64);
    id_bytes += protozero::add_varint_to_buffer(&packing.ids[id_bytes], ids_[page.index * kPageRows + slot]);
    const auto number = std::bit_cast<double>(page.cells[slot]);
    narrow &= numbers ? static_cast<float>(number) == number : page.cells[slot] <= kTrue;
    ++count;
  });
  packing.ids.resize(id_bytes);
  packing.items.clear();
  if (count == 0) return;

  const auto copy_each = [&](protobuf::ColumnField field, auto convert) {
    constexpr std::size_t kWidth = sizeof convert(0);
    put_head(packing.items, field, count * kWidth);
    packing.items.resize(packing.items.size() + count * kWidth);
    char* at = packing.items.data() + packing.items.size() - count * kWidth;
    each([&](const Page& page, std::uint32_t slot) {
      const auto item = convert(page.cells[slot]);
      std::memcpy(std::exchange(at, at + kWidth), &item, kWidth);
    });
  };
  static_assert(std::endian::native == std::endian::little);
  put_uint64(packing.items, kKey, name);
  if (numbers && narrow) {
    copy_each(kFloats, [](std::uint64_t cell) { return static_cast<float>(std::bit_cast<double>(cell)); });
  } else if (numbers) {
    copy_each(kNumbers, [](std::uint64_t cell) { return cell; });
  } else if (narrow) {
    copy_each(kBooleans, [](std::uint64_t cell) { return static_cast<char>(cell == kTrue); });
  } else {
    each([&](const Page& page, std::uint32_t slot) {
      write_value(packing.items, kValues, page.value_at(slot));
    });
  }
}

void Table::write_blocks(std::string& out, protobuf::Tag field, TickNames& names) {
  // Neighbouring columns with the same ids share a block.
  std::string ids, columns;
  const auto end_block = [&] {
    if (ids.empty()) return;
    std::string head;
    put_head(head, protobuf::BlockField::kIds, ids.size());
    put_head(out, field, head.size() + ids.size() + columns.size());
    out.append(head).append(ids).append(columns);
    columns.clear();
  };
  Packing packing;
  for (Column* column : unsent_) {
    // The server is quickest with agents in the order of their spawning.
    std::sort(column->unsent.begin(), column->unsent.end(),
              [](Page* a, Page* b) { return a->index < b->index; });
    for (const bool numbers : {true, false}) {
      pack(*column, numbers, names[column->name], packing);
      if (packing.ids.empty()) continue;
      if (packing.ids != ids) {
        end_block();
        ids.swap(packing.ids);
      }
      put_bytes(columns, protobuf::BlockField::kVars, packing.items);
    }
  }
  end_block();
  mark_all_sent();
}

void Table::write_vars(std::string& out, protobuf::Tag field, TickNames& names) {
  for (const Column* column : unsent_) {
    each_unsent(*column, [&](const Page& page, std::uint32_t slot) {
      put_nested(out, field, [&] {
        put_uint64(out, protobuf::VarField::kKey, names[column->name]);
        write_value(out, protobuf::VarField::kValue, page.value_at(slot));
      });
    });
  }
  mark_all_sent();
}

void Table::mark_all_sent() {
  for (Column* column : unsent_) {
    for (Page* page : column->unsent) {
      page->unsent = 0;
      page->listed = false;
    }
    column->unsent.clear();
  }
  unsent_.clear();
}

void Table::sweep() {
  for (auto& pages : pages_) {
    boost::unordered::erase_if(pages, [](auto& entry) {
      Page& page = *entry.second;
      if (std::exchange(page.nulled_lately, false)) return false;
      for (std::uint64_t left = page.known; left != 0; left &= left - 1) {
        if (page.cells[std::countr_zero(left)] != kNull) return false;
      }
      entry.first->recent = nullptr;
      if (page.index < entry.first->by_index.size()) entry.first->by_index[page.index] = nullptr;
      --entry.first->pages;
      return true;
    });
  }
  boost::unordered::erase_if(columns_,
                             [](auto& entry) { return entry.second->pages == 0 && !entry.second->pinned; });
}

}  // namespace brainyard::game
