// A workload that the engine plays first, and that the npm peer then plays again from a recording.
#pragma once

#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {

// A seeded stream of choices. Draw in separate statements: compilers order a call's arguments differently.
class Dice {
 public:
  std::uint64_t below(std::uint64_t bound);
  bool percent(std::uint64_t chance) { return below(100) < chance; }

 private:
  std::uint64_t rolls_ = 0;
};

struct Scenario {
  ProjectFiles files;
  std::vector<MapEntry> peer_tasks;  // Generated tasks: a name, and a JavaScript function's body.
  std::size_t agents = 0;
  std::vector<TickInput> inputs;  // The first spawns the agents. Playing adds the results of commands.
  // The number of commands on which the engine and the peer agree, so that either can be checked alone.
  std::uint64_t agreed_commands = 0;
};

// Adds a block for ids 0 to `count` - 1, with a whole number under 100 for each key.
void add_random_columns(TickInput& input, std::vector<ColumnBlock>& blocks, std::size_t count,
                        const std::vector<std::string>& keys, Dice& dice);

Figures play(Scenario scenario, const Options& options);

}  // namespace brainyard::bench
