#include "tests/bench/common/skirmish.hpp"

#include <array>

namespace brainyard::bench {
namespace {

enum Action : std::uint8_t { kFlee, kAttack, kChase, kWander };
constexpr std::array<const char*, 4> kActionNames = {"flee", "attack", "chase", "wander"};

struct Fighter {
  double hp = 0;
  double dist = 0;
  double wake = 0;  // The time of the tick in which its wait ends. It decides again in the next.
};

struct Order {
  AgentId agent;
  Action action;
};

void tick_fighters(std::vector<Fighter>& fighters, const TickInput& input, std::vector<Order>& orders) {
  const double now = seconds_from_micros(input.time);
  const Value* hps = input.columns[0].columns[0].values.data();
  const Value* dists = input.columns[0].columns[1].values.data();
  orders.clear();
  AgentId agent = 0;
  for (Fighter& fighter : fighters) {
    fighter.hp = hps[agent].as_number();
    fighter.dist = dists[agent].as_number();
    if (now > fighter.wake) {
      if (fighter.hp < 20) {
        orders.push_back({agent, kFlee});
        fighter.wake = now + 3;
      } else if (fighter.dist <= 1.5) {
        orders.push_back({agent, kAttack});
        fighter.wake = now + 2;
      } else {
        orders.push_back({agent, fighter.dist <= 10 ? kChase : kWander});
      }
    }
    ++agent;
  }
}

}  // namespace

TickInput spawn_input(std::size_t agents, std::string_view tree) {
  TickInput input;
  const InputName name = input.names.intern(tree);
  input.spawn.reserve(agents);
  for (AgentId agent = 0; agent < agents; ++agent) input.spawn.push_back({agent, name});
  return input;
}

TickInput skirmish_spawn_input(std::size_t agents, std::string_view tree) {
  TickInput input = spawn_input(agents, tree);
  for (const char* key : {"hp", "dist"})
    input.assignments.push_back({input.names.intern(key), Value::number(100)});
  for (Spawn& spawn : input.spawn) spawn.vars = {0, 2};
  return input;
}

TickInput skirmish_input(std::size_t agents, TickNumber tick) {
  TickInput input;
  input.time = static_cast<Micros>(tick) * kSecond;
  ColumnBlock& block = input.columns.emplace_back();
  block.ids.resize(agents);
  block.columns.push_back({input.names.intern("hp"), std::vector<Value>(agents)});
  block.columns.push_back({input.names.intern("dist"), std::vector<Value>(agents)});
  constexpr std::uint64_t kPrime = 1000003;
  for (AgentId agent = 0; agent < agents; ++agent) {
    const std::uint64_t x = (agent * 7919 + (tick + agent) / 8 * 104729) % kPrime;
    const std::uint64_t hash = x * x % kPrime;
    const std::uint64_t tenths = hash / 96 % 200;
    block.ids[agent] = agent;
    block.columns[0].values[agent] = Value::unsigned_integer(5 + hash % 96);
    block.columns[1].values[agent] = Value::number(static_cast<double>(tenths) / 10);
  }
  return input;
}

Skirmish::Skirmish(std::size_t agents, std::size_t ticks) : agents_(agents) {
  for (TickNumber tick = 1; tick <= ticks; ++tick) inputs_.push_back(skirmish_input(agents, tick));
  play_hand_written(right_answer_);
}

Skirmish Skirmish::standard(const Options& options) {
  if (options.quick) return {200, 20};
  Skirmish skirmish(10000, 300);
  expect_counts("hand-written C++", skirmish.right_answer(),
                {{"flee", 117885}, {"attack", 77534}, {"chase", 1063828}, {"wander", 1235144}});
  return skirmish;
}

double Skirmish::time_hand_written() const {
  Counts counts;
  const double nanoseconds = play_hand_written(counts);
  expect_counts("hand-written C++", counts, right_answer_);
  return nanoseconds / agent_ticks();
}

double Skirmish::play_hand_written(Counts& counts) const {
  std::vector<Fighter> fighters(agents_);
  std::vector<Order> orders;
  orders.reserve(agents_);
  std::array<std::uint64_t, kActionNames.size()> totals{};
  double nanoseconds = 0;
  for (const TickInput& input : inputs_) {
    nanoseconds += nanoseconds_of([&] { tick_fighters(fighters, input, orders); });
    for (const Order& order : orders) ++totals[order.action];
  }
  for (std::size_t action = 0; action < totals.size(); ++action) {
    if (totals[action]) counts[kActionNames[action]] = totals[action];
  }
  return nanoseconds;
}

}  // namespace brainyard::bench
