// What the demo shows: a live map and summary on a terminal, and plain lines anywhere else.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/arena/monster_brains.hpp"

namespace brainyard::demo {

struct Tally : arena::Score {
  arena::CommandTally commands;
};

struct DemoStatus {
  std::string tree_file;
  std::string scripts_folder;
  std::string server;   // Where it listens.
  std::string console;  // Its URL.
  Tally tally;
  std::string version;
  std::uint64_t reloads = 0;
  std::vector<std::string> problems;  // Why the files on disk are not the ones running.
  std::string fault;                  // The first error in this version's ticks.
  std::uint64_t faults = 0;
  double round_trip_ms = 0;
};

class View {
 public:
  virtual ~View() = default;

  // After each tick.
  virtual void show(const arena::Game& game, const DemoStatus& status) = 0;
};

std::unique_ptr<View> make_view();

// "attack=4 wander=9 damage=60 heroes_slain=0 monsters_slain=1", counted from `earlier` on.
std::string describe_tally(const Tally& tally, const Tally& earlier = {});

}  // namespace brainyard::demo
