// Protobuf messages as Lua tables, and back, by reflection.
#pragma once

#include <google/protobuf/message.h>

#include <lua.hpp>

namespace brainyard::swarm {

// Throws, naming the field, if the table at `index` does not fit.
void fill_message(lua_State* state, int index, google::protobuf::Message& message, int depth = 0);
// Throws if a field came with another type than the schema gives it.
void push_message(lua_State* state, const google::protobuf::Message& message, int depth = 0);

}  // namespace brainyard::swarm
