// A game that plays the hunt workload from arrays of its own structs.
#include <array>
#include <ctime>

#include "bulk.hpp"

namespace driver {
namespace {

using namespace brainyard::game;

constexpr std::uint64_t kPlayers = 1000;
constexpr std::array<std::string_view, 3> kMoods = {"brave", "calm", "afraid"};

struct Vec3 {
  float x, y, z;
};

struct Player {
  EntityId id;
  Vec3 pos;
};

struct Hunter {
  AgentId id;
  Vec3 pos;
  float hp;
  std::uint8_t mood;
};

std::uint64_t guid(std::uint64_t number) { return number * 0x9E3779B97F4A7C15; }

float quarters(std::uint64_t count) { return static_cast<float>(count) / 4; }

Player player_at(std::uint64_t player, std::uint64_t tick) {
  return {guid(1000000 + player),
          {quarters(player % 32 * 200), quarters(player / 32 * 200 + tick), quarters(player % 4 * 4)}};
}

void perceive(std::uint64_t agents, std::uint64_t tick, std::vector<Player>& players,
              std::vector<Hunter>& hunters) {
  players.clear();
  hunters.clear();
  for (std::uint64_t player = 0; player < kPlayers; ++player) players.push_back(player_at(player, tick));
  for (std::uint64_t turn = 0; turn < agents; ++turn) {
    const std::uint64_t agent = turn * 3571 % agents;
    if (tick > 1 && (agent + tick * tick) % 5 == 0) continue;
    const std::uint64_t root = (agent * 7919 + (tick + agent) / 8 * 104729) % 1000003,
                        hash = root * root % 1000003;
    const Vec3 there = players[agent * 31 % kPlayers].pos;
    hunters.push_back({guid(agent + 1),
                       {there.x + quarters(hash / 96 % 80), there.y + quarters(hash / 7680 % 4), there.z},
                       static_cast<float>(5 + hash % 96),
                       static_cast<std::uint8_t>(hash / 30720 % 3)});
  }
}

std::int64_t cpu_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// What the handlers have read.
struct Tally {
  void add(std::size_t action, const bulk::Commands& commands, const auto& read_row) {
    counts[action] += commands.size();
    double total = 0;
    for (std::size_t row = 0; row < commands.size(); ++row)
      total += low_bits(commands.agents[row]) + read_row(row);
    sum += total;
  }
  static double low_bits(std::uint64_t id) { return static_cast<std::uint16_t>(id); }

  std::array<std::uint64_t, 4> counts{};
  double sum = 0;
};

void handle_commands(World& world, const std::shared_ptr<Tally>& tally) {
  const auto on_point = [&](std::size_t index, const char* action, const char* key) {
    world.on_many(action, [=](const bulk::Commands& commands) {
      tally->add(index, commands, [points = commands[key]](std::size_t row) {
        const auto [x, y, z] = points.point(row);
        return x + y + z;
      });
    });
  };
  on_point(0, "flee", "from");
  on_point(3, "wander", "around");
  world.on_many("attack", [=](const bulk::Commands& attacks) {
    tally->add(1, attacks, [targets = attacks["target"], skills = attacks["skill"]](std::size_t row) {
      return Tally::low_bits(targets.id(row)) + static_cast<double>(skills.text(row).size());
    });
  });
  world.on_many("chase", [=](const bulk::Commands& chases) {
    tally->add(2, chases, [targets = chases["target"], speeds = chases["speed"]](std::size_t row) {
      return Tally::low_bits(targets.id(row)) + speeds.number(row);
    });
  });
}

}  // namespace

std::string play_hunt(World& world, std::uint64_t agents, std::uint64_t ticks) {
  const auto tally = std::make_shared<Tally>();
  handle_commands(world, tally);
  for (std::uint64_t agent = 0; agent < agents; ++agent)
    world.spawn(guid(agent + 1), "hunt", {.vars = {{"target", player_at(agent * 31 % kPlayers, 0).id}}});
  std::vector<Player> players;
  std::vector<Hunter> hunters;
  std::int64_t spent = 0;
  for (std::uint64_t tick = 1; tick <= ticks; ++tick) {
    perceive(agents, tick, players, hunters);
    const std::int64_t began = cpu_nanoseconds();
    world.set_entities({players, &Player::id},
                       {bulk::Column::points<float, 3>("pos", bulk::Array(players, &Player::pos))});
    world.set_many({hunters, &Hunter::id},
                   {{"hp", {hunters, &Hunter::hp}},
                    bulk::Column::points<float, 3>("pos", bulk::Array(hunters, &Hunter::pos)),
                    bulk::Column::texts("mood", kMoods, {hunters, &Hunter::mood})});
    world.step(static_cast<double>(tick));
    if (tick > 1) spent += cpu_nanoseconds() - began;
  }
  std::string answer = " " + std::to_string(spent);
  for (const std::uint64_t count : tally->counts) answer += " " + std::to_string(count);
  return answer + " " + std::to_string(static_cast<std::int64_t>(4 * tally->sum));
}

}  // namespace driver
