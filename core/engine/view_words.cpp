#include "core/engine/view_words.hpp"

#include <algorithm>

namespace brainyard {

void ViewWords::put(std::span<Value> column, std::size_t row, const Value& value) {
  const std::uint64_t shape = value.view_shape();
  if (shape == 0) {
    column[row] = value;
    return;
  }
  const std::size_t count = Value::words_in(shape);
  std::array<std::uint64_t, Value::kMostViewWords> words{};
  copy_view_words(value.view_words(), count, words.data());
  if (count > width_) {
    *this = copy(column.size(), count);
    adopt(column);
  }
  copy_view_words(words.data(), count, of_row(row));
  column[row] = Value::view(shape, of_row(row));
}

ViewWords ViewWords::copy(std::size_t rows, std::size_t width) const {
  ViewWords copy;
  if (width == 0) return copy;
  copy.words_ = make_column_buffer<std::uint64_t>(rows * width);
  copy.width_ = width;
  const std::size_t count = width_ == 0 ? 0 : memory_bytes() / sizeof(std::uint64_t);
  if (width == width_) {
    std::copy_n(words_.get(), count, copy.words_.get());
  } else {
    for (std::size_t row = 0; row * width_ < count; ++row) std::copy_n(of_row(row), width_, copy.of_row(row));
  }
  return copy;
}

void ViewWords::adopt(std::span<Value> column) const noexcept {
  if (width_ == 0) return;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column[row].is_view()) column[row] = Value::view(column[row].shape(), of_row(row));
  }
}

}  // namespace brainyard
