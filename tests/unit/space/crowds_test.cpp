// The index and nearest() among more things than the seeded worlds have, bunched in the ways that games bunch
// them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "core/engine/thing_index.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

// On a plain, in a town, on one point, up a tower, or very far away.
Position3 bunched_point(std::mt19937& dice) {
  const auto up_to = [&dice](unsigned most) { return static_cast<double>(dice() % most); };
  const std::array<Position3, 5> choices{{{up_to(900) - 450, up_to(900) - 450, 0},
                                          {up_to(40) / 8, up_to(40) / 8, 0},
                                          {7, 7, 0},
                                          {-20, 0, up_to(300)},
                                          {1e15 * up_to(3) + up_to(50), -1e300 * up_to(2), 0}}};
  return choices[dice() % choices.size()];
}

TEST(ThingIndex, GivesEachThingWithinTheRadiusOnceAsFewOrManyMove) {
  std::mt19937 dice(1);
  ThingIndex index;
  std::map<std::uint64_t, std::pair<ThingIndex::Handle, Position3>> things;
  for (int tick = 0; tick < 40; ++tick) {
    for (int changes = tick % 16 == 0 ? 1500 : 60; changes > 0; --changes) {
      const std::uint64_t id = dice() % 1200;
      const Position3 point = bunched_point(dice);
      if (!things.contains(id)) {
        things[id] = {index.add(id, point, {}), point};
      } else if (dice() % 5 == 0) {
        index.remove(things.extract(id).mapped().first);
      } else {
        index.move(things[id].first, things[id].second = point, {});
      }
    }
    if (tick % 7 == 3) index.suggest_cell_size(tick % 2 == 0 ? 0.3 : 60);
    index.pack();
    for (const double radius : {0.0, 1.0, 12.0, 200.0, HUGE_VAL}) {
      const Position3 centre = bunched_point(dice);
      std::multiset<std::uint64_t> found, right;
      index.for_each_run_near(centre, radius, [&](std::span<const Thing> run) {
        for (const Thing& thing : run) {
          if (distance_apart(centre, thing.point) <= radius) found.insert(thing.id);
        }
        return true;
      });
      for (const auto& [id, thing] : things) {
        if (distance_apart(centre, thing.second) <= radius) right.insert(id);
      }
      ASSERT_EQ(found, right) << "tick " << tick << ", radius " << radius;
    }
  }
}

TEST(ThingIndex, ASearchBesideACrowdDoesNotLookAtIt) {
  ThingIndex index;
  for (std::uint64_t id = 0; id < 5000; ++id) index.add(id, {0, 0, 0}, {});
  index.add(5000, {7, 0, 0}, {});
  index.suggest_cell_size(100);
  index.pack();
  std::size_t looked_at = 0;
  index.for_each_run_near({5.001, 0, 0}, 5, [&](std::span<const Thing> run) {
    looked_at += run.size();
    return true;
  });
  EXPECT_GE(looked_at, 1);
  EXPECT_LE(looked_at, 64);
}

// The index is not saved, so a restored world's has other cells.
TEST(Nearest, IsTheFirstOfNearInACrowdAndCostsTheSameAfterARestore) {
  std::mt19937 dice(2);
  std::string ids, positions, hps, spawns;
  const auto point_text = [&dice] {
    const Position3 point = bunched_point(dice);
    return fmt::format("[{}, {}, {}]", point[0], point[1], point[2]);
  };
  for (int id = 1; id <= 1000; ++id) {
    const char* const comma = id == 1 ? "" : ",";
    ids += fmt::format("{}{}", comma, id);
    positions += comma + point_text();
    hps += fmt::format("{}{}", comma, dice() % 300);
    if (id > 30) continue;
    spawns += fmt::format("{}{{agent: {}, tree: 't', vars: {{pos: {}, least: {}, reach: {}}}}}", comma, id,
                          point_text(), id % 3 * 149, id % 2 == 0 ? 30 : 1e200);
  }
  const auto play = [&](std::string_view search) {
    Game game(Files{{"t.json", tree_file(fmt::format("Command{{action: 'x', bind: {{v: '{}'}}}}", search))},
                    {"my.game.json", R"({"space": {"position": "pos"}})"}});
    const std::string first =
        game.tick(fmt::format("{{spawn: [{}], entities: [{{ids: [{}], vars: {{pos: [{}], hp: [{}]}}}}]}}",
                              spawns, ids, positions, hps));
    const std::uint64_t work = game.output().report.work;
    for (const bool restores : {false, true}) {
      if (restores) game.restart();
      EXPECT_EQ(game.tick(), first);
      EXPECT_EQ(game.output().report.work, work);
    }
    return std::pair(first, work);
  };
  const auto [nearest, work] = play("nearest(reach, it.hp >= least)");
  const auto [first_of_near, work_of_near] = play("near(reach, it.hp >= least)[0]");
  EXPECT_EQ(nearest, first_of_near);
  EXPECT_GT(work, 0);
  EXPECT_LT(work, work_of_near);
}

// Each search is well within an agent's budget, and a whole queue of them is many times the world's.
TEST(Searches, AQueueOfThemStopsAtTheWorldsBudget) {
  std::string spawns;
  for (int id = 1; id <= 1000; ++id)
    spawns +=
        fmt::format("{}{{agent: {}, tree: 't', vars: {{pos: [{}, 0]}}}}", id == 1 ? "" : ",", id, id % 9);
  LoadOptions options;
  options.limits.world_work = 2'000'000;
  for (const char* const tree : {"Check{value: 'count_near(50) > 0'}",
                                 "Guard{value: 'count_near(50) > 0'}[x]", "x{bind: {n: 'count_near(50)'}}"}) {
    Game game(Files{{"t.json", tree_file(tree)},
                    {"my.game.json", R"({"space": {"position": "pos", "agents": []}})"}},
              options);
    game.tick("{spawn: [" + spawns + "]}");
    EXPECT_LT(game.output().report.work, 2 * options.limits.world_work) << tree;
    EXPECT_GT(game.output().report.faults, 800U) << tree;
  }
}

}  // namespace
}  // namespace brainyard::test
