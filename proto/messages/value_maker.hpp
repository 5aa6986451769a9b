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

// The keys of a small map, which the next map is likely to have too. That one then needs no sorting.
class RecentKeys {
 public:
  static constexpr std::size_t kMost = 8;

  std::size_t size() const { return count_; }
  // Keys and values lie `step` apart. Nothing is remembered unless the keys are few, distinct, lasting
  // strings.
  void remember(const Value* keys, std::size_t count, std::size_t step);
  bool are(const Value* keys, std::size_t count, std::size_t step) const;
  // The values are in the order in which the keys came.
  Value map_of(const Value* values, std::size_t step, ValueStore& store) const;

 private:
  std::size_t count_ = 0;
  std::array<Value, kMost> keys_;
  std::array<std::uint8_t, kMost> places_{};  // Of each key, once they are sorted.
  bool are_axes_ = false;
};

inline Value RecentKeys::map_of(const Value* values, std::size_t step, ValueStore& store) const {
  bool is_point = are_axes_;
  for (std::size_t at = 0; is_point && at < count_; ++at)
    is_point = __builtin_isfinite(values[at * step].as_number());
  if (is_point) {
    std::uint64_t* const words = store.take(2 * count_);
    for (std::size_t at = 0; at < count_; ++at) {
      words[2 * places_[at]] = keys_[at].bits();
      words[2 * places_[at] + 1] = values[at * step].bits();
    }
    return Value::view(Value::map_shape(count_), words);
  }
  std::array<const Value*, 2 * kMost> parts;
  for (std::size_t at = 0; at < count_; ++at) {
    parts[2 * places_[at]] = &keys_[at];
    parts[2 * places_[at] + 1] = &values[at * step];
  }
  return Value::map_in_order({parts.data(), 2 * count_});
}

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
  Value map(std::size_t mark) { return map_of(mark, 2, 1, recent_keys_); }
  // From all the keys, and then all the values.
  Value map_of_halves(std::size_t mark, RecentKeys& recent) {
    return map_of(mark, 1, (used_ - mark) / 2, recent);
  }

  ValueStore& store;
  DecodeBudget& budget;

 private:
  static constexpr std::size_t kUsualParts = 16;

  // Keys lie `step` apart, and each has its value `gap` after it.
  Value map_of(std::size_t mark, std::size_t step, std::size_t gap, RecentKeys& recent);

  std::string_view message_;
  std::vector<Value> parts_;  // Those from used_ on are left over, and may be replaced.
  std::size_t used_ = 0;
  std::vector<MapEntry> entries_;
  RecentKeys recent_keys_;
};

// For a string that a message spells once and uses many times. Each use counts as a sighting.
Value string_used_often(std::string_view text, std::size_t uses);

}  // namespace brainyard
