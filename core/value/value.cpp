#include "core/value/value.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <new>

#include "core/value/box_memory.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

const Value kNullValue;

constexpr std::size_t kFewEntries = 8;

bool may_spell_integer(std::string_view text) { return !text.empty() && text[0] >= '-' && text[0] <= '9'; }

std::uint32_t saturated(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
}

using MapParts = boost::container::small_vector<const Value*, 4 * kFewEntries>;

// A list may outlast a view.
void own(Value& value) {
  if (value.is_view()) value = Value(std::as_const(value));
}

}  // namespace

const Value& Value::null() { return kNullValue; }

Value Value::allocate(std::uint64_t tag, std::uint64_t count, std::size_t payload_bytes) {
  const std::size_t bytes = sizeof(Box) + payload_bytes;
  auto* box = new (take_box_memory(bytes))
      Box{{1}, 0, true, false, false, false, size_class_of(bytes), count, saturated(payload_bytes), 1};
  return Value(tag << 48 | reinterpret_cast<std::uint64_t>(box));
}

void Value::release() noexcept {
  // The only owner need not tell anybody.
  if (is_shared() && box()->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (box()->holds_counted) std::destroy_n(payload<Value>(), box()->count * (is_map() ? 2 : 1));
  give_back_box_memory(box(), box()->size_class);
}

void Value::account_for(const Value& part) const {
  Box& whole = *box();
  whole.depth =
      static_cast<std::uint16_t>(std::clamp<std::uint32_t>(part.depth() + 1, whole.depth, UINT16_MAX));
  whole.sendable = whole.sendable && part.is_sendable();
  if (!part.is_boxed()) return;
  whole.holds_counted = whole.holds_counted || part.is_counted();
  whole.bytes = saturated(whole.bytes + part.bytes());
  whole.boxes = saturated(whole.boxes + (part.footprint() - part.bytes()) / kBoxOverhead);
}

std::uint64_t Value::box_view() const {
  const std::size_t words = words_in(shape());
  Value copy =
      is_big_int() ? big_integer(*view_words()) : allocate(bits_ >> 48, bits_ & 7, words * sizeof(Value));
  if (!is_big_int()) {
    std::copy_n(view_words(), words, copy.payload<std::uint64_t>());
    copy.box()->depth = 1;
    copy.box()->bytes = static_cast<std::uint32_t>(bytes());
    copy.box()->boxes += is_map() ? bits_ & 7 : 0;
  }
  return std::exchange(copy.bits_, kNullBits);
}

std::uint64_t Value::shape_of_box() const {
  if (is_big_int()) return box()->negative ? 0 : kIdShape;
  const std::size_t count = box()->count;
  if (is_string() || count < 2 || count > (is_list() ? 4 : 3)) return 0;
  for (std::size_t at = 0; at < count; ++at) {
    if (is_map() && as_map()[at].key.bits_ != axis_names()[at].bits_) return 0;
    if (!std::isfinite((is_map() ? as_map()[at].value : as_list()[at]).as_number())) return 0;
  }
  return is_map() ? map_shape(count) : list_shape(count);
}

Value Value::big_integer(__int128 integer) {
  Value result = allocate(kBigIntTag, static_cast<std::uint64_t>(integer < 0 ? -integer : integer), 0);
  result.box()->negative = integer < 0;
  return result;
}

Value Value::counted_string(std::string_view text) {
  Value result = allocate(kStringTag, text.size(), text.size());
  std::copy(text.begin(), text.end(), result.payload<char>());
  result.box()->sendable = is_valid_utf8(text);
  return result;
}

Value Value::list_from(std::span<Value> items) {
  for (Value& item : items) own(item);
  Value result = allocate(kListTag, items.size(), items.size() * sizeof(Value));
  result.box()->depth = 1;
  for (const Value& item : items) result.account_for(item);
  std::uninitialized_move(items.begin(), items.end(), result.payload<Value>());
  return result;
}

void Value::append(Value item) {
  own(*this);
  own(item);
  const std::size_t count = box()->count;
  if (!box()->has_room || std::has_single_bit(count) || is_shared()) {
    Value roomy = allocate(kListTag, count, std::bit_ceil(count + 1) * sizeof(Value));
    std::uninitialized_copy_n(payload<Value>(), count, roomy.payload<Value>());
    Box& copy = *roomy.box();
    copy.depth = box()->depth;
    copy.sendable = box()->sendable;
    copy.has_room = true;
    copy.holds_counted = box()->holds_counted;
    copy.bytes = box()->bytes;
    copy.boxes = box()->boxes;
    *this = std::move(roomy);
  }
  account_for(item);
  box()->bytes = saturated(bytes() + sizeof(Value));
  new (payload<Value>() + box()->count++) Value(std::move(item));
}

Value Value::map_from(std::span<MapEntry> entries) {
  for (MapEntry& entry : entries) {
    if (may_spell_integer(entry.key.as_string())) entry.key = entry.key.as_key();
  }
  const auto ascending = [](const MapEntry& a, const MapEntry& b) { return key_less(a.key, b.key); };
  if (std::adjacent_find(entries.begin(), entries.end(), std::not_fn(ascending)) != entries.end()) {
    if (entries.size() > kFewEntries) {
      std::stable_sort(entries.begin(), entries.end(), ascending);
    } else {  // Without the memory that stable_sort asks for.
      for (auto next = entries.begin(); next != entries.end(); ++next)
        std::rotate(std::upper_bound(entries.begin(), next, *next, ascending), next, next + 1);
    }
    const auto same_key = [](const MapEntry& a, const MapEntry& b) { return a.key == b.key; };
    entries = {std::unique(entries.rbegin(), entries.rend(), same_key).base(), entries.end()};
  }

  MapParts parts;
  for (const MapEntry& entry : entries) parts.insert(parts.end(), {&entry.key, &entry.value});
  return map_in_order({parts.data(), parts.size()});
}

[[gnu::flatten]] Value Value::map_in_order(std::span<const Value* const> parts) {
  // Most maps are an event's data or a table by id, and hold only these, which own nothing.
  std::uint64_t ids = 0, strings = 0, string_bytes = 0, numbers = 0;
  for (const Value* part : parts) {
    ids += part->shape() == kIdShape;
    numbers += (part->bits_ >> 52 & 0x7FF) != 0x7FF;
    if (part->shape() != kLastingShape) continue;
    ++strings;
    string_bytes += part->box()->count;
  }
  if (ids + strings + numbers != parts.size()) return map_of_any_parts(parts);
  Value result = allocate(kMapTag, parts.size() / 2, (parts.size() + ids) * sizeof(Value));
  Box& whole = *result.box();
  whole.depth = 1;
  whole.bytes = saturated(parts.size() * sizeof(Value) + string_bytes);
  whole.boxes = saturated(1 + ids + strings);
  std::uint64_t* next = result.payload<std::uint64_t>();
  std::uint64_t* inside = next + parts.size();
  for (const Value* part : parts) {
    std::uint64_t bits = part->bits_;
    if ((bits & kShapeMask) == kIdShape) {
      *inside = *reinterpret_cast<const std::uint64_t*>(bits - kIdShape);
      bits = kIdShape | reinterpret_cast<std::uint64_t>(inside++);
    }
    new (next++) Value(bits);
  }
  return result;
}

[[gnu::noinline]] Value Value::map_of_any_parts(std::span<const Value* const> parts) {
  // A boxed position is shared, as any other box is.
  const auto shape_inside = [](const Value& part) {
    return part.is_view() || part.is_big_int() ? part.view_shape() : 0;
  };
  std::size_t words = parts.size();
  for (const Value* part : parts) words += words_in(shape_inside(*part));
  Value result = allocate(kMapTag, parts.size() / 2, words * sizeof(Value));
  result.box()->depth = 1;
  result.box()->bytes = saturated(parts.size() * sizeof(Value));
  Value* next = result.payload<Value>();
  std::uint64_t* inside = result.payload<std::uint64_t>() + parts.size();
  for (const Value* part : parts) {
    if (const std::uint64_t shape = shape_inside(*part)) {
      new (next) Value(view(shape, inside));
      inside = std::copy_n(part->view_words(), words_in(shape), inside);
    } else {
      new (next) Value(*part);
    }
    result.account_for(*next++);
  }
  return result;
}

Value::Type Value::type() const {
  if (is_number()) return Type::kNumber;
  if (is_null()) return Type::kNull;
  if (is_bool()) return Type::kBool;
  if (is_string()) return Type::kString;
  if (is_list()) return Type::kList;
  return is_map() ? Type::kMap : Type::kBigInt;
}

bool Value::is_integer() const {
  const double number = as_number();
  if (!(std::fabs(number) <= static_cast<double>(kMaxExactInteger))) return is_big_int();
  return std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(number))) == bits_;
}

