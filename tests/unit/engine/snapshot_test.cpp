#include "core/engine/snapshot.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "core/engine/world_state.hpp"
#include "tests/unit/engine/crowd.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kBusyTree =
    "Sequence[AlwaysSuccess[Once[born]], Delay{delay: 4}[late], Scope{vars: {n: 3}}["
    "Sequence[Parallel[Wait{time: 5}, walk!(goal)], Event{name: 'hit'}(-> by), leave(n, by, mood)]]]";

std::string fixture(const char* name, int format = 1) {
  std::ifstream file("tests/fixtures/snapshot-" + std::to_string(format) + "/" + name, std::ios::binary);
  std::stringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

// kBusyTree, as the very bytes whose hash the stored world names.
Files fixture_files() { return {{"t.json", fixture("t.json")}}; }

// Two ticks in: waiting, awaiting, with a timer, a scope, a queued event and a group.
Game busy_game(const Files& files) {
  Game game(files);
  game.tick(
      "{spawn: [{agent: 1, tree: 't', group: 'red', vars: {goal: [1, 2], mood: 'calm', id: "
      "9007199254740993}}]}");
  game.event("hit", "7");
  return game;
}

std::string spawn_from(const std::string& brain, int time) {
  return "{time: " + std::to_string(time) + ", spawn: [{agent: 1, brain: '" + brain + "'}]}";
}

void expect_busy_agent_to_finish(Game& game, int time_at_export) {
  const auto at = [&](int seconds_later) {
    return "{time: " + std::to_string(time_at_export + seconds_later);
  };
  EXPECT_EQ(game.world().inspect(1)->awaiting.at(0).args, value_of("{goal: [1, 2]}"));
  EXPECT_EQ(game.world().inspect(1)->group, "red");
  EXPECT_EQ(game.tick(at(2) + ", results: [{agent: 1, id: 1, status: 'success'}]}"), "");
  EXPECT_EQ(game.tick(at(3) + "}"), "late");
  EXPECT_EQ(game.tick(at(4) + "}"), R"(leave{"by":7,"mood":"calm","n":3})");
  EXPECT_EQ(game.tick(at(5) + "}"), R"(walk#2{"goal":[1,2]})");
  EXPECT_EQ(game.vars(), R"({"by":7,"goal":[1,2],"id":9007199254740993,"mood":"calm"})");
}

TEST(Snapshot, AWorldInFormatOneOpensWhole) {
  Game game(fixture_files());
  RestoredWorld restored = restore_world(fixture("world.bin"), game.world().library());
  ASSERT_TRUE(restored.world) << restored.error;
  game.world() = std::move(*restored.world);
  expect_busy_agent_to_finish(game, 2);
}

TEST(Snapshot, AWorldInFormatTwoOpensWhole) {
  Game game(Files{{"t.json", fixture("t.json", 2)}});
  RestoredWorld restored = restore_world(fixture("world.bin", 2), game.world().library());
  ASSERT_TRUE(restored.world) << restored.error;
  game.world() = std::move(*restored.world);
  const Value route = value_of("[[0, 0], [1, 10], [2, 20], [3, 30]]");
  EXPECT_EQ(game.world().inspect(1)->vars.field("route"), route);
  EXPECT_EQ(game.world().inspect(2)->vars.field("plan").field("route"), route);
  EXPECT_EQ(game.world().state().entity(9, "route"), route);
  EXPECT_EQ(game.world().inspect(1)->awaiting.at(0).args.field("route"), route);
  // Agent 1 has the queue rain 1, hit 2, rain 3. Agent 2 came after the first of those.
  game.reload(
      {{"t.json", tree_file("Repeater{maxLoop: 3}[Selector[Sequence[Event{name: 'rain'}(-> n), wet(n)], "
                            "Sequence[Event{name: 'hit'}(-> n), hurt(n)]]]")}});
  EXPECT_EQ(game.tick("{despawn: [2]}"), R"(cancel#1 wet{"n":1} wet{"n":3} hurt{"n":2})");
}

TEST(Snapshot, AValueThatManyAgentsHoldIsStoredOnceAndRestoredAsOne) {
  const auto saved_with = [](const std::string& route) {
    Crowd crowd({{"t.json",
                  tree_file("Sequence[Calculate{value: '[route, math.random()]'}(-> plan), walk!(route)]")}});
    crowd.spawn("t", 500, "{route: " + route + "}");
    crowd.tick();
    const std::string bytes = save_world(crowd.world);
    const World restored = restore_world(bytes, crowd.world.library()).world.value();
    EXPECT_EQ(restored.inspect(1)->vars.field("route").bits(),
              restored.inspect(500)->vars.field("plan").as_list()[0].bits());
    EXPECT_TRUE(save_world(restored) == bytes);
    return bytes.size();
  };
  EXPECT_LT(saved_with("['" + std::string(10100, 'x') + "']"),
            saved_with("['" + std::string(100, 'x') + "']") + 10100);
}

TEST(Snapshot, ItsBytesDoNotDependOnWhichEqualValuesShareMemory) {
  const std::string text = "'" + std::string(100, 'x') + "'";
  Game shared = Game::with_agent("Sequence[Calculate{value: 'a'}(-> b), rest!]");
  Game apart = Game::with_agent("Sequence[Calculate{value: 'a'}(-> b), rest!]");
  shared.set("{a: [" + text + "]}");
  apart.set("{a: [" + text + "], b: [" + text + "]}");
  EXPECT_EQ(shared.idle(2), apart.idle(2));
  EXPECT_EQ(save_world(shared.world()), save_world(apart.world()));
}

TEST(Snapshot, FreezingCopiesEntitiesAndLeavesWritingThemForLater) {
  const auto frozen_bytes = [](const std::string& key) {
    Game game = Game::with_agent("rest!");
    game.tick("{entities: [{ids: [90, 3, 41], vars: {" + key + ": [1, 'two', [3]]}}]}");
    const std::string then = save_world(game.world());
    const FrozenWorld frozen = freeze_world(game.world());
    game.tick("{forget: [90], entities: [{ids: [3, 4], vars: {" + key + ": [5, 6]}}]}");
    EXPECT_EQ(frozen.save(), then);
    return frozen.bytes();
  };
  // Writing an entity repeats its keys.
  EXPECT_EQ(frozen_bytes("k"), frozen_bytes(std::string(100, 'k')));
}

TEST(Snapshot, ABrainInFormatOneOpensWhole) {
  Game game(fixture_files());
  EXPECT_EQ(game.tick(spawn_from(fixture("brain.txt"), 50)), "");
  expect_busy_agent_to_finish(game, 50);
}

TEST(Snapshot, SavingARestoredWorldLosesNothing) {
  Game game = busy_game({{"t.json", tree_file(kBusyTree)}});
  game.restart();
  game.restart();
  expect_busy_agent_to_finish(game, 2);
}

TEST(Snapshot, AFrozenWorldSavesWhatItWasWhateverHappensAfterwards) {
  std::optional<Game> game = busy_game({{"t.json", tree_file(kBusyTree)}, {"u.json", tree_file("go")}});
  std::string spawns;
  for (int agent = 2; agent < 2500; ++agent)
    spawns += "{agent: " + std::to_string(agent) + ", tree: 'u', vars: {name: 'n" +
              std::to_string(agent % 2) + "'}}, ";
  game->tick("{spawn: [" + spawns + "{agent: 9000, tree: 'u'}], shared: {night: true}}");
  game->tick("{despawn: [7], columns: [{agents: [3, 1500], vars: {unread: [1, 2]}}]}");
  const std::string then = save_world(game->world());
  const FrozenWorld frozen = freeze_world(game->world());

  game->tick("{despawn: [1, 2], set: [{agent: 3, vars: {name: 'other', unread: 5}}]}");
  EXPECT_NE(save_world(game->world()), then);
  EXPECT_EQ(frozen.save(), then);
  game.reset();
  EXPECT_EQ(frozen.save(), then);
  EXPECT_GT(frozen.bytes(), then.size());
}

TEST(Snapshot, AnyDamagedOrMissingByteIsNoticed) {
  Game game = busy_game({{"t.json", tree_file(kBusyTree)}});
  const std::string bytes = save_world(game.world());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    EXPECT_FALSE(restore_world(damaged, game.world().library()).world) << at;
    EXPECT_FALSE(restore_world(bytes.substr(0, at), game.world().library()).world) << at;
  }
}

