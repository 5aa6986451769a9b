// The arena's rules: movement, sight, damage and respawning. It has no socket or clock, and plays only the
// heroes itself.
#pragma once

#include <map>
#include <random>

#include "tools/arena/body_index.hpp"

namespace brainyard::arena {

constexpr Micros kTickSpan = 100000;

struct GameOptions {
  std::uint64_t tiles = 1;
  std::uint64_t monsters = 16;
  std::uint64_t heroes = 0;  // They need a monster to hunt.
  std::uint64_t bosses = 0;  // The last of the monsters. Where there are heroes, three more hunt each.
  std::uint64_t seed = 1;
};

struct Happening {
  enum class Type : std::uint8_t { kOrderEnded, kHit, kDied, kRespawned, kLeft };

  Type type = Type::kOrderEnded;
  Kind kind = Kind::kMonster;
  BodyId body = 0;
  BodyId attacker = 0;
  double damage = 0;
  Order order = 0;
  Outcome outcome = Outcome::kDone;
};

struct Score {
  double damage = 0;  // To heroes and players.
  std::uint64_t heroes_slain = 0;
  std::uint64_t players_slain = 0;
  std::uint64_t monsters_slain = 0;
  std::uint64_t bosses_slain = 0;  // They count as monsters too.
};

double full_health_of(const Body& body);

class Game {
 public:
  static constexpr double kSight = 12;

  explicit Game(const GameOptions& options);
  Game(const Game&) = delete;

  // Plays one tick's span of time, and gives what has happened since the last.
  std::vector<Happening> advance();

  // The body lasts until the tick after it leaves.
  Body& add_player();
  void remove_player(Body& player);

  // After kStarted, `order` ends with a Happening. What the body was doing is then interrupted.
  Outcome walk_to(Body& body, Point goal, double speed, Order order);
  Outcome wander(Body& body, double speed, Order order);
  Outcome chase(Body& body, BodyId target, double speed, Order order);
  Outcome flee(Body& body, BodyId target, double speed, Order order);
  Outcome attack(Body& body, BodyId target, double damage, Order order);
  void stop(Body& body);

  // These take no time, and interrupt nothing.
  Outcome slam(const Body& monster);
  Outcome throw_boulder(const Body& monster, BodyId target);
  static Outcome restore(Body& body);

  // The nearest hero or player that a monster senses, walls or not.
  const Body* nearest_foe(const Body& monster) const;
  bool sees(const Body& body, const Body& other) const;
  // Nearest first. Valid until the next call.
  std::span<const Body* const> in_sight_of(const Body& body, std::size_t most);

  Micros time() const { return time_; }
  const Terrain& terrain() const { return terrain_; }
  std::span<Body> monsters() { return monsters_; }
  std::span<const Body> monsters() const { return monsters_; }
  std::span<Body* const> foes() const { return foe_list_; }  // Heroes and players, as of the last tick.
  const Score& score() const { return score_; }

 private:
  Point anywhere();
  Point near(Point place, double reach);
  Body* find_living(BodyId id);
  void revive(Body& body);
  void play(Body& body);
  void add_raiders(const Body& boss);
  void play_hero(Body& hero);
  void begin(Body& body, Doing doing, double speed, Order order);
  void end_order(Body& body, Outcome outcome);
  void go_on_chasing(Body& body, const Body& target);
  void go_on_fleeing(Body& body, const Body& target);
  void wound(Body& victim, const Body& attacker, double damage);
  void index_bodies();

  Terrain terrain_;
  std::mt19937_64 random_;
  Micros time_ = 0;
  std::vector<Body> monsters_;  // A monster's id is its index.
  std::map<BodyId, Body> foes_;
  BodyId next_foe_;
  std::map<BodyId, BodyId> boss_of_raider_;
  std::vector<Body*> monster_list_;
  std::vector<Body*> foe_list_;
  BodyIndex monster_index_;
  BodyIndex foe_index_;
  std::vector<std::pair<double, const Body*>> nearby_;
  std::vector<const Body*> seen_;
  std::vector<Happening> happenings_;
  Score score_;
};

}  // namespace brainyard::arena