__int128 Value::as_integer() const {
  if (!is_big_int()) return static_cast<std::int64_t>(as_number());
  const __int128 magnitude = *view_words();
  return !is_view() && box()->negative ? -magnitude : magnitude;
}

Value Value::as_key() const {
  if (!may_spell_integer(as_string())) return *this;
  std::optional<Value> integer = parse_plain_integer(as_string());
  return std::move(integer).value_or(*this);
}

const Value& Value::field(std::string_view key) const {
  if (may_spell_integer(key)) {
    if (const std::optional<Value> integer = parse_plain_integer(key)) return field(*integer);
  }
  const auto entries = as_map();
  const auto found = std::partition_point(entries.begin(), entries.end(), [key](const MapEntry& entry) {
    return !entry.key.is_string() || entry.key.as_string() < key;
  });
  return found != entries.end() && found->key.as_string() == key ? found->value : kNullValue;
}

const Value& Value::field(const Value& key) const {
  if (key.shape() == kLastingShape && as_map().size() <= kFewEntries) {
    for (const MapEntry& entry : as_map()) {
      if (entry.key.bits_ == key.bits_) return entry.value;
    }
  }
  if (key.is_string()) return field(key.as_string());
  if (!key.is_integer()) return kNullValue;
  const auto entries = as_map();
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [&key](const MapEntry& entry) { return key_less(entry.key, key); });
  return found != entries.end() && found->key == key ? found->value : kNullValue;
}

