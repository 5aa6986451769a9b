// Random Lua, as a designer might write it.
#pragma once

#include <string>

#include "tests/sim/dice.hpp"

namespace brainyard::sim {

constexpr int kRandomTasks = 4;

// Defines the tasks Random0 and on, the nodes RandomParent and RandomParallel, and perhaps a watcher. A
// careless script may also loop for ever, recurse without end, flood the game or hoard memory. With `field`,
// it also uses what add_field() sends.
std::string random_script(Dice& dice, bool careless, bool field);

}  // namespace brainyard::sim