TEST(Snapshot, ANewerFormatAndAnotherVersionAreRefusedByName) {
  Game game = Game::with_agent("go");
  std::string bytes = save_world(game.world());
  EXPECT_NE(
      restore_world(bytes, library_of({{"t.json", tree_file("stop")}})).error.find("saved under version"),
      std::string::npos);
  bytes[8] = 3;
  EXPECT_NE(restore_world(bytes, game.world().library()).error.find("format 3"), std::string::npos);
}

TEST(ExportedBrain, CarriesOnInAnotherWorldWithItsTimersShifted) {
  const Files files{{"t.json", tree_file(kBusyTree)}};
  Game from = busy_game(files);
  Game to(files);
  to.idle(7);
  EXPECT_EQ(to.tick(spawn_from(*from.world().export_brain(1), 1000)), "");
  expect_busy_agent_to_finish(to, 1000);
  expect_busy_agent_to_finish(from, 2);
}

TEST(ExportedBrain, StartsAChangedNodeAgainAndCancelsItsCommand) {
  Game from = Game::with_agent("Sequence[first, Parallel[a!, b!]]");
  from.tick();
  Game to({{"t.json", tree_file("Sequence[first, Parallel[a!, b!{timeout: 9}]]")}});
  EXPECT_EQ(to.tick(spawn_from(*from.world().export_brain(1), 1)), "cancel#2 b#3");
}

TEST(ExportedBrain, IsRefusedWhenDamagedTooLargeOrWithoutItsTree) {
  Game from = Game::with_agent("a!");
  from.set("{name: 'more than ten bytes'}");
  const std::string brain = *from.world().export_brain(1);
  const Files same{{"t.json", tree_file("a!")}};
  EXPECT_EQ(Game(same).tick(spawn_from(brain.substr(0, brain.size() - 4), 1)), "!bad_brain");
  EXPECT_EQ(Game(same).tick(spawn_from("not a brain", 1)), "!bad_brain");
  EXPECT_EQ(Game(same, {.limits = {.blackboard_bytes = 10}}).tick(spawn_from(brain, 1)), "!limit");
  EXPECT_EQ(Game({{"u.json", tree_file("a!")}}).tick(spawn_from(brain, 1)), "!unknown_tree");
}

}  // namespace
}  // namespace brainyard::test
