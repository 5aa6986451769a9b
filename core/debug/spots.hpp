// Where an agent or an entity is, on the plane that the map draws.
#pragma once

#include <optional>

#include "core/engine/agent.hpp"

namespace brainyard::debug {

struct Spot {
  bool operator==(const Spot&) const = default;

  double x = 0;
  double y = 0;
};

// From a list or a map.
std::optional<Spot> spot_of_point(const Value& point);
std::optional<Spot> spot_of_agent(const Agent& agent);
std::optional<Spot> spot_of_entity(const WorldFacts& world, EntityId id);

}  // namespace brainyard::debug
