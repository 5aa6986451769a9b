// The C++ half of runtime/values.lua.
#include <algorithm>

#include "core/lua/context.hpp"
#include "core/lua/native.hpp"
#include "core/value/prefetch.hpp"
#include "core/value/text.hpp"

namespace brainyard::lua {
namespace {

constexpr std::int32_t kLongestRecentString = 64;
constexpr std::size_t kMostNumbersShown = 256;
constexpr std::int32_t kListsAhead = 4;

// A string's bytes, an integer's digits, a list's items or a map's entries. Their count is Frame::length.
const void* contents(Raw raw) {
  const Borrowed value(raw);
  const auto start_of = [](const auto& items) -> const void* {
    current->frame.length = static_cast<double>(items.size());
    return items.data();
  };
  if (value->is_string()) return start_of(value->as_string());
  if (value->is_map()) return start_of(value->as_map());
  if (!value->is_big_int()) return start_of(value->as_list());
  current->digits.clear();
  append_number(current->digits, *value);
  return start_of(current->digits);
}

// Makes a short list of numbers Frame::numbers, and returns their count. Negative for any other value.
std::int32_t show_numbers(Raw raw) noexcept {
  const Frame& frame = current->frame;
  prefetch_contents(frame.inputs[0][frame.rows[std::min(frame.next + kListsAhead, frame.count - 1)]]);
  const Borrowed value(raw);
  const std::span<const Value> items = value->as_list();
  if (!value->is_list() || items.size() > kMostNumbersShown) return -1;
  bool plain = true;
  for (const Value& item : items) plain &= !__builtin_isnan(item.as_number());
  current->frame.numbers = items.data();
  return plain ? static_cast<std::int32_t>(items.size()) : -1;
}

// Lua interns its strings, so the same address is most likely the same text, and needs no new Value.
// Frame::length says whether it is a lasting one.
Raw make_string(const char* bytes, std::int32_t size) {
  const std::string_view text(bytes, size);
  current->frame.length = 0;
  if (size > kLongestRecentString) return current->hold(Value::string(text));
  const std::uint64_t hash = reinterpret_cast<std::uintptr_t>(bytes) * 0x9E3779B97F4A7C15ULL;
  Value& recent = current->recent_strings[hash >> 56];
  const bool may_yet_last = recent.is_counted() && text.size() <= Value::kLongestLastingString;
  if (may_yet_last || !recent.is_string() || recent.as_string() != text)
    recent = Value::repeated_string(text);
  current->frame.length = recent.shape() == Value::kLastingShape;
  return current->hold(recent);
}

Raw make_integer(const char* digits, std::int32_t size) {
  return current->hold(parse_plain_integer({digits, static_cast<std::size_t>(size)}).value_or(Value()));
}

Raw make_id(const void* word) {
  return current->hold(Value::unsigned_integer(*static_cast<const std::uint64_t*>(word)));
}

std::int32_t entry_count() noexcept { return static_cast<std::int32_t>(current->entries.size()); }

void add_entry(Raw key, Raw value) { current->entries.push_back({*Borrowed(key), *Borrowed(value)}); }

// Nothing if a key is of no use, or two come to the same.
std::optional<Value> table_of(std::span<MapEntry> entries) {
  const auto count = static_cast<double>(entries.size());
  if (!std::all_of(entries.begin(), entries.end(),
                   [](const MapEntry& entry) { return entry.key.is_key(); })) {
    return std::nullopt;
  }
  if (std::all_of(entries.begin(), entries.end(), [count](const MapEntry& entry) {
        return entry.key.as_number() >= 1 && entry.key.as_number() <= count;
      })) {
    std::vector<Value>& items = current->items;
    items.assign(entries.size(), {});
    for (MapEntry& entry : entries)
      items[static_cast<std::size_t>(entry.key.as_number()) - 1] = std::move(entry.value);
    return Value::list_from(items);
  }
  Value map = Value::map_from(entries);
  if (map.as_map().size() != entries.size()) return std::nullopt;
  return map;
}

// Of the entries from `first` on. Frame::length is negative if they make neither a list nor a map.
Raw make_table(std::int32_t first) {
  std::optional<Value> table = table_of(std::span(current->entries).subspan(first));
  current->entries.resize(first);
  current->frame.length = table ? 0 : -1;
  return current->hold(std::move(table).value_or(Value()));
}

void drop_values() noexcept { current->drop_values(); }
void give_back(Raw raw) { current->give(current->take(raw)); }
Raw given() noexcept { return raw_of(*current->given); }
Raw returned() noexcept { return raw_of(current->returned); }

}  // namespace

std::vector<Native> value_natives() {
  return {native<contents>("contents"),
          native("show_numbers", show_numbers),
          native<make_string>("make_string"),
          native<make_integer>("make_integer"),
          native("entry_count", entry_count),
          native<add_entry>("add_entry"),
          native<make_table>("make_table"),
          native<make_id>("make_id"),
          native("drop_values", drop_values),
          native<give_back>("give_back"),
          native("given", given),
          native("returned", returned)};
}

}  // namespace brainyard::lua
