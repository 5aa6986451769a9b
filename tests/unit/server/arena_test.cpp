#include <gtest/gtest.h>

#include <set>

#include "tools/arena/game.hpp"

namespace brainyard::arena {
namespace {

// From the list of walls, sharing nothing with the grid.
bool touches_a_wall(const Terrain& terrain, Point from, Point to) {
  for (const Wall& wall : terrain.walls()) {
    double enters = 0, leaves = 1;
    const auto clip = [&](double start, double end, double low, double high) {
      const double first = (low - start) / (end - start), second = (high - start) / (end - start);
      enters = std::max(enters, std::min(first, second));
      leaves = std::min(leaves, std::max(first, second));
    };
    clip(from.x, to.x, wall.x, wall.x + wall.width);
    clip(from.y, to.y, wall.y, wall.y + wall.height);
    if (enters < leaves) return true;
  }
  return false;
}

TEST(ArenaTerrain, RoutesGoAroundWallsAndAreNotMuchLongerThanTheyMustBe) {
  const Game game({.tiles = 2, .monsters = 300});
  Terrain terrain(2);
  int detours = 0;
  for (std::size_t index = 1; index < game.monsters().size(); ++index) {
    const Point start = game.monsters()[index - 1].at, goal = game.monsters()[index].at;
    ASSERT_EQ(terrain.is_clear(start, goal), !touches_a_wall(terrain, start, goal));
    const std::vector<Point> route = terrain.find_route(start, goal);
    ASSERT_EQ(route.empty(), distance_between(start, goal) > Terrain::kLongestWalk);
    if (route.empty()) continue;
    detours += route.size() > 1;
    double length = 0;
    Point at = start;
    for (auto next = route.rbegin(); next != route.rend(); at = *next++) {
      ASSERT_FALSE(touches_a_wall(terrain, at, *next));
      length += distance_between(at, *next);
    }
    EXPECT_EQ(distance_between(at, goal), 0);
    EXPECT_LT(length, 1.15 * distance_between(start, goal) + 15);
  }
  EXPECT_GT(detours, 100);
}

TEST(ArenaGame, TheIndexFindsWhomLookingAtEverybodyWould) {
  Game game({.tiles = 2, .monsters = 150, .heroes = 20});
  for (const Body& monster : game.monsters()) {
    double least = HUGE_VAL;
    std::set<BodyId> expected, found;
    const auto look_at = [&](const Body& other) {
      if (other.id != monster.id && distance_between(monster.at, other.at) <= Game::kSight &&
          !touches_a_wall(game.terrain(), monster.at, other.at)) {
        expected.insert(other.id);
      }
    };
    for (const Body& other : game.monsters()) look_at(other);
    for (const Body* foe : game.foes()) {
      look_at(*foe);
      least = std::min(least, distance_between(monster.at, foe->at));
    }
    for (const Body* other : game.in_sight_of(monster, SIZE_MAX)) found.insert(other->id);
    EXPECT_EQ(found, expected);
    EXPECT_EQ(distance_between(monster.at, game.nearest_foe(monster)->at), least);
  }
}

TEST(ArenaGame, NobodyEverStandsInAWallOrOutrunsTheirSpeed) {
  constexpr double kSpeed = 7;
  Game game({.monsters = 60, .heroes = 2});
  for (int tick = 0; tick < 300; ++tick) {
    for (Body& monster : game.monsters()) {
      const Body* foe = game.nearest_foe(monster);
      if (monster.doing != Doing::kStanding || !foe) continue;
      if (monster.id % 3 == 0) game.wander(monster, kSpeed, 0);
      if (monster.id % 3 == 1) game.chase(monster, foe->id, kSpeed, 0);
      if (monster.id % 3 == 2) game.flee(monster, foe->id, kSpeed, 0);
    }
    const std::vector<Body> before(game.monsters().begin(), game.monsters().end());
    game.advance();
    for (const Body& monster : game.monsters()) {
      ASSERT_TRUE(game.terrain().is_open(monster.at));
      if (monster.doing == Doing::kStanding) continue;  // It may have respawned.
      ASSERT_LE(distance_between(before[monster.id].at, monster.at), kSpeed / 10 + 1e-9);
    }
  }
  EXPECT_GT(game.score().monsters_slain, 0U);
}

TEST(ArenaGame, APlayerStrikesTwiceASecondAndIsDeadForTwo) {
  Game game({.monsters = 0});
  Body &one = game.add_player(), &other = game.add_player();
  one.at = {1, 1};
  other.at = {7.5, 1};
  EXPECT_EQ(game.attack(one, other.id, 60, 0), Outcome::kOutOfReach);
  other.at = {7, 1};
  EXPECT_EQ(game.attack(one, other.id, 60, 0), Outcome::kStarted);
  for (int tick = 0; tick < 5; ++tick, game.advance())
    EXPECT_EQ(game.attack(one, other.id, 60, 0), Outcome::kNotReady);
  EXPECT_EQ(game.attack(one, other.id, 60, 0), Outcome::kStarted);
  for (int tick = 0; tick < 20; ++tick, game.advance())
    EXPECT_EQ(game.walk_to(other, {2, 2}, 1, 0), Outcome::kDead);
  EXPECT_EQ(other.hp, 100);
}

}  // namespace
}  // namespace brainyard::arena
