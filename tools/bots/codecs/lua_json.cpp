// JSON, and the values that Lua has no way to write: an empty map and a 64-bit integer.
#include "core/load/json.hpp"
#include "core/value/text.hpp"
#include "tools/bots/codecs/codecs.hpp"

namespace brainyard::swarm {
namespace {

int encode_json(lua_State* state) { return push_bytes(state, to_json(value_at(state, 1))); }

int decode_json(lua_State* state) {
  Diagnostics problems;
  const std::optional<Value> value = parse_json_value(bytes_at(state, 1), "", problems);
  if (!value) throw std::runtime_error("from_json: " + problems.back().message);
  push_value(state, *value);
  return 1;
}

int exact_integer(lua_State* state) {
  const Value given = value_at(state, 1);
  const Value integer = given.is_string() ? parse_plain_integer(given.as_string()).value_or(Value()) : given;
  if (!integer.is_integer()) throw std::runtime_error("integer: expected the digits of a 64-bit integer");
  push_value(state, integer);
  return 1;
}

int table_as_map(lua_State* state) {
  if (lua_isnoneornil(state, 1)) {
    lua_newtable(state);
  } else {
    lua_settop(state, 1);
  }
  if (!lua_istable(state, -1)) throw std::runtime_error("map: expected a table");
  mark_as_map(state);
  return 1;
}

}  // namespace

const luaL_Reg kJsonFunctions[] = {{"to_json", guarded<encode_json>},
                                   {"from_json", guarded<decode_json>},
                                   {"integer", guarded<exact_integer>},
                                   {"map", guarded<table_as_map>},
                                   {nullptr, nullptr}};

}  // namespace brainyard::swarm
