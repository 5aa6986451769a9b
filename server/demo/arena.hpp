// The demo's game. It moves bodies and deals damage, and plays the heroes itself; what a monster does next is
// up to its brain on the server.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/engine/tick_input.hpp"
#include "core/engine/tick_output.hpp"

namespace brainyard::demo {

constexpr double kArenaWidth = 64;
constexpr double kArenaHeight = 32;
constexpr Micros kTickSpan = 100000;

struct Point {
  double x = 0;
  double y = 0;
};

enum class Doing : std::uint8_t { kStanding, kWandering, kChasing, kFleeing, kAttacking };

struct Body {
  std::uint64_t id = 0;
  Point at;
  Point goal;
  double hp = 0;
};

struct Monster : Body {
  Doing doing = Doing::kStanding;
  EntityId target = 0;
  double speed = 0;
  Micros until = 0;       // When fleeing or attacking ends.
  CommandId awaited = 0;  // The command to answer when what it is doing ends.
};

struct Tally {
  std::map<std::string, std::uint64_t> commands;  // By action.
  double damage = 0;                              // To heroes.
  std::uint64_t heroes_slain = 0;
  std::uint64_t monsters_slain = 0;
};

class Arena {
 public:
  // Needs at least one monster.
  Arena(std::size_t monsters, std::uint64_t seed);

  // Plays one tick's span of time, and gives what the brains should hear of it.
  TickInput advance();
  void obey(const TickOutput& output);

  Micros time() const { return time_; }
  const std::vector<Monster>& monsters() const { return monsters_; }
  const std::vector<Body>& heroes() const { return heroes_; }
  const Tally& tally() const { return tally_; }

 private:
  Point anywhere();
  Point near(Point place, double reach);
  void spawn(Monster& monster);
  void play_hero(Body& hero);
  void play_monster(Monster& monster);
  void report_perception();
  void start(Monster& monster, const std::string& action, CommandId id, const Value& args);
  bool strike(const Monster& monster, double damage);
  void end_action(Monster& monster, bool success);
  Body& nearest_hero(Point place);
  Body& target_of(const Monster& monster);

  std::mt19937_64 random_;
  Micros time_ = 0;
  std::vector<Monster> monsters_;  // A monster's agent id is its index.
  std::vector<Body> heroes_;
  TickInput news_;  // For the next tick.
  Tally tally_;
};

}  // namespace brainyard::demo
