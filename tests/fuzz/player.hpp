// Plays a lively game against any world, so that whatever an input made of it is also run.
#pragma once

#include "core/engine/world.hpp"

namespace brainyard::fuzz {

Workspace& only_workspace();

// Gives each tree two agents, numbered from 1, in the next tick.
void spawn_on(World& world, const std::vector<std::string>& trees);

// Each tick brings new perception and events, and answers some awaited commands. Gives the commands.
std::string play_ticks(World& world, int ticks);

// Runs the tick, and checks that a client could read its reply. The encodings take turns.
TickOutput tick_and_encode(World& world, TickInput& input);

}  // namespace brainyard::fuzz
