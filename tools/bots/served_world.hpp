// Bots' brains as a world of a server in the same process, where the console can look into them.
#pragma once

#include "tools/bots/brains.hpp"

namespace brainyard {
class WorldHost;
}

namespace brainyard::swarm {

// Its caller takes the place of the host's network thread of that number, which must not be running.
std::shared_ptr<BrainWorld> make_served_world(WorldHost& host, std::size_t thread, std::uint64_t seed);

}  // namespace brainyard::swarm