Value Value::with_field(const Value& key, const Value& value) const {
  const Value spelt = key.is_string() ? key.as_key() : Value();
  const Value& normal = key.is_string() ? spelt : key;
  const std::span<const MapEntry> entries = as_map();
  const auto place = std::ranges::lower_bound(entries, normal, key_less, &MapEntry::key);
  MapParts parts;
  for (auto entry = entries.begin();; ++entry) {
    if (entry == place && !value.is_null()) parts.insert(parts.end(), {&normal, &value});
    if (entry == entries.end()) return map_in_order({parts.data(), parts.size()});
    if (entry != place || entry->key != normal) parts.insert(parts.end(), {&entry->key, &entry->value});
  }
}

bool Value::same_content(const Value& a, const Value& b) {
  if (a.is_big_int() && b.is_big_int()) return a.as_integer() == b.as_integer();
  if (a.type() != b.type()) {
    // A double beyond 2^53 can be the very number that a big integer is; long double holds both exactly.
    if (a.is_big_int() && b.is_number()) return static_cast<long double>(a.as_integer()) == b.as_number();
    return a.is_number() && b.is_big_int() && same_content(b, a);
  }
  if (a.is_string()) return a.as_string() == b.as_string();
  if (a.is_list()) return std::ranges::equal(a.as_list(), b.as_list());
  return std::ranges::equal(a.as_map(), b.as_map(), [](const MapEntry& x, const MapEntry& y) {
    return x.key == y.key && x.value == y.value;
  });
}

bool key_less(const Value& a, const Value& b) {
  if (a.is_string() != b.is_string()) return b.is_string();
  if (!a.is_string()) return a.as_integer() < b.as_integer();
  // The first letters mostly differ, which spares a call.
  const std::string_view left = a.as_string(), right = b.as_string();
  return left.empty() || right.empty() || left[0] == right[0] ? left < right
                                                              : std::char_traits<char>::lt(left[0], right[0]);
}

std::string_view describe_type(const Value& value) {
  if (value.is_null()) return "null";
  if (value.is_bool()) return "a boolean";
  if (value.is_string()) return "a string";
  if (value.is_list()) return "a list";
  return value.is_map() ? "a map" : "a number";
}

}  // namespace brainyard
