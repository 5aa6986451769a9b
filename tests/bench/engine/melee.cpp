// Melee in the engine, beside a hand-written grid and two libraries.
#include "tests/bench/common/melee.hpp"

#include <algorithm>
#include <array>

#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {
namespace {

constexpr const char* kMeleeGame = R"({"rules": 2, "space": {"position": "pos", "agents": ["team", "hp"]}})";
constexpr const char* kMeleeTree = R"json({"root": {"id": 1, "name": "Sequence", "children": [
  {"id": 2, "name": "Calculate", "args": {"value": "nearest(30, it.team != team and it.hp > 0)"},
   "output": ["target"]},
  {"id": 3, "name": "Check", "args": {"value": "target"}},
  {"id": 4, "name": "Command", "args": {"action": "attack"}, "input": ["target"]}]}})json";

ColumnBlock block_of_fighters(std::span<const Combatant> fighters, bool with_teams, TickInput& input) {
  NameTable& names = input.names;
  ColumnBlock block;
  Column pos{names.intern("pos"), {}}, hp{names.intern("hp"), {}}, team{names.intern("team"), {}};
  for (const Combatant& one : fighters) {
    block.ids.push_back(one.id);
    pos.values.push_back(input.store.list(std::array{one.x, one.y}));
    hp.values.push_back(Value::number(one.hp));
    team.values.push_back(Value::number(one.team));
  }
  block.columns.push_back(std::move(pos));
  block.columns.push_back(std::move(hp));
  if (with_teams) block.columns.push_back(std::move(team));
  return block;
}

// The tick at time 0 spawns them.
TickInput melee_input(const MeleeTick& tick, Micros time) {
  TickInput input{.time = time};
  const std::span<const Combatant> all = tick.fighters;
  input.columns.push_back(block_of_fighters(all.first(tick.agents), time == 0, input));
  input.entities.push_back(block_of_fighters(all.subspan(tick.agents), time == 0, input));
  if (time != 0) return input;
  for (const Combatant& one : all.first(tick.agents))
    input.spawn.push_back({one.id, input.names.intern("fighter")});
  return input;
}

void count_attacks(const TickOutput& output, Counts& counts) {
  for (const CommandBatch& batch : output.batches) {
    for (const Command& command : batch.commands)
      count_attack({command.agent, batch.arguments_of(command)[0].value.to_unsigned().value()}, counts);
  }
}

double time_melee_in_engine(std::span<const MeleeTick> ticks, Counts& counts) {
  Match match(load({.trees = {{"melee.game.json", kMeleeGame}, {"fighter.json", kMeleeTree}}}));
  match.spawn(melee_input(ticks.front(), 0));
  double nanoseconds = 0;
  for (const MeleeTick& tick : ticks) {
    nanoseconds += match.tick(melee_input(tick, match.world.time() + kSecond));
    count_attacks(match.output, counts);
  }
  return nanoseconds / static_cast<double>(ticks.size() * ticks.front().agents);
}

class MeleeCase {
 public:
  MeleeCase(std::vector<MeleeTick> ticks, MeleeSearch judge) : ticks_(std::move(ticks)) {
    time_search(judge, ticks_, right_answer_);
  }

  // With no search, the engine plays.
  double time(std::string_view contender, MeleeSearch search = nullptr) const {
    Counts counts;
    const double each = search ? time_search(search, ticks_, counts) : time_melee_in_engine(ticks_, counts);
    expect_counts(contender, counts, right_answer_);
    return each;
  }

 private:
  std::vector<MeleeTick> ticks_;
  Counts right_answer_;
};

Figures beside_other_indexes(const MeleeCase& melee, const Options& options) {
  Figures figures = median_of_rounds(options, [&] {
    return Figures{{"hand_written_ns", melee.time("the grid", search_grid)},
                   {"nanoflann_ns", melee.time("nanoflann", search_nanoflann)},
                   {"rtree_ns", melee.time("the R-tree", search_rtree)},
                   {"engine_ns", melee.time("the engine")}};
  });
  figures["ratio"] = figures["engine_ns"] / figures["hand_written_ns"];
  figures["library_ratio"] = figures["engine_ns"] / std::min(figures["nanoflann_ns"], figures["rtree_ns"]);
  return figures;
}

}  // namespace

Figures melee_workload(const Options& options) {
  const int side = options.quick ? 200 : 1000;
  return beside_other_indexes(
      {melee_ticks(options.size(10000, 300), options.size(20, 3), side, side), search_everybody}, options);
}

// Everybody is in a hundredth of the map.
Figures melee_corner_workload(const Options& options) {
  return beside_other_indexes(
      {melee_ticks(options.size(10000, 200), options.size(10, 2), 1000, 100), search_everybody}, options);
}

// Looking at everybody would take minutes here, so the grid, which the other cases check, gives the answer.
Figures melee_tenfold_workload(const Options& options) {
  const std::size_t agents = options.size(10000, 100), ticks = options.size(10, 2);
  const int side = options.quick ? 100 : 1000, wide = side * 3162 / 1000;
  const MeleeCase small(melee_ticks(agents, ticks, side, side), search_grid);
  const MeleeCase large(melee_ticks(10 * agents, ticks, wide, wide), search_grid);
  Figures figures = median_of_rounds(options, [&] {
    return Figures{{"small_ns", small.time("the engine")}, {"large_ns", large.time("the engine")}};
  });
  figures["ratio"] = 10 * figures["large_ns"] / figures["small_ns"];
  return figures;
}

}  // namespace brainyard::bench
