// The functions of an adapter's `swarm` module that turn values into bytes and back.
//
// When bytes from a server do not decode, the error starts with the function's name, as in "from_json: ".
// runtime/faults.lua counts those as bad messages, and any other error as the adapter's own fault.
#pragma once

#include "tools/bots/codecs/lua_values.hpp"

namespace brainyard::swarm {

// Each list ends with a null entry.
extern const luaL_Reg kJsonFunctions[];
// string.pack and string.unpack of Lua 5.3, without alignment, and with varints.
extern const luaL_Reg kPackFunctions[];
extern const luaL_Reg kMsgpackFunctions[];
extern const luaL_Reg kProtobufFunctions[];
extern const luaL_Reg kZlibFunctions[];
extern const luaL_Reg kTextFunctions[];
extern const luaL_Reg kCryptoFunctions[];

}  // namespace brainyard::swarm
