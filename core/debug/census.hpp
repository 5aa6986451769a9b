// Where one tree's agents stand at one moment.
#pragma once

#include <vector>

#include "core/engine/world_state.hpp"

namespace brainyard::debug {

struct Census {
  explicit Census(std::size_t nodes = 0) : running(nodes), standing(nodes) {}

  void add(const Census& other);

  std::uint64_t agents = 0;
  std::uint64_t asleep = 0;
  std::vector<std::uint64_t> running;   // By node.
  std::vector<std::uint64_t> standing;  // Those that run nothing below it.
};

Census take_census(const WorldState& world, const Program& program);

}  // namespace brainyard::debug
