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

bool ValueMaker::has_recent_keys(const Value* keys, std::size_t count, std::size_t step) const {
  if (count != recent_count_) return false;
  for (std::size_t at = 0; at < count; ++at) {
    if (keys[at * step].bits() != recent_keys_[at]) return false;
  }
  return true;
}

Value ValueMaker::map_of(std::size_t mark, std::size_t step, std::size_t gap) {
  const std::size_t count = (std::exchange(used_, mark) - mark) / 2;
  budget.pay_for_boxes(1, count * sizeof(MapEntry));
  Value* const keys = parts_.data() + mark;
  if (!has_recent_keys(keys, count, step)) return map_of_new_keys(keys, count, step, gap);

  bool is_point = recent_are_axes_;
  for (std::size_t at = 0; is_point && at < count; ++at) is_point = is_finite_number(keys[at * step + gap]);
  if (is_point) {
    std::uint64_t* const words = store.take(2 * count);
    for (std::size_t at = 0; at < count; ++at) {
      words[2 * recent_places_[at]] = recent_keys_[at];
      words[2 * recent_places_[at] + 1] = keys[at * step + gap].bits();
    }
    return Value::view(Value::map_shape(count), words);
  }
  for (std::size_t at = 0; at < count; ++at)
    entries_[recent_places_[at]] = {std::move(keys[at * step]), std::move(keys[at * step + gap])};
  return Value::map_from(std::span(entries_).first(count));
}

Value ValueMaker::map_of_new_keys(Value* keys, std::size_t count, std::size_t step, std::size_t gap) {
  recent_count_ = 0;
  recent_are_axes_ = false;
  if (entries_.size() < count) entries_.resize(count);
  bool all_lasting = count <= kFewKeys;
  for (std::size_t at = 0; at < count; ++at) {
    all_lasting = all_lasting && keys[at * step].shape() == Value::kLastingShape;
    if (all_lasting) recent_keys_[at] = keys[at * step].bits();
    entries_[at] = {std::move(keys[at * step]), std::move(keys[at * step + gap])};
  }
  Value map = Value::map_from(std::span(entries_).first(count));
  const std::span<const MapEntry> sorted = map.as_map();
  if (!all_lasting || sorted.size() != count) return map;
  for (std::size_t at = 0; at < count; ++at) {
    const auto found = std::find_if(sorted.begin(), sorted.end(), [&](const MapEntry& entry) {
      return entry.key.bits() == recent_keys_[at];
    });
    if (found == sorted.end()) return map;  // It spelt an integer.
    recent_places_[at] = static_cast<std::uint8_t>(found - sorted.begin());
  }
  recent_count_ = count;
  recent_are_axes_ = map.view_shape() != 0;
  if (!recent_are_axes_) return map;
  return store.copy(Value::view(map.view_shape(), map.view_words()));
}

}  // namespace brainyard
