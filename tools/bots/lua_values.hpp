// Values in and out of an adapter's Lua state, and the library functions that work on them.
#pragma once

#include <lua.hpp>
#include <stdexcept>
#include <string_view>

#include "core/value/value.hpp"

namespace brainyard::swarm {

// Makes the type of integers beyond 2^53. Like ids in scripts, there is one object for each, so they work as
// keys.
void prepare_lua_values(lua_State* state);

void push_value(lua_State* state, const Value& value);
// These throw std::runtime_error for what does not fit.
Value value_at(lua_State* state, int index);
std::string_view bytes_at(lua_State* state, int index);

inline void push_bytes(lua_State* state, std::string_view bytes) {
  lua_pushlstring(state, bytes.empty() ? "" : bytes.data(), bytes.size());
}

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

// string.pack and string.unpack of Lua 5.3, without alignment, and with varints.
int pack_values(lua_State* state);
int unpack_values(lua_State* state);
int encode_json(lua_State* state);
int decode_json(lua_State* state);
int integer_from_digits(lua_State* state);

}  // namespace brainyard::swarm
