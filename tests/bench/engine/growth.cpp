// Costs that once grew faster than their job. Each figure is the ratio of a large case to a small one.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>

#include "core/engine/snapshot.hpp"
#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/scenario.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::bench {
namespace {

std::shared_ptr<const Library> load_tree(std::string_view notation) {
  return load({.trees = {{"t.json", test::tree_file(notation)}}});
}

TickInput spawn_with(std::size_t agents, std::string_view key, const Value& value) {
  TickInput input = spawn_input(agents, "t");
  input.assignments.push_back({input.names.intern(key), value});
  for (Spawn& spawn : input.spawn) spawn.vars = {0, 1};
  return input;
}

double everyone_sends_to_the_world(std::size_t agents) {
  Match match(load_tree("Sequence[SendEvent{name: 'e', to: 'world'}, rest!, Event{name: 'e'}]"));
  return match.tick(spawn_input(agents, "t"));
}

// Gives the world's memory after that many ticks, each with one event that nobody takes.
double sleepers_memory(std::size_t agents, std::size_t ticks) {
  const double before = resident_bytes();
  Match match(load_tree("Wait{time: 99}"));
  match.spawn(spawn_input(agents, "t"));
  TickInput input;
  input.events.push_back({.name = input.names.intern("rain")});
  for (; ticks > 0; --ticks) match.tick(input);
  return resident_bytes() - before;
}

double checkpoint_bytes(std::size_t agents, std::size_t points) {
  std::vector<Value> route;
  while (route.size() < points)
    route.push_back(Value::list({Value::unsigned_integer(route.size()), Value::number(0.5)}));
  Match match(load_tree("Guard{value: 'route'}[Wait{time: 99}]"));
  match.spawn(spawn_with(agents, "route", Value::list(std::move(route))));
  return static_cast<double>(save_world(match.world).size());
}

// Each world has one agent on each of twenty trees.
double small_worlds_memory(std::size_t worlds, std::size_t unused_keys) {
  std::string unused = "Sequence[";
  for (std::size_t key = 0; key < unused_keys; ++key) unused += fmt::format("Check{{value: 'key{}'}}, ", key);
  ProjectFiles files{.trees = {{"a.json", test::tree_file(unused + "rest]")}}};
  TickInput input;
  for (AgentId agent = 0; agent < 20; ++agent) {
    const std::string tree = fmt::format("t{:02}", agent);
    files.trees.push_back({tree + ".json", test::tree_file("Calculate{value: '1'}(-> hp)")});
    input.spawn.push_back({agent, input.names.intern(tree)});
  }
  const std::shared_ptr<const Library> library = load(files);
  Workspace workspace;
  TickOutput output;
  const double before = resident_bytes();
  std::deque<World> all;
  while (all.size() < worlds) all.emplace_back(library, 1).tick(input, output, workspace);
  return resident_bytes() - before;
}

double pushes(std::size_t count) {
  Match match(load_tree(fmt::format(
      "Sequence[Calculate{{value: '7'}}(-> item), Repeat{{count: {}}}[Push(items, item)]]", count)));
  return match.tick(spawn_with(1, "items", Value::list({})));
}

// The part of a checkpoint's time for which the world stands still.
double standing_share(std::size_t entities) {
  Dice dice;
  TickInput input;
  add_random_columns(input, input.entities, entities, {"hp", "x", "y"}, dice);
  for (std::uint64_t& id : input.entities.front().ids) id = dice.below(1ULL << 50);
  Match match(load_tree("rest"));
  match.tick(input);
  std::optional<FrozenWorld> frozen;
  const double freezing = nanoseconds_of([&] { frozen = freeze_world(match.world); });
  return freezing / (freezing + nanoseconds_of([&] { frozen->save(); }));
}

}  // namespace

Figures growth_workload(const Options& options) {
  const auto ratio = [](double large, double small) { return large / std::max(small, 1.0); };
  const std::size_t senders = options.size(300, 3), sleepers = options.size(100000, 100);
  const std::size_t holders = options.size(10000, 10), worlds = options.size(200, 2),
                    items = options.size(2000, 20);
  return median_of_rounds(options, [&] {
    return Figures{{"world_events",
                    ratio(everyone_sends_to_the_world(10 * senders), everyone_sends_to_the_world(senders))},
                   {"ignored_events", ratio(sleepers_memory(sleepers, 300), sleepers_memory(sleepers, 0))},
                   {"shared_value", ratio(checkpoint_bytes(holders, 200), checkpoint_bytes(holders, 20))},
                   {"unused_keys", ratio(small_worlds_memory(worlds, options.size(5000, 200)),
                                         small_worlds_memory(worlds, 0))},
                   {"push", ratio(pushes(10 * items), pushes(items))},
                   {"entities_standing", standing_share(options.size(1000000, 100))}};
  });
}

}  // namespace brainyard::bench
