// The module "swarm.natives": what runtime/*.lua asks of the program. That code checks its arguments.
#pragma once

#include "tools/bots/adapter.hpp"

namespace brainyard::swarm {

// `surroundings` must outlast the state.
void push_adapter_natives(lua_State* state, AdapterSurroundings& surroundings);

// As `swarm.target` gives it.
Value url_value(const GameUrl& url);

}  // namespace brainyard::swarm
