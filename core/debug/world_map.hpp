// Where a world's agents and entities are, and what the agents are doing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/world.hpp"
#include "core/value/name_table.hpp"

namespace brainyard::debug {

struct Dots {
  std::vector<std::uint64_t> ids;
  std::vector<Value> x, y;
};

struct WorldMap {
  Dots agents, entities;
  NameTable trees, activities;
  // By agent: its place in `trees`, its place in `activities` or -1, and the variable that was asked for.
  std::vector<Value> tree, doing, shown;
  Value bounds, walls;
};

// Of a larger world, it takes a sample of `limit` agents and as many entities. `shown` may be empty.
WorldMap draw_map(const World& world, std::size_t limit, std::string_view shown);

// Adds the world's agents to the count of each tree.
void count_agents(const World& world, std::map<std::string, std::uint64_t>& by_tree);

}  // namespace brainyard::debug
