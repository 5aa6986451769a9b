// Memory for columns. Those of full chunks come from huge pages: a large world's tick touches more small
// pages than the processor has address translations for, and would take up to twice as long.
#pragma once

#include <cstddef>
#include <memory>

namespace brainyard {

// Not cleared. Any thread may call these, and a block may be given back on another thread than took it.
void* take_column_memory(std::size_t bytes);
void give_back_column_memory(void* block, std::size_t bytes) noexcept;
// For a large block from elsewhere, before it is first written.
void ask_for_huge_pages(void* block, std::size_t bytes);
// Gets about this much ready to be taken. New pages are slow to touch, so an idle thread can do it ahead.
void prepare_column_memory(std::size_t bytes);
// Returns to the system what is being kept for later.
void trim_column_memory();

template <class Item>
struct ColumnAllocator {
  using value_type = Item;

  ColumnAllocator() = default;
  template <class Other>
  explicit ColumnAllocator(const ColumnAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) { return static_cast<Item*>(take_column_memory(count * sizeof(Item))); }
  void deallocate(Item* items, std::size_t count) { give_back_column_memory(items, count * sizeof(Item)); }
  bool operator==(const ColumnAllocator&) const = default;
};

struct ColumnDeleter {
  void operator()(void* block) const { give_back_column_memory(block, bytes); }

  std::size_t bytes = 0;
};

// For items that need no destructor. They are not cleared.
template <class Item>
using ColumnBuffer = std::unique_ptr<Item[], ColumnDeleter>;

template <class Item>
ColumnBuffer<Item> make_column_buffer(std::size_t count) {
  return {ColumnAllocator<Item>().allocate(count), {count * sizeof(Item)}};
}

}  // namespace brainyard
