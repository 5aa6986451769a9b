// Room for the positions and large ids of one message, so that each is a view and needs no box.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/value/value.hpp"

namespace brainyard {

// Copies the words of a view, to another place or onto themselves. Fixed sizes spare a call.
[[gnu::always_inline]] inline void copy_view_words(const std::uint64_t* from, std::size_t count,
                                                   std::uint64_t* to) {
  const auto copy_pair = [from, to](std::size_t at) {
    __builtin_memmove(to + at, from + at, 2 * sizeof *to);
  };
  if (count >= 2) copy_pair(0);
  if (count % 2 != 0) to[count - 1] = from[count - 1];
  if (count >= 4) copy_pair(2);
  if (count >= 6) copy_pair(4);
}

// Calls use(size), with the count of the shape's words as a constant, for a loop over many views.
template <class Use>
[[gnu::always_inline]] inline auto with_view_size(std::uint64_t shape, Use use) {
  switch (Value::words_in(shape)) {
    case 1:
      return use(std::integral_constant<std::size_t, 1>());
    case 2:
      return use(std::integral_constant<std::size_t, 2>());
    case 3:
      return use(std::integral_constant<std::size_t, 3>());
    case 4:
      return use(std::integral_constant<std::size_t, 4>());
    default:
      return use(std::integral_constant<std::size_t, Value::kMostViewWords>());
  }
}

// Its views last until it is cleared or destroyed, and survive its being moved. A copy starts empty, since
// copies of its views do not need it.
class ValueStore {
 public:
  ValueStore() = default;
  ValueStore(const ValueStore& /*other*/) {}
  ValueStore(ValueStore&& other) noexcept { swap(other); }
  ValueStore& operator=(ValueStore other) noexcept {
    swap(other);
    return *this;
  }

  // Keeps about as much memory as was used.
  void clear();

  // For filling many at once: see Value::view.
  std::uint64_t* take(std::size_t words) {
    if (words > static_cast<std::size_t>(end_ - next_)) open_block(words);
    return std::exchange(next_, next_ + words);
  }

  // These give the value that Value's own functions would, as a view if there can be one.

  Value unsigned_integer(std::uint64_t integer) {
    if (integer <= Value::kMaxExactInteger) return Value::unsigned_integer(integer);
    return Value::view(Value::kIdShape, &(*take(1) = integer));
  }
  Value list(std::span<const double> numbers);
  // With the keys `x` and `y`, and `z` for a third number.
  Value axes(std::span<const double> numbers);
  Value copy(const Value& value) {
    if (!value.is_view()) return value;
    const std::size_t count = Value::words_in(value.shape());
    std::uint64_t* const words = take(count);
    copy_view_words(value.view_words(), count, words);
    return Value::view(value.shape(), words);
  }

 private:
  struct Block {
    std::unique_ptr<std::uint64_t[]> words;
    std::size_t size;
  };

  void swap(ValueStore& other) noexcept;
  void open_block(std::size_t words);

  std::vector<Block> blocks_;
  std::size_t blocks_used_ = 0;
  std::uint64_t* next_ = nullptr;
  std::uint64_t* end_ = nullptr;
};

}  // namespace brainyard
