#include "tools/bots/lua_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/load/json.hpp"
#include "core/value/text.hpp"

namespace brainyard::swarm {
namespace {

constexpr const char* kIdType = "swarm.id";
constexpr const char* kIdsByDigits = "swarm.ids";
constexpr int kDeepestTable = 32;

// An id's memory is its digits.
std::optional<std::string_view> id_digits_at(lua_State* state, int index) {
  const void* digits = luaL_testudata(state, index, kIdType);
  if (!digits) return std::nullopt;
  return std::string_view(static_cast<const char*>(digits), lua_objlen(state, index));
}

int id_as_text(lua_State* state) {
  push_bytes(state, id_digits_at(state, 1).value_or(""));
  return 1;
}

int join_with_id(lua_State* state) {
  for (const int side : {1, 2}) {
    const std::optional<std::string_view> digits = id_digits_at(state, side);
    push_bytes(state, digits ? *digits : bytes_at(state, side));
  }
  lua_concat(state, 2);
  return 1;
}

void push_id(lua_State* state, const std::string& digits) {
  lua_getfield(state, LUA_REGISTRYINDEX, kIdsByDigits);
  lua_getfield(state, -1, digits.c_str());
  if (lua_isnil(state, -1)) {
    lua_pop(state, 1);
    std::copy(digits.begin(), digits.end(), static_cast<char*>(lua_newuserdata(state, digits.size())));
    luaL_setmetatable(state, kIdType);
    lua_pushvalue(state, -1);
    lua_setfield(state, -3, digits.c_str());
  }
  lua_remove(state, -2);
}

Value nested_value_at(lua_State* state, int index, int depth);

// A table with keys 1 to n is a list.
Value table_at(lua_State* state, int index, int depth) {
  if (depth >= kDeepestTable || !lua_checkstack(state, 4))
    throw std::runtime_error(fmt::format("a table holds itself, or is more than {} deep", kDeepestTable));
  std::vector<MapEntry> entries;
  entries.reserve(lua_objlen(state, index));
  for (lua_pushnil(state); lua_next(state, index) != 0; lua_pop(state, 1)) {
    const int top = lua_gettop(state);
    entries.push_back({nested_value_at(state, top - 1, depth + 1), nested_value_at(state, top, depth + 1)});
    if (!entries.back().key.is_key()) throw std::runtime_error("a table's keys must be strings or integers");
  }
  const auto count = static_cast<double>(entries.size());
  const auto in_list = [count](const MapEntry& entry) {
    return entry.key.as_number() >= 1 && entry.key.as_number() <= count;
  };
  if (!std::all_of(entries.begin(), entries.end(), in_list)) return Value::map(std::move(entries));
  std::vector<Value> items(entries.size());
  for (MapEntry& entry : entries)
    items[static_cast<std::size_t>(entry.key.as_number()) - 1] = std::move(entry.value);
  return Value::list(std::move(items));
}

Value nested_value_at(lua_State* state, int index, int depth) {
  switch (lua_type(state, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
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
      if (const auto digits = id_digits_at(state, index))
        return parse_plain_integer(*digits).value_or(Value());
      throw std::runtime_error(fmt::format("a {} cannot be used as a value", luaL_typename(state, index)));
  }
}

}  // namespace

void prepare_lua_values(lua_State* state) {
  const luaL_Reg methods[] = {
      {"__tostring", id_as_text}, {"__concat", guarded<join_with_id>}, {nullptr, nullptr}};
  luaL_newmetatable(state, kIdType);
  luaL_setfuncs(state, methods, 0);
  lua_pop(state, 1);
  lua_newtable(state);
  lua_newtable(state);
  lua_pushliteral(state, "v");
  lua_setfield(state, -2, "__mode");
  lua_setmetatable(state, -2);
  lua_setfield(state, LUA_REGISTRYINDEX, kIdsByDigits);
}

void push_value(lua_State* state, const Value& value) {
  if (!lua_checkstack(state, 4)) throw std::runtime_error("too many values for Lua's stack");
  switch (value.type()) {
    case Value::Type::kNull:
      return lua_pushnil(state);
    case Value::Type::kBool:
      return lua_pushboolean(state, value.is_true());
    case Value::Type::kNumber:
      return lua_pushnumber(state, value.as_number());
    case Value::Type::kBigInt:
      return push_id(state, to_text(value));
    case Value::Type::kString:
      return push_bytes(state, value.as_string());
    case Value::Type::kList:
      lua_createtable(state, static_cast<int>(value.as_list().size()), 0);
      for (std::size_t index = 0; index < value.as_list().size(); ++index) {
        push_value(state, value.as_list()[index]);
        lua_rawseti(state, -2, static_cast<int>(index) + 1);
      }
      return;
    case Value::Type::kMap:
      lua_createtable(state, 0, static_cast<int>(value.as_map().size()));
      for (const MapEntry& entry : value.as_map()) {
        push_value(state, entry.key);
        push_value(state, entry.value);
        lua_rawset(state, -3);
      }
  }
}

Value value_at(lua_State* state, int index) { return nested_value_at(state, index, 0); }

std::string_view bytes_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* bytes = lua_tolstring(state, index, &size);
  if (!bytes) throw std::runtime_error(fmt::format("expected a string, got {}", luaL_typename(state, index)));
  return {bytes, size};
}

int encode_json(lua_State* state) {
  push_bytes(state, to_json(value_at(state, 1)));
  return 1;
}

int decode_json(lua_State* state) {
  Diagnostics problems;
  const std::optional<Value> value = parse_json_value(bytes_at(state, 1), "", problems);
  if (!value) throw std::runtime_error("from_json: " + problems.back().message);
  push_value(state, *value);
  return 1;
}

int integer_from_digits(lua_State* state) {
  const std::optional<Value> integer = parse_plain_integer(bytes_at(state, 1));
  if (!integer) throw std::runtime_error("integer: expected the digits of a 64-bit integer");
  push_value(state, *integer);
  return 1;
}

}  // namespace brainyard::swarm
