// raid: one real-sized brain, for tanks, healers and fighters.
#include <stdexcept>

#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/scenario.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::bench {
namespace {

constexpr std::pair<const char*, const char*> kRaidTrees[] = {
    {"raider.json", R"(
      Sequence[
        AlwaysSuccess[Subtree{path: 'react.json'}],
        Selector[
          Subtree{path: 'survive.json'},
          Guard{value: 'enemies >= 8 && hp >= 5'}[Sequence[
            PickTarget(nearby -> target),
            Selector[
              Sequence[Check{value: 'role == 0'}, Subtree{path: 'tank.json'}],
              Sequence[Check{value: 'role == 1'}, Subtree{path: 'heal.json'}],
              Subtree{path: 'fight.json'}]]],
          Sequence[Check{value: 'mana < 30'}, rest, Wait{time: 2}],
          Sequence[Steer(-> heading), follow(heading)]]])"},
    {"react.json", R"(
      Selector[
        Sequence[Event{name: 'order'}(-> spot), Calculate{value: 'spot'}(-> home), acknowledge],
        Sequence[
          Event{name: 'hit'}(-> blow),
          Calculate{value: 'rage + blow'}(-> rage),
          Cooldown{duration: 6}[Sequence[Outnumbered, call_for_help]]]])"},
    {"survive.json", R"(
      Selector[
        Sequence[Check{value: 'fire > 94'}, Steer(-> heading), dodge(heading)],
        Sequence[
          Check{value: 'hp < 15'},
          Selector[
            Cooldown{duration: 8}[Sequence[Spend{key: 'potions', amount: 1}, drink]],
            Sequence[Outnumbered, Guard{value: 'hp < 70'}[retreat!(home)], regroup]]]])"},
    {"tank.json", R"(
      Selector[
        Cooldown{duration: 5}[Sequence[Check{value: 'threat < 40'}, InRange{slack: 20}, taunt(target)]],
        Cooldown{duration: 7}[Sequence[Check{value: 'hp < 50'}, Spend{key: 'rage', amount: 20}, shield]]])"},
    {"heal.json", R"(
      Sequence[
        PickWounded{below: 12}(nearby -> ally),
        Selector[
          Cooldown{duration: 4}[Sequence[
            Spend{key: 'mana', amount: 40},
            Guard{value: 'fire < 80'}[cast!{params: {spell: 'renew'}}(ally)],
            Strike{action: 'heal', power: 9}(ally)]],
          Sequence[Spend{key: 'mana', amount: 10}, Strike{action: 'heal', power: 3}(ally)]]])"},
    {"fight.json", R"(
      Selector[
        Sequence[Invert[InRange{slack: 40}], Guard{value: 'dist > 20'}[move_to!(target)], face(target)],
        Cooldown{duration: 6}[Sequence[
          TargetWeak{below: 10}(target), Strike{action: 'execute', power: 12}(target)]],
        Cooldown{duration: 3}[Sequence[Check{value: 'casting > 85'}, interrupt(target)]],
        Sequence[
          Check{value: 'combo >= 3'},
          Strike{action: 'finisher', power: 8}(target),
          Calculate{value: '0'}(-> combo)],
        Sequence[Strike{action: 'attack', power: 2}(target), Calculate{value: 'combo + 1'}(-> combo)]])"},
};

constexpr std::size_t kRaidEntities = 1000;

TickInput raid_spawn_input(std::size_t agents, Dice& dice) {
  constexpr std::pair<const char*, std::uint64_t> kBounds[] = {{"role", 5},   {"level", 60},  {"courage", 40},
                                                               {"range", 60}, {"potions", 4}, {"home", 100},
                                                               {"combo", 3},  {"rage", 50}};
  TickInput input = spawn_input(agents, "raider");
  for (Spawn& spawn : input.spawn) {
    spawn.vars = {static_cast<std::uint32_t>(input.assignments.size()), std::size(kBounds)};
    for (const auto& [key, bound] : kBounds) {
      input.assignments.push_back({input.names.intern(key), Value::unsigned_integer(dice.below(bound))});
    }
  }
  return input;
}

// Every agent gets its ten neighbours when it spawns, and new ones every eighth tick.
void add_neighbours(TickInput& input, std::size_t agents, std::size_t tick, Dice& dice) {
  ColumnBlock& block = input.columns.emplace_back();
  Column& column = block.columns.emplace_back(Column{input.names.intern("nearby"), {}});
  for (AgentId agent = 0; agent < agents; ++agent) {
    if (tick != 0 && (agent + tick) % 8 != 0) continue;
    std::vector<Value> nearby(10);
    for (Value& entity : nearby) entity = Value::unsigned_integer(dice.below(kRaidEntities));
    block.ids.push_back(agent);
    column.values.push_back(Value::list(std::move(nearby)));
  }
}

void add_raid_events(TickInput& input, std::size_t agents, Dice& dice) {
  for (AgentId agent = 0; agent < agents; ++agent) {
    if (!dice.percent(12)) continue;
    const InputName name = input.names.intern(dice.percent(85) ? "hit" : "order");
    input.events.push_back(
        {EventInput::To::kAgent, agent, 0, name, Value::unsigned_integer(dice.below(100))});
  }
}

}  // namespace

Figures raid_workload(const Options& options) {
  Scenario raid{.agents = options.size(5000, 100), .agreed_commands = options.size(191594, 1949)};
  for (const auto& [path, notation] : kRaidTrees)
    raid.files.trees.push_back({path, test::tree_file(notation)});
  raid.files.scripts.push_back({"raid.lua", read_checkout_file("tests/bench/engine/raid.lua")});
  Dice dice;
  for (std::size_t tick = 0; tick < options.size(40, 20); ++tick) {
    TickInput input = tick == 0 ? raid_spawn_input(raid.agents, dice) : TickInput();
    input.time = static_cast<Micros>(tick) * kSecond;
    add_random_columns(input, input.entities, kRaidEntities, {"hp", "place"}, dice);
    add_random_columns(input, input.columns, raid.agents,
                       {"hp", "mana", "dist", "place", "threat", "allies", "enemies", "fire", "casting"},
                       dice);
    add_neighbours(input, raid.agents, tick, dice);
    add_raid_events(input, raid.agents, dice);
    raid.inputs.push_back(std::move(input));
  }
  Figures figures = play(std::move(raid), options);
  if (figures["least_acting_share"] < 0.5) throw std::runtime_error("under half the agents acted in a tick");
  return figures;
}

}  // namespace brainyard::bench
