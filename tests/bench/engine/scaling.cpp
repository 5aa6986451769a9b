// What ten times the agents, worlds, nodes or keys costs.
#include <fmt/core.h>

#include <deque>

#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/scenario.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::bench {
namespace {

struct Scale {
  std::size_t worlds = 1;
  std::size_t agents = 0;     // In each world.
  std::size_t branches = 10;  // Of three nodes each. Every agent tries them all, in every tick.
  std::size_t keys = 2;       // All are written in every tick.
};

Figures costs_at(const Scale& scale) {
  std::string tree = "Selector[";
  for (std::size_t branch = 0; branch < scale.branches; ++branch) {
    tree += fmt::format("Sequence[Check{{value: 'key{} > {}'}}, stop], ", branch % scale.keys, 100 + branch);
  }
  const ProjectFiles files{.trees = {{"wide.json", test::tree_file(tree + "go]")}}};
  std::vector<std::string> keys(scale.keys);
  for (std::size_t key = 0; key < keys.size(); ++key) keys[key] = fmt::format("key{}", key);
  Dice dice;
  TickInput spawning = spawn_input(scale.agents, "wide"), perceiving, despawning;
  add_random_columns(spawning, spawning.columns, scale.agents, keys, dice);
  add_random_columns(perceiving, perceiving.columns, scale.agents, keys, dice);
  despawning.despawn = perceiving.columns.front().ids;

  Figures costs;
  const double bytes_before = resident_bytes();
  std::shared_ptr<const Library> library;
  costs["load"] = nanoseconds_of([&] { library = load(files); });
  std::deque<World> worlds;
  Workspace workspace;
  TickOutput output;
  Counts counts;
  const auto tick_all = [&](const TickInput& input) {
    double nanoseconds = 0;
    for (World& world : worlds) {
      nanoseconds += nanoseconds_of([&] { world.tick(input, output, workspace); });
      count_commands(output, counts);
    }
    return nanoseconds;
  };
  costs["spawn"] = nanoseconds_of([&] {
    while (worlds.size() < scale.worlds) worlds.emplace_back(library, 1);
  });
  costs["spawn"] += tick_all(spawning);
  constexpr std::size_t kTicks = 3;
  for (std::size_t tick = 0; tick < kTicks; ++tick) costs["tick"] += tick_all(perceiving);
  costs["memory"] = resident_bytes() - bytes_before;
  costs["despawn"] = tick_all(despawning);
  expect_counts("the engine", counts, {{"go", scale.worlds * scale.agents * (1 + kTicks)}});
  return costs;
}

}  // namespace

Figures scaling_workload(const Options& options) {
  struct Dimension {
    std::string name;
    std::size_t Scale::*grown;
    Scale small;
  };
  const std::size_t crowd = options.size(5000, 10);
  const Dimension dimensions[] = {
      {"agents", &Scale::agents, {.agents = options.size(100000, 100)}},
      {"worlds", &Scale::worlds, {.worlds = options.size(500, 2), .agents = 10}},
      {"agents, past the cache", &Scale::agents, {.agents = options.size(400000, 100)}},
      {"worlds, past the cache", &Scale::worlds, {.worlds = options.size(5000, 2), .agents = 10}},
      {"nodes", &Scale::branches, {.agents = crowd, .branches = options.size(300, 5)}},
      {"keys",
       &Scale::keys,
       {.agents = crowd, .branches = options.size(500, 20), .keys = options.size(50, 2)}},
  };
  return median_of_rounds(options, [&] {
    Figures ratios;
    for (const Dimension& dimension : dimensions) {
      Scale large = dimension.small;
      large.*dimension.grown *= 10;
      const Figures before = costs_at(dimension.small);
      for (const auto& [cost, after] : costs_at(large)) {
        ratios[dimension.name + "." + cost] = after / std::max(before.at(cost), 1.0);
      }
    }
    return ratios;
  });
}

}  // namespace brainyard::bench
