// A game file as annotations for the Lua language server.
#pragma once

#include <string>

#include "core/game/game_file.hpp"

namespace brainyard {

// Adds to the class Blackboard an overload for each variable, entity fact, event, command and table.
std::string to_lua_stubs(const GameFile& game);

}  // namespace brainyard
