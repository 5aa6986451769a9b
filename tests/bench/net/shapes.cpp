#include "tests/bench/net/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/bench/common/hunt.hpp"
#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/net/remote_world.hpp"

namespace brainyard::bench {
namespace {

// The columns of a skirmish tick.
std::vector<Value>& hps_of(TickInput& input) { return input.columns[0].columns[0].values; }
std::vector<Value>& dists_of(TickInput& input) { return input.columns[0].columns[1].values; }
TickNumber tick_of(const TickInput& input) { return input.time / kSecond; }

void give_large_ids(TickInput& input) {
  for (Spawn& spawn : input.spawn) spawn.agent = hunter_id(spawn.agent);
  for (ColumnBlock& block : input.columns) std::ranges::transform(block.ids, block.ids.begin(), hunter_id);
}

// In a new order for each tick.
void shuffle_rows(TickInput& input) {
  give_large_ids(input);
  const std::mt19937 random(static_cast<std::uint32_t>(tick_of(input)));
  std::ranges::shuffle(input.columns[0].ids, std::mt19937(random));
  for (Column& column : input.columns[0].columns) std::ranges::shuffle(column.values, std::mt19937(random));
}

void turn_into_sets(TickInput& input) {
  const ColumnBlock& block = input.columns[0];
  for (std::size_t row = 0; row < block.ids.size(); ++row) {
    input.set.push_back({block.ids[row], {static_cast<std::uint32_t>(input.assignments.size()), 2}});
    for (const Column& column : block.columns) input.assignments.push_back({column.key, column.values[row]});
  }
  input.columns.clear();
}

// The weak are afraid, and the rest have any other mood.
template <std::size_t kinds>
void add_moods(TickInput& input) {
  constexpr std::string_view kAll[] = {"afraid", "brave",   "calm",  "angry",    "bored", "curious",
                                       "hungry", "playful", "proud", "sleeping", "wary",  "bloodthirsty"};
  Column moods{input.names.intern("mood")};
  for (const Value& hp : hps_of(input)) {
    const auto points = static_cast<std::size_t>(hp.as_number());
    moods.values.push_back(Value::repeated_string(kAll[points < 20 ? 0 : 1 + points % (kinds - 1)]));
  }
  input.columns[0].columns.push_back(std::move(moods));
}

// Those that are far away would wander in any case.
void unset_far_dists(TickInput& input) {
  for (Value& dist : dists_of(input)) {
    if (dist.as_number() >= 15) dist = {};
  }
}

void give_targets(TickInput& input) {
  const InputName target = input.names.intern("target"), hp = input.names.intern("hp");
  for (Spawn& spawn : input.spawn) {
    spawn.vars = {static_cast<std::uint32_t>(input.assignments.size()), 2};
    input.assignments.push_back({target, Value::unsigned_integer(player_id(target_of(spawn.agent)))});
    input.assignments.push_back({hp, Value::number(100)});
  }
}

// Each agent stands as far from its target as `dist` said, rounded up to a quarter.
template <std::size_t axes, bool as_map>
void turn_into_positions(TickInput& input) {
  const auto place = [&input](std::size_t player, double apart) {
    const std::array<float, 3> there = player_position(player, tick_of(input));
    const std::array<double, 3> here = {there[0] + apart, there[1], there[2]};
    return as_map ? input.store.axes(std::span(here).first(axes))
                  : input.store.list(std::span(here).first(axes));
  };
  const InputName pos = input.columns[0].columns[1].key = input.names.intern("pos");
  std::vector<Value>& dists = dists_of(input);
  for (std::size_t agent = 0; agent < dists.size(); ++agent)
    dists[agent] = place(target_of(agent), std::ceil(4 * dists[agent].as_number()) / 4);
  ColumnBlock& players = input.entities.emplace_back();
  players.columns.push_back({pos});
  for (std::size_t player = 0; player < kHuntPlayers; ++player) {
    players.ids.push_back(player_id(player));
    players.columns[0].values.push_back(place(player, 0));
  }
}

// The spawning tick sent command 1. Each odd tick answers one, and each even tick brings the next.
void turn_into_results(TickInput& input) {
  if (tick_of(input) % 2 == 1) {
    for (const AgentId agent : input.columns[0].ids)
      input.results.push_back({agent, tick_of(input) / 2 + 1, true});
  }
  input.columns.clear();
}

Counts recoveries_in(const Skirmish& skirmish) {
  return {{"recover", skirmish.agents() * (skirmish.inputs().size() / 2)}};
}

void turn_into_events(TickInput& input) {
  const InputName hit = input.names.intern("damaged");
  const Value from = Value::string("from"), amount = Value::string("amount");
  for (const AgentId agent : input.columns[0].ids) {
    const Value attacker = Value::unsigned_integer(player_id(target_of(agent)));
    input.events.push_back({.to = EventInput::To::kAgent,
                            .agent = agent,
                            .name = hit,
                            .data = Value::map({{from, attacker}, {amount, hps_of(input)[agent]}})});
  }
  input.columns.clear();
}

Counts blocks_in(const Skirmish& skirmish) {
  Counts counts;
  for (const TickInput& input : skirmish.inputs()) {
    counts["block"] += std::ranges::count_if(input.columns[0].columns[0].values,
                                             [](const Value& amount) { return amount.as_number() > 80; });
  }
  return counts;
}

// The game file gives `flee` and `wander` no two numbers, so other actions stand in for them.
Counts with_stand_ins(const Skirmish& skirmish) {
  Counts counts;
  for (const auto& [action, count] : skirmish.right_answer())
    counts[action == "flee" ? "move_to" : action == "wander" ? "burn" : action] = count;
  return counts;
}

void leave_as_it_is(TickInput& /*input*/) {}

struct Shape {
  std::string_view name;
  std::string_view tree;
  void (*change_tick)(TickInput&) = leave_as_it_is;
  void (*change_spawning)(TickInput&) = leave_as_it_is;
  Counts (*right_answer)(const Skirmish&) = [](const Skirmish& skirmish) { return skirmish.right_answer(); };
};

constexpr Shape kShapes[] = {
    {"plain", "skirmish"},
    {"ids", "skirmish", give_large_ids, give_large_ids},
    {"shuffled", "skirmish", shuffle_rows, give_large_ids},
    {"arguments", "shape-arguments", leave_as_it_is, leave_as_it_is, with_stand_ins},
    {"set", "skirmish", turn_into_sets},
    {"three_strings", "shape-strings", add_moods<3>},
    {"dozen_strings", "shape-strings", add_moods<12>},
    {"unset", "skirmish", unset_far_dists},
    {"positions", "shape-positions", turn_into_positions<3, false>, give_targets},
    {"flat_positions", "shape-positions", turn_into_positions<2, false>, give_targets},
    {"xyz", "shape-positions", turn_into_positions<3, true>, give_targets},
    {"results", "shape-results", turn_into_results, leave_as_it_is, recoveries_in},
    {"events", "shape-events", turn_into_events, leave_as_it_is, blocks_in},
};

double time_shape(const Shape& shape, const Skirmish& skirmish, WireForm form, const Options& options) {
  TickInput spawning = skirmish_spawn_input(skirmish.agents(), shape.tree);
  shape.change_spawning(spawning);
  RemoteWorld world(options, form, std::move(spawning));
  const auto play = [&] {
    for (TickInput input : skirmish.inputs()) {
      shape.change_tick(input);
      world.send(std::move(input));
      world.receive();
    }
  };
  const double nanoseconds = nanoseconds_of(play, server_clock_of(options));
  world.close();
  expect_counts("the shape " + std::string(shape.name), world.counts, shape.right_answer(skirmish));
  return nanoseconds / skirmish.agent_ticks();
}

}  // namespace

Figures shapes_workload(const Options& options) {
  constexpr std::pair<std::string_view, WireForm> kForms[] = {{".protobuf", kReleasedForm},
                                                              {".bulk", kBulkForm}};
  const Skirmish skirmish(options.size(10000, 50), options.size(100, 6));
  Figures figures = median_of_rounds(options, [&] {
    Figures round;
    for (const Shape& shape : kShapes) {
      for (const auto& [name, form] : kForms)
        round[std::string(shape.name).append(name) + "_ns"] = time_shape(shape, skirmish, form, options);
    }
    return round;
  });
  for (const Shape& shape : kShapes) {
    for (const auto& form : kForms) {
      const std::string name = std::string(shape.name).append(form.first);
      figures[name + "_ratio"] = figures[name + "_ns"] / figures["plain.protobuf_ns"];
    }
  }
  return figures;
}

}  // namespace brainyard::bench
