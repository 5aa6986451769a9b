#include "tools/bots/codecs/lua_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/bots/codecs/big_integers.hpp"

namespace brainyard::swarm {
namespace {

// The field of a metatable that holds a list's length, or false for a map.
constexpr const char* kShapeField = "swarm_length";

Value nested_value_at(lua_State* state, int index, int depth);

Value table_at(lua_State* state, int index, int depth) {
  check_nesting(state, depth);
  const int top = lua_gettop(state);
  if (const std::optional<std::size_t> length = list_length_at(state, index)) {
    std::vector<Value> items;
    items.reserve(*length);
    for (; items.size() < *length; lua_pop(state, 1)) {
      lua_rawgeti(state, index, static_cast<int>(items.size()) + 1);
      items.push_back(nested_value_at(state, top + 1, depth + 1));
    }
    return Value::list(std::move(items));
  }
  std::vector<MapEntry> entries;
  for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
    entries.push_back(
        {nested_value_at(state, top + 1, depth + 1), nested_value_at(state, top + 2, depth + 1)});
    if (!entries.back().key.is_key()) throw std::runtime_error("a table's keys must be strings or integers");
  }
  return Value::map(std::move(entries));
}

Value nested_value_at(lua_State* state, int index, int depth) {
  switch (lua_type(state, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
    case LUA_TLIGHTUSERDATA:  // swarm.null
      return {};
    case LUA_TBOOLEAN:
      return Value::boolean(lua_toboolean(state, index) != 0);
    case LUA_TNUMBER:
      return Value::number(lua_tonumber(state, index));
    case LUA_TSTRING:
      return Value::string(bytes_at(state, index));
    case LUA_TTABLE:
      return table_at(state, index, depth);
    default:
      if (std::optional<Value> integer = big_integer_at(state, index)) return std::move(*integer);
      throw std::runtime_error(fmt::format("a {} cannot be used as a value", luaL_typename(state, index)));
  }
}

void push_list(lua_State* state, std::span<const Value> items) {
  lua_createtable(state, static_cast<int>(items.size()), 0);
  for (std::size_t index = 0; index < items.size(); ++index) {
    push_value(state, items[index]);
    lua_rawseti(state, -2, static_cast<int>(index) + 1);
  }
  if (std::ranges::any_of(items, &Value::is_null)) mark_as_list(state, items.size());
}

void push_map(lua_State* state, std::span<const MapEntry> entries) {
  lua_createtable(state, 0, static_cast<int>(entries.size()));
  bool has_name = false;
  for (const MapEntry& entry : entries) {
    push_value(state, entry.key);
    push_value(state, entry.value);
    lua_rawset(state, -3);
    has_name = has_name || (entry.key.is_string() && !entry.value.is_null());
  }
  if (!has_name) mark_as_map(state);
}

}  // namespace

void check_nesting(lua_State* state, int depth) {
  if (depth >= kDeepestTable || !lua_checkstack(state, 8))
    throw std::runtime_error(fmt::format("a table holds itself, or is more than {} deep", kDeepestTable));
}

void mark_as_map(lua_State* state) {
  if (luaL_newmetatable(state, "swarm.map") != 0) {
    lua_pushboolean(state, 0);
    lua_setfield(state, -2, kShapeField);
  }
  lua_setmetatable(state, -2);
}

void mark_as_list(lua_State* state, std::size_t length) {
  lua_createtable(state, 0, 1);
  lua_pushnumber(state, static_cast<double>(length));
  lua_setfield(state, -2, kShapeField);
  lua_setmetatable(state, -2);
}

std::optional<std::size_t> list_length_at(lua_State* state, int index) {
  double marked = 0;
  if (luaL_getmetafield(state, index, kShapeField) != 0) {
    marked = lua_tonumber(state, -1);
    lua_pop(state, 1);
    if (marked == 0) return std::nullopt;
  }
  double highest = marked, room = marked;
  for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
    const double key = lua_type(state, -2) == LUA_TNUMBER ? lua_tonumber(state, -2) : 0;
    if (key < 1 || key != std::floor(key)) {
      lua_pop(state, 2);
      return std::nullopt;
    }
    highest = std::max(highest, key);
    room += key > marked ? 1 : 0;
  }
  return highest <= room ? std::optional(static_cast<std::size_t>(highest)) : std::nullopt;
}

void push_value(lua_State* state, const Value& value) {
  if (!lua_checkstack(state, 8)) throw std::runtime_error("too many values for Lua's stack");
  switch (value.type()) {
    case Value::Type::kNull:
      return lua_pushnil(state);
    case Value::Type::kBool:
      return lua_pushboolean(state, value.is_true());
    case Value::Type::kNumber:
      return lua_pushnumber(state, value.as_number());
    case Value::Type::kBigInt:
      return push_big_integer(state, value);
    case Value::Type::kString:
      push_bytes(state, value.as_string());
      return;
    case Value::Type::kList:
      return push_list(state, value.as_list());
    case Value::Type::kMap:
      return push_map(state, value.as_map());
  }
}

Value value_at(lua_State* state, int index) { return nested_value_at(state, index, 0); }

std::string_view bytes_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* bytes = lua_tolstring(state, index, &size);
  if (!bytes) throw std::runtime_error(fmt::format("expected a string, got {}", luaL_typename(state, index)));
  return {bytes, size};
}

}  // namespace brainyard::swarm
