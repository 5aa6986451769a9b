#include "tests/bench/common/hunt.hpp"

#include <algorithm>

#include "tests/bench/common/skirmish.hpp"

namespace brainyard::bench {
namespace {

using Spot = std::array<float, 3>;

constexpr std::uint64_t guid(std::uint64_t number) { return number * 0x9E3779B97F4A7C15; }

// The game's own objects, which need no look-up and no message.
class HuntingGame {
 public:
  enum Deed : std::uint8_t { kFlee, kAttack, kChase, kWander };
  struct Order {
    AgentId agent;
    Deed deed;
    EntityId target;
    Spot spot;
    float speed;
  };

  explicit HuntingGame(std::size_t agents) : players_(kHuntPlayers), hunters_(agents) {
    for (std::size_t player = 0; player < kHuntPlayers; ++player) players_[player].id = player_id(player);
    for (std::size_t agent = 0; agent < agents; ++agent)
      hunters_[agent] = {hunter_id(agent), &players_[target_of(agent)]};
  }

  void tick(TickNumber tick, const std::vector<Sighting>& sightings) {
    orders.clear();
    for (std::size_t player = 0; player < kHuntPlayers; ++player)
      players_[player].pos = player_position(player, tick);
    for (const Sighting& seen : sightings) {
      Hunter& hunter = hunters_[seen.agent];
      hunter.pos = seen.pos;
      hunter.hp = seen.hp;
      hunter.mood = seen.mood;
    }
    const auto now = static_cast<double>(tick);
    for (Hunter& hunter : hunters_) {
      if (now > hunter.wake) decide(hunter, now);
    }
  }

  std::vector<Order> orders;

 private:
  struct Player {
    EntityId id;
    Spot pos;
  };
  struct Hunter {
    AgentId id;
    const Player* target;
    Spot pos;
    float hp;
    std::uint32_t mood;
    double wake;  // The time of the tick in which its wait ends. It decides again in the next.
  };

  void decide(Hunter& hunter, double now) {
    const Spot there = hunter.target->pos;
    const float x = hunter.pos[0] - there[0], y = hunter.pos[1] - there[1], z = hunter.pos[2] - there[2];
    const float squared = x * x + y * y + z * z;
    if (hunter.hp < 20 && hunter.mood != 0) {
      orders.push_back({hunter.id, kFlee, 0, there, 0});
      hunter.wake = now + 3;
    } else if (squared <= 1.5F * 1.5F) {
      orders.push_back({hunter.id, kAttack, hunter.target->id, {}, 0});
      hunter.wake = now + 2;
    } else if (squared <= 10 * 10) {
      orders.push_back({hunter.id, kChase, hunter.target->id, {}, 3});
    } else {
      orders.push_back({hunter.id, kWander, 0, hunter.pos, 0});
    }
  }

