#include "proto/messages/value_maker.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

namespace brainyard {
namespace {

// A string of up to 15 bytes and its length, as two words.
struct ShortText {
  static constexpr std::size_t kBytes = 16;

  // It reads kBytes, so that no branch depends on the length.
  static ShortText of(std::string_view text) {
    static constexpr auto kMasks = [] {
      std::array<unsigned char, 2 * kBytes> masks{};
      std::fill_n(masks.begin(), kBytes, 0xFF);
      return masks;
    }();
    std::uint64_t words[2], mask[2];
    std::memcpy(words, text.data(), kBytes);
    std::memcpy(mask, kMasks.data() + kBytes - text.size(), kBytes);
    return {words[0] & mask[0], (words[1] & mask[1]) | (text.size() + 1) << 56};
  }
  std::uint8_t slot() const { return (low ^ high * 31) * 0x9E3779B97F4A7C15 >> 56; }
  bool operator==(const ShortText&) const = default;

  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

struct RecentText {
  ShortText text;
  std::uint64_t lasting_bits = 0;
};

constinit thread_local std::array<RecentText, 256> recent_texts{};

bool is_finite_number(const Value& value) { return std::isfinite(value.as_number()); }

}  // namespace

Value string_used_often(std::string_view text, std::size_t uses) {
  constexpr std::size_t kMostSightings = 64;
  Value value = Value::repeated_string(text);
  if (text.size() > Value::kLongestLastingString) return value;
  for (std::size_t seen = 1; value.is_counted() && seen < std::min(uses, kMostSightings); ++seen)
    value = Value::repeated_string(text);
  return value;
}

Value ValueMaker::string(std::string_view text) {
  budget.pay_for_boxes(1, text.size());
  const std::less<const char*> before;
  const bool has_room = text.size() < ShortText::kBytes && message_.size() >= ShortText::kBytes &&
                        !before(text.data(), message_.data()) &&
                        !before(&message_[message_.size() - ShortText::kBytes], text.data());
  if (!has_room) return Value::repeated_string(text);
  const ShortText key = ShortText::of(text);
  RecentText& recent = recent_texts[key.slot()];
  if (recent.text == key) return Value::view(recent.lasting_bits, nullptr);
  Value made = Value::repeated_string(text);
  if (made.shape() == Value::kLastingShape) recent = {key, made.bits()};
  return made;
}

Value ValueMaker::list(std::size_t mark) {
  const std::span<Value> items(parts_.data() + mark, std::exchange(used_, mark) - mark);
  budget.pay_for_boxes(1, items.size_bytes());
  if (items.size() < 2 || items.size() > 4 || !std::all_of(items.begin(), items.end(), is_finite_number))
    return Value::list_from(items);
  std::uint64_t* const words = store.take(items.size());
  for (std::size_t at = 0; at < items.size(); ++at) words[at] = items[at].bits();
  return Value::view(Value::list_shape(items.size()), words);
}

Value ValueMaker::map_of(std::size_t mark, std::size_t step, std::size_t gap, RecentKeys& recent) {
  const std::size_t count = (std::exchange(used_, mark) - mark) / 2;
  budget.pay_for_boxes(1, count * sizeof(MapEntry));
  Value* const keys = parts_.data() + mark;
  if (!recent.are(keys, count, step)) recent.remember(keys, count, step);
  if (recent.size() == count) return recent.map_of(count > 0 ? keys + gap : keys, step, store);
  entries_.clear();
  for (std::size_t at = 0; at < count; ++at)
    entries_.push_back({std::move(keys[at * step]), std::move(keys[at * step + gap])});
  return Value::map_from(entries_);
}

void RecentKeys::remember(const Value* keys, std::size_t count, std::size_t step) {
  count_ = 0;
  are_axes_ = false;
  if (count > kMost) return;
  for (std::size_t at = 0; at < count; ++at) {
    keys_[at] = keys[at * step].shape() == Value::kLastingShape ? keys[at * step].as_key() : Value();
    if (!keys_[at].is_string()) return;
  }
  const std::span<const Value> known(keys_.data(), count);
  bool are_axes = count == 2 || count == 3;
  for (std::size_t at = 0; at < count; ++at) {
    if (std::ranges::count(known, known[at]) > 1) return;
    places_[at] = static_cast<std::uint8_t>(
        std::ranges::count_if(known, [&](const Value& other) { return key_less(other, known[at]); }));
    are_axes = are_axes && known[at] == axis_names()[places_[at]];
  }
  count_ = count;
  are_axes_ = are_axes;
}

bool RecentKeys::are(const Value* keys, std::size_t count, std::size_t step) const {
  if (count != count_) return false;
  for (std::size_t at = 0; at < count; ++at) {
    if (keys[at * step].bits() != keys_[at].bits()) return false;
  }
  return true;
}

}  // namespace brainyard
