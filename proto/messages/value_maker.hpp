// Makes the values of one message, for both decoders, and pays for them from its budget. Positions and large
// ids become views into a store, and short strings that keep coming need no allocation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/value/value_store.hpp"
#include "proto/messages/decode_budget.hpp"

namespace brainyard {

class ValueMaker {
 public:
  // `message` is all that the decoder may read.
  ValueMaker(std::string_view message, ValueStore& into, DecodeBudget& paid_from)
      : store(into), budget(paid_from), message_(message) {}

  // Invalid UTF-8 gives a string that is not sendable.
  Value string(std::string_view text);

  // A list or map is made of what was added since its mark, so one can be made inside another.
  std::size_t mark() const { return used_; }
  void add(Value&& item) {
    if (used_ == parts_.size()) parts_.resize(2 * used_ + kUsualParts);
    parts_[used_++] = std::move(item);
  }
  Value list(std::size_t mark);
  // From a key, its value, the next key, and so on.
  Value map(std::size_t mark) { return map_of(mark, 2, 1); }
  // From all the keys, and then all the values.
  Value map_of_halves(std::size_t mark) { return map_of(mark, 1, (used_ - mark) / 2); }

  ValueStore& store;
  DecodeBudget& budget;

 private:
  static constexpr std::size_t kUsualParts = 16;
  static constexpr std::size_t kFewKeys = 8;

  // Keys lie `step` apart, and each has its value `gap` after it.
  Value map_of(std::size_t mark, std::size_t step, std::size_t gap);
  bool has_recent_keys(const Value* keys, std::size_t count, std::size_t step) const;
  Value map_of_new_keys(Value* keys, std::size_t count, std::size_t step, std::size_t gap);

  std::string_view message_;
  std::vector<Value> parts_;  // Those from used_ on own nothing.
  std::size_t used_ = 0;
  std::vector<MapEntry> entries_;

  // The keys of the last small map, as they came, and the place of each once sorted.
  std::size_t recent_count_ = 0;
  std::array<std::uint64_t, kFewKeys> recent_keys_{};
  std::array<std::uint8_t, kFewKeys> recent_places_{};
  bool recent_are_axes_ = false;
};

// For a string that a message spells once and uses many times. Each use counts as a sighting.
Value string_used_often(std::string_view text, std::size_t uses);

}  // namespace brainyard
