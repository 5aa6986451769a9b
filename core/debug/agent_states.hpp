// Which states of its machines an agent is in.
#pragma once

#include <string>
#include <vector>

#include "core/engine/world.hpp"

namespace brainyard::debug {

// Outermost first. Empty if there is no such agent.
std::vector<std::string> states_of(const World& world, AgentId agent);

}  // namespace brainyard::debug
