// The functions of an adapter's `swarm` module that turn values into bytes and back.
//
// When bytes from a server do not decode, the error starts with the function's name, as in "from_json: ".
// runtime/faults.lua counts those as bad messages, and any other error as the adapter's own fault.
#pragma once

#include "tools/bots/codecs/lua_values.hpp"

namespace brainyard::swarm {

// Each adds its functions to the table on top of the stack.
void add_json_functions(lua_State* state);
// string.pack and string.unpack of Lua 5.3, without alignment, and with varints.
void add_pack_functions(lua_State* state);
void add_msgpack_functions(lua_State* state);
void add_protobuf_functions(lua_State* state);
void add_zlib_functions(lua_State* state);
void add_text_functions(lua_State* state);
void add_crypto_functions(lua_State* state);

}  // namespace brainyard::swarm
