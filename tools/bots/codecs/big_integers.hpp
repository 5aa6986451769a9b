// Integers beyond 2^53 in an adapter's Lua. There is one object for each, so they work as keys.
// The objects are FFI structs, since LuaJIT compares no other kind of object with a number.
#pragma once

#include <lua.hpp>
#include <optional>

#include "core/value/value.hpp"

namespace brainyard::swarm {

void prepare_big_integers(lua_State* state);
void push_big_integer(lua_State* state, const Value& integer);
// Also takes LuaJIT's own 64-bit integers, such as 1ULL.
std::optional<Value> big_integer_at(lua_State* state, int index);

}  // namespace brainyard::swarm