  std::vector<Player> players_;
  std::vector<Hunter> hunters_;
};

Value position_in(TickInput& input, const Spot& spot) {
  return input.store.list(std::array<double, 3>{spot[0], spot[1], spot[2]});
}

}  // namespace

AgentId hunter_id(std::size_t agent) { return guid(agent + 1); }
EntityId player_id(std::size_t player) { return guid(1000000 + player); }
std::size_t target_of(std::size_t agent) { return 31 * agent % kHuntPlayers; }

std::array<float, 3> player_position(std::size_t player, TickNumber tick) {
  const std::size_t row = player / 32;
  return {static_cast<float>(50 * (player % 32)), static_cast<float>(50 * row) + static_cast<float>(tick) / 4,
          static_cast<float>(player % 4)};
}

std::vector<Sighting> hunt_sightings(std::size_t agents, TickNumber tick) {
  constexpr std::uint64_t kPrime = 1000003;
  std::vector<Sighting> sightings;
  sightings.reserve(agents);
  for (std::uint64_t turn = 0; turn < agents; ++turn) {
    const std::uint64_t agent = 3571 * turn % agents;
    if (tick > 1 && (agent + tick * tick) % 5 == 0) continue;
    const std::uint64_t x = (agent * 7919 + (tick + agent) / 8 * 104729) % kPrime, hash = x * x % kPrime;
    Spot pos = player_position(target_of(agent), tick);
    pos[0] += static_cast<float>(hash / 96 % 80) / 4;
    pos[1] += static_cast<float>(hash / 7680 % 4) / 4;
    sightings.push_back({static_cast<std::uint32_t>(agent), pos, static_cast<float>(5 + hash % 96),
                         static_cast<std::uint32_t>(hash / 30720 % 3)});
  }
  return sightings;
}

TickInput hunt_spawn_input(std::size_t agents, std::string_view tree) {
  TickInput input = spawn_input(agents, tree);
  const InputName target = input.names.intern("target"), hp = input.names.intern("hp");
  for (std::uint32_t agent = 0; agent < agents; ++agent) {
    input.spawn[agent].agent = hunter_id(agent);
    input.spawn[agent].vars = {2 * agent, 2};
    input.assignments.push_back({target, input.store.unsigned_integer(player_id(target_of(agent)))});
    input.assignments.push_back({hp, Value::number(100)});
  }
  return input;
}

TickInput hunt_input(std::size_t agents, TickNumber tick) {
  TickInput input;
  input.time = static_cast<Micros>(tick) * kSecond;
  ColumnBlock& players = input.entities.emplace_back();
  players.columns.push_back({input.names.intern("pos")});
  for (std::size_t player = 0; player < kHuntPlayers; ++player) {
    players.ids.push_back(player_id(player));
    players.columns[0].values.push_back(position_in(input, player_position(player, tick)));
  }
  const std::vector<Sighting> sightings = hunt_sightings(agents, tick);
  ColumnBlock& block = input.columns.emplace_back();
  block.ids.reserve(sightings.size());
  for (const char* key : {"hp", "pos", "mood"})
    block.columns.emplace_back(Column{input.names.intern(key)}).values.reserve(sightings.size());
  for (const Sighting& seen : sightings) {
    block.ids.push_back(hunter_id(seen.agent));
    block.columns[0].values.push_back(Value::number(seen.hp));
    block.columns[1].values.push_back(position_in(input, seen.pos));
    block.columns[2].values.push_back(Value::repeated_string(kHuntMoods[seen.mood]));
  }
  return input;
}

Hunt::Hunt(std::size_t agents, std::size_t ticks) : agents_(agents), ticks_(ticks) {
  play_hand_written(right_answer_);
}

Hunt Hunt::standard(const Options& options) {
  if (options.quick) return {200, 20};
  Hunt hunt(10000, 300);
  expect_counts("hand-written C++", hunt.right_answer(),
                {{"flee", 83300}, {"attack", 79673}, {"chase", 1121633}, {"wander", 1308577}});
  return hunt;
}

double Hunt::time_hand_written() const {
  Counts counts;
  const double nanoseconds = play_hand_written(counts);
  expect_counts("hand-written C++", counts, right_answer_);
  return nanoseconds / agent_ticks();
}

double Hunt::play_hand_written(Counts& counts) const {
  constexpr std::array<const char*, 4> kDeeds = {"flee", "attack", "chase", "wander"};
  HuntingGame game(agents_);
  std::array<std::uint64_t, kDeeds.size()> totals{};
  double nanoseconds = 0;
  for (TickNumber tick = 1; tick <= ticks_; ++tick) {
    const std::vector<Sighting> sightings = hunt_sightings(agents_, tick);
    nanoseconds += nanoseconds_of([&] { game.tick(tick, sightings); });
    for (const HuntingGame::Order& order : game.orders) ++totals[order.deed];
  }
  for (std::size_t deed = 0; deed < totals.size(); ++deed) {
    if (totals[deed]) counts[kDeeds[deed]] = totals[deed];
  }
  return nanoseconds;
}

}  // namespace brainyard::bench
