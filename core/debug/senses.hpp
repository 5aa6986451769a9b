// What the map shows of one chosen agent: the distances that its tree cares about, the things that its
// searches would find now, and whom it is after.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/debug/spots.hpp"
#include "core/engine/world_state.hpp"

namespace brainyard::debug {

struct SensedThing {
  std::uint64_t id = 0;
  std::optional<Spot> spot;
};

struct Radius {
  static constexpr std::size_t kMostThings = 200;

  NodeIndex node = 0;
  std::string label;  // The expression or argument that it comes from.
  Spot centre;
  double length = 0;
  std::optional<std::uint64_t> found;  // Only for a search: the things that pass its filter.
  std::vector<SensedThing> things;     // The nearest of those.
};

struct Target {
  SensedThing thing;
  std::string reason;  // An awaited command's action, or a variable's name.
};

struct Senses {
  static constexpr std::size_t kMostRadii = 16;

  std::string tree;
  std::optional<Spot> spot;
  std::vector<Radius> radii;  // Nodes in states that the agent is not in are left out.
  std::vector<Target> targets;
};

// Nothing if there is no such agent.
std::optional<Senses> senses_of(const WorldState& world, AgentId agent);

}  // namespace brainyard::debug
