// Whoever is in the arena: a monster with a brain, a hero that the game plays, or a player on a connection.
#pragma once

#include "core/value/ids.hpp"
#include "tools/arena/terrain.hpp"

namespace brainyard::arena {

using BodyId = std::uint64_t;
// The giver's own number for something that a body was told to do; 0 if nobody waits for it to end.
using Order = std::uint64_t;

// These numbers are in the player protocol.
enum class Kind : std::uint8_t { kMonster, kPlayer, kHero };
enum class Outcome : std::uint8_t {
  kDone,
  kStarted,
  kInterrupted,
  kUnreachable,
  kNoTarget,
  kOutOfReach,
  kNotReady,
  kDead
};

enum class Doing : std::uint8_t { kStanding, kWalking, kChasing, kFleeing, kAttacking };

struct Body {
  bool is_alive() const { return hp > 0; }
  bool is_boss() const { return in_raid && kind == Kind::kMonster; }

  BodyId id = 0;
  Kind kind = Kind::kMonster;
  Point at;
  double hp = 0;
  Doing doing = Doing::kStanding;
  Order order = 0;
  BodyId target = 0;
  double speed = 0;
  std::vector<Point> route;  // Last first.
  Micros until = 0;          // When fleeing, attacking or being dead ends, or a chase looks for a new route.
  Micros next_blow = 0;
  bool in_raid = false;  // A boss, or one of the heroes who hunt it.
  bool has_left = false;
};

}  // namespace brainyard::arena
