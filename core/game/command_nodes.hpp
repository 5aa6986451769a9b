// The nodes that a game file's commands are, for the loader and for editors.
#pragma once

#include <string>
#include <vector>

#include "core/game/game_file.hpp"
#include "core/load/settings.hpp"

namespace brainyard {

std::vector<Declaration> command_nodes(const GameFile& game);

// Whether an argument of a declared command's node is the node's own (`bind`, `timeout` or
// `restartOnChange`), and not sent to the game.
bool is_node_setting(const GameCommand& command, std::string_view name);

}  // namespace brainyard
