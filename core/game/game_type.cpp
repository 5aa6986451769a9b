#include "core/game/game_type.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/value/text.hpp"

namespace brainyard {
namespace {

bool is_any_number(const Value& value) { return value.is_number() || value.is_big_int(); }

// A position is a list, or a map of x, y and perhaps z, as distance() takes it.
bool is_vector(const Value& value) {
  if (value.is_view()) return !value.is_big_int() && value.shape() != Value::list_shape(4);
  if (value.is_map()) {
    const bool has_z = is_any_number(value.field("z"));
    return is_any_number(value.field("x")) && is_any_number(value.field("y")) &&
           value.as_map().size() == (has_z ? 3U : 2U);
  }
  const std::span<const Value> parts = value.as_list();
  return (parts.size() == 2 || parts.size() == 3) && std::all_of(parts.begin(), parts.end(), is_any_number);
}

// Lua, and JSON written from it, cannot tell an empty list from an empty map.
bool is_empty_table(const Value& value) {
  return (value.is_list() || value.is_map()) && value.as_list().empty() && value.as_map().empty();
}

bool fits_kind(const Value& value, const GameType& type) {
  using enum GameType::Kind;
  switch (type.kind) {
    case kAny:
      return true;
    case kBool:
      return value.is_bool();
    case kInt:
    case kId:
      return value.is_integer() || value.as_number() == 0;
    case kFloat:
      return is_any_number(value);
    case kString:
      return value.is_string();
    case kVec:
      return is_vector(value);
    case kList:
      return value.is_list() || is_empty_table(value);
    case kMap:
      return value.is_map() || is_empty_table(value);
    case kChoice:
      return value.is_string() &&
             std::find(type.choices.begin(), type.choices.end(), value.as_string()) != type.choices.end();
  }
  return false;
}

bool fits_at_depth(const Value& value, const GameType& type, int depth) {
  if (depth == 0) return fits_kind(value, type);
  if (!value.is_list()) return is_empty_table(value);
  const std::span<const Value> items = value.as_list();
  return std::all_of(items.begin(), items.end(),
                     [&](const Value& item) { return fits_at_depth(item, type, depth - 1); });
}

}  // namespace

std::string to_string(const GameType& type) {
  std::string text = type.table;
  if (text.empty() && type.kind == GameType::Kind::kChoice) {
    for (const std::string& choice : type.choices) {
      text += text.empty() ? "one of " : ", ";
      append_json_string(text, choice);
    }
    return shortened(text, 200);
  }
  if (text.empty()) text = kTypeNames[static_cast<std::size_t>(type.kind)];
  for (int depth = 0; depth < type.list_depth; ++depth) text += "[]";
  return text;
}

bool fits(const Value& value, const GameType& type) {
  return value.is_null() || fits_at_depth(value, type, type.list_depth);
}

bool all_fit(std::span<const Value> values, const GameType& type) {
  if (type.kind == GameType::Kind::kAny && type.list_depth == 0) return true;
  // Most columns hold plain numbers, which need no more than one test each.
  const bool whole = type.kind == GameType::Kind::kInt || type.kind == GameType::Kind::kId;
  const bool numeric = type.list_depth == 0 && (whole || type.kind == GameType::Kind::kFloat);
  // Every view of one shape is of one type, and a column's strings mostly repeat.
  std::array<std::uint64_t, 16> fitting{};
  return std::all_of(values.begin(), values.end(), [&](const Value& value) {
    if (value.is_boxed() && !value.is_counted() && type.list_depth == 0) {
      const std::uint64_t kind = value.is_view() ? value.shape() : value.bits();
      std::uint64_t& known = fitting[kind * 0x9E3779B97F4A7C15 >> 60];
      if (known != kind && fits(value, type)) known = kind;
      return known == kind;
    }
    const double number = value.as_number();
    const bool plain = numeric && std::fabs(number) <= static_cast<double>(Value::kMaxExactInteger) &&
                       (!whole || static_cast<double>(static_cast<std::int64_t>(number)) == number);
    return plain || fits(value, type);
  });
}

Value as_declared(Value value, const GameType& type) {
  if (!value.is_list() || type.kind != GameType::Kind::kMap || type.list_depth != 0) return value;
  std::vector<MapEntry> entries;
  std::uint64_t key = 0;
  for (const Value& item : value.as_list()) {
    ++key;
    if (!item.is_null()) entries.push_back({Value::unsigned_integer(key), item});
  }
  return Value::map(std::move(entries));
}

}  // namespace brainyard
