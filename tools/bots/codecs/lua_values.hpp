// Values in and out of an adapter's Lua state.
#pragma once

#include <lua.hpp>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "core/value/value.hpp"

namespace brainyard::swarm {

constexpr int kDeepestTable = 32;

// These throw std::runtime_error for what does not fit. Indexes count from the bottom of the stack.
void push_value(lua_State* state, const Value& value);
Value value_at(lua_State* state, int index);
std::string_view bytes_at(lua_State* state, int index);

inline std::string_view optional_bytes_at(lua_State* state, int index, std::string_view absent = "") {
  return lua_isnoneornil(state, index) ? absent : bytes_at(state, index);
}

inline int push_bytes(lua_State* state, std::string_view bytes) {
  lua_pushlstring(state, bytes.empty() ? "" : bytes.data(), bytes.size());
  return 1;
}

// Refuses a table that is nested too deeply, and makes room on the stack to walk it.
void check_nesting(lua_State* state, int depth);

// A table with keys 1 to n is a list. What was decoded keeps its shape through a mark, where the keys alone
// would not tell: a map without a key that is text, and a list with nulls. Both mark the top of the stack.
void mark_as_map(lua_State* state);
void mark_as_list(lua_State* state, std::size_t length);
// Nothing for a map.
std::optional<std::size_t> list_length_at(lua_State* state, int index);

// Turns a C++ function's exception into a Lua error.
template <int (*function)(lua_State*)>
int guarded(lua_State* state) {
  try {
    return function(state);
  } catch (const std::runtime_error& error) {
    lua_pushstring(state, error.what());
  }
  return lua_error(state);
}

// A C++ object that Lua owns. Its type has a `kLuaName`, and `methods` ends with a null entry.
template <class Object>
Object& push_object(lua_State* state, const luaL_Reg* methods) {
  auto* object = new (lua_newuserdata(state, sizeof(Object))) Object();
  if (luaL_newmetatable(state, Object::kLuaName) != 0) {
    lua_newtable(state);
    luaL_setfuncs(state, methods, 0);
    lua_setfield(state, -2, "__index");
    lua_pushcfunction(state, [](lua_State* owner) {
      static_cast<Object*>(lua_touserdata(owner, 1))->~Object();
      return 0;
    });
    lua_setfield(state, -2, "__gc");
  }
  lua_setmetatable(state, -2);
  return *object;
}

template <class Object>
Object& self_of(lua_State* state) {
  void* object = luaL_testudata(state, 1, Object::kLuaName);
  if (!object) throw std::runtime_error("call this method with a colon");
  return *static_cast<Object*>(object);
}

}  // namespace brainyard::swarm
