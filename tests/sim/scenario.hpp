// Random trees and what a game does to them, all from one seed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/load/project.hpp"
#include "core/value/value.hpp"
#include "tests/sim/dice.hpp"
#include "tests/support/files.hpp"

namespace brainyard::sim {

struct Sketch {
  std::string head;  // A node as test::tree_file() reads it, without its children.
  std::vector<Sketch> children;

  std::string notation() const;
};

struct ScriptedTick {
  Value changes;  // All but `results`, which depend on the commands that were sent.
  bool answers = false;
};

struct Scenario {
  std::uint64_t seed = 0;
  int rules = 1;
  Value space;  // The game file's, if it has any.
  LoadOptions options;
  std::map<std::string, Sketch> trees;  // Agents run tree0 and tree1; those call routine0 and routine1.
  std::vector<ScriptedTick> ticks;

  test::Files tree_files() const;
  // The trees with the Lua tasks, node definitions and model that they use.
  test::Files all_files() const;
};

struct Scale {
  std::size_t agents = 5;
  std::size_t ticks = 50;
};

Scenario random_scenario(std::uint64_t seed, Scale scale = {}, int rules = 1);

// The two halves of that.
std::map<std::string, Sketch> random_trees(Dice& dice);
std::vector<ScriptedTick> random_ticks(Dice& dice, Scale scale);

}  // namespace brainyard::sim
