// What a host may ask about a whole world between two ticks, to watch over it.
#pragma once

#include <optional>
#include <string>

#include "core/engine/world.hpp"

namespace brainyard {

struct UnansweredCommand {
  AgentId agent = 0;
  CommandId id = 0;
  std::string action;
  double seconds = 0;  // Of game time, since it was sent or its world was restored.
};

// The awaited command that has had no result for longest. It looks at every agent.
std::optional<UnansweredCommand> oldest_unanswered(const World& world);

// The part of World::memory_bytes() that is not columns. It takes no time to find.
std::uint64_t bytes_outside_columns(const World& world);

}  // namespace brainyard
