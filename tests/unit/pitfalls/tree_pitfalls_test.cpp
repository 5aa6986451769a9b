// Mistakes that users of other behavior-tree libraries have reported. Tick n has time n.
#include <gtest/gtest.h>

#include "core/engine/snapshot.hpp"
#include "core/library/load_library.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

std::string file_including(const std::string& path) {
  return R"({"root": {"id": 1, "name": "Sequence", "children": [{"id": 2, "name": "Sequence", "path": ")" +
         path + R"("}]}})";
}

// Each of link0.json, link1.json... includes the next, and the last sends a command.
Files chain_of_files(int length) {
  const auto name = [](int link) { return "link" + std::to_string(link) + ".json"; };
  Files files = {{name(length - 1), tree_file("arrive")}};
  for (int link = 0; link + 1 < length; ++link) files.push_back({name(link), file_including(name(link + 1))});
  return files;
}

TEST(TreePitfalls, ADroppedBranchIsCancelledOnce) {
  Game game = Game::with_agent("Selector[ReactiveSequence[Check{value: 'fetching'}, walk!], sit]");
  EXPECT_EQ(game.set("{fetching: true}"), "walk#1");
  EXPECT_EQ(game.set("{fetching: false}"), "cancel#1 sit");
  EXPECT_EQ(game.idle(3), "sit|sit|sit");
}

TEST(TreePitfalls, ADroppedLuaLeafHasItsAbortCalledOnce) {
  Game game =
      Game::with_agent("Selector[ReactiveSequence[Check{value: 'fetching'}, Walk], sit]", {{"walk.lua", R"(
    brainyard.task("Walk", {
      run = function(bb) bb:emit("step") return "running" end,
      abort = function(bb) bb:emit("stop") end,
    }))"}});
  EXPECT_EQ(game.set("{fetching: true}"), "step");
  EXPECT_EQ(game.set("{fetching: false}"), "stop sit");
  EXPECT_EQ(game.idle(3), "sit|sit|sit");
}

TEST(TreePitfalls, AParallelChildThatEndsEarlyIsNotRunAgain) {
  Game game = Game::with_agent("Sequence[Parallel{policy: 'requireAll'}[a!, b!], done]");
  EXPECT_EQ(game.tick(), "a#1 b#2");
  EXPECT_EQ(game.answer(1), "");
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.answer(2), "done");
}

TEST(TreePitfalls, AParallelThatNeedsOneSuccessFailsWithItsLastChild) {
  Game game = Game::with_agent("Selector[Parallel{policy: 'requireOne'}[a!, b!], fallback]");
  EXPECT_EQ(game.tick(), "a#1 b#2");
  EXPECT_EQ(game.answer(1, false), "");
  EXPECT_EQ(game.answer(2, false), "fallback");
}

TEST(TreePitfalls, AParallelWhoseChildrenHaveAllEndedHasEndedUnderAnyPolicy) {
  for (const std::string policy : {"null", "'requireAll'", "'requireOne'", "'majority'"}) {
    for (const int results : {0b00, 0b01, 0b10, 0b11}) {
      Game game =
          Game::with_agent("Sequence[AlwaysSuccess[Parallel{policy: " + policy + "}[a!, b!]], over!]");
      game.tick();
      std::string outcome = game.answer(1, (results & 1) != 0);
      outcome += game.answer(2, (results & 2) != 0);
      EXPECT_TRUE(outcome.ends_with("over#3")) << policy << ", " << results << ": " << outcome;
    }
  }
}

TEST(TreePitfalls, ACooldownRunsWhileNothingVisitsIt) {
  Game game = Game::with_agent("Selector[Cooldown{duration: 5}[roar], Wait{time: 10}]");
  EXPECT_EQ(game.tick(), "roar");
  for (int tick = 2; tick <= 12; ++tick) EXPECT_EQ(game.tick(), "") << tick;
  EXPECT_EQ(game.tick(), "roar");
}

TEST(TreePitfalls, AnEndlessLoopGivesTheTickBackAndLeavesNothingBehind) {
  Game game({{"spin.json", tree_file("Repeat{count: 1000000000}[Check{value: 'true'}]")},
             {"calm.json", tree_file("wander")}});
  EXPECT_EQ(game.tick("{spawn: [{agent: 1, tree: 'spin'}, {agent: 2, tree: 'calm'}]}"),
            "!budget_exceeded; 2: wander");
  const std::size_t state_bytes = save_world(game.world()).size();
  for (int tick = 0; tick < 2; ++tick) EXPECT_EQ(game.tick(), "!budget_exceeded; 2: wander");
  EXPECT_EQ(game.running(), "[]");
  EXPECT_LE(save_world(game.world()).size(), state_bytes + 8);  // The clock takes a few more bytes.
}

TEST(TreePitfalls, ACycleOfSubtreesIsRefusedAndShown) {
  const Files files = {{"a.json", file_including("b.json")}, {"b.json", file_including("a.json")}};
  EXPECT_EQ(load_library(project_of(files), {}).library, nullptr);
  const std::string problems = load_problems(files);
  EXPECT_NE(problems.find("a -> b -> a"), std::string::npos) << problems;
}

TEST(TreePitfalls, AChainOfShallowFilesIsRefusedByTheLimitOnLevels) {
  const LoadResult loaded = load_library(project_of(chain_of_files(1000)), {});
  EXPECT_EQ(loaded.library, nullptr);
  ASSERT_FALSE(loaded.diagnostics.empty());
  EXPECT_NE(loaded.diagnostics.front().message.find("200 levels"), std::string::npos)
      << to_string(loaded.diagnostics.front());

  EXPECT_EQ(Game(chain_of_files(50)).tick("{spawn: [{agent: 1, tree: 'link0'}]}"), "arrive");
}

TEST(TreePitfalls, AMachineTakesOneTransitionATick) {
  Game game = Game::with_agent(R"(StateMachine{initial: 'ground'}[
      State{state: 'ground'}[OnEnter[land], OnExit[push_off], Transition{to: 'air', on: 'jump'}],
      State{state: 'air'}[OnEnter[fly], OnExit[drop], Transition{to: 'ground', when: 'landed'}]])");
  EXPECT_EQ(game.set("{landed: true}"), "land");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(game.event("jump"), "push_off fly");
    EXPECT_EQ(game.tick(), "drop land");
    EXPECT_EQ(game.tick(), "");
  }
}

TEST(TreePitfalls, ASwappedTreeCancelsItsCommandAndKeepsTheBlackboard) {
  Game game = Game::with_agent("walk!", {{"phase2.json", tree_file("enrage!")}});
  EXPECT_EQ(game.set("{hp: 40}"), "walk#1");
  EXPECT_EQ(game.tick("{control: [{agent: 1, tree: 'phase2'}]}"), "cancel#1 enrage#2");
  EXPECT_EQ(game.vars(), R"({"hp":40})");
  EXPECT_EQ(game.answer(1), "");
  EXPECT_EQ(game.idle(2), "|");  // Had the late result ended enrage, it would have been sent again.
}

TEST(TreePitfalls, ARestartInMidActionKeepsScopesAndTimers) {
  Game game = Game::with_agent("Scope{vars: {n: 3}}[Sequence[greet, Wait{time: 5}, leave(n)]]");
  EXPECT_EQ(game.idle(2), "greet|");
  game.restart();
  EXPECT_EQ(game.world().tick_number(), 2U);
  EXPECT_EQ(game.idle(4), R"(|||leave{"n":3})");
}

}  // namespace
}  // namespace brainyard::test
