// What makes a column of values a typed one: an array beside it for its rows' positions or large ids, of
// which the column then holds views. It takes its width from what is stored. A row of any other type is just
// a value.
#pragma once

#include <span>

#include "core/engine/column_memory.hpp"
#include "core/value/value_store.hpp"

namespace brainyard {

// Writes a view's words over those of one of the same shape in a column. False if they were the same.
inline bool overwrite_view(const Value& old, const Value& fresh) {
  auto* const words = const_cast<std::uint64_t*>(old.view_words());
  const std::uint64_t* const from = fresh.view_words();
  std::uint64_t differences = 0;
  for (std::size_t at = 0, count = Value::words_in(old.shape()); at < count; ++at)
    differences |= std::exchange(words[at], from[at]) ^ from[at];
  return differences != 0;
}

class ViewWords {
 public:
  std::uint64_t* of_row(std::size_t row) const { return words_.get() + row * width_; }
  std::size_t width() const { return width_; }
  std::size_t memory_bytes() const { return words_.get_deleter().bytes; }

  // Stores the value, as a view if it can be one. It may be a part of what the row holds now.
  void put(std::span<Value> column, std::size_t row, const Value& value);
  // A copy with room for that many rows. It may be wider.
  ViewWords copy(std::size_t rows, std::size_t width) const;
  // Points the column's views at these words, which are a copy of theirs.
  void adopt(std::span<Value> column) const noexcept;

 private:
  ColumnBuffer<std::uint64_t> words_;
  std::size_t width_ = 0;
};

}  // namespace brainyard
