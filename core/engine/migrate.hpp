// Moves a world to a new version, keeping each agent's place where it can.
#pragma once

#include <memory>

namespace brainyard {

struct Library;
struct WorkspaceState;
struct WorldState;

// At the start of a tick. The version has every tree in use. Aborts run under the old version's code.
void migrate(WorldState& world, std::shared_ptr<const Library> library, WorkspaceState& workspace);

}  // namespace brainyard
