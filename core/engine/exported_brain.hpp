// One agent as text, to be carried on in another world.
#pragma once

#include <string>
#include <string_view>

#include "core/engine/world_state.hpp"

namespace brainyard {

std::string export_brain(const WorldState& world, Location at);

// Spawns the agent as after a reload, with its timers shifted to this world's clock. If it cannot, it
// reports why and returns no location.
Location import_brain(WorldState& world, AgentId id, std::string_view brain, CommandBatch& batch,
                      TickReport& report);

}  // namespace brainyard
