#include <gtest/gtest.h>

#include <string>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

Files one_tree(const std::string& notation) { return {{"t.json", tree_file(notation)}}; }

std::string boss(const std::string& first_state_extra, const std::string& third_body) {
  return "StateMachine{initial: 'one'}["
         "State{state: 'one'}[" +
         first_state_extra +
         "Transition{to: 'two', on: 'next'}, bite!],"
         "State{state: 'two'}[Transition{to: 'three', on: 'next'}, claw!],"
         "State{state: 'three'}[OnEnter[roar], OnExit[calm], " +
         third_body + "]]";
}

Game boss_in_third_phase() {
  Game game = Game::with_agent(boss("", "Sequence[breathe!, rest]"));
  game.tick();
  game.event("next");
  EXPECT_EQ(game.event("next"), "cancel#2 roar breathe#3");
  return game;
}

TEST(Reload, ABossKeepsItsPhaseWhenANodeIsInsertedAndEveryIdRenumbered) {
  Game game = boss_in_third_phase();
  ASSERT_TRUE(game.reload(one_tree(boss("OnEnter[wake], ", "Sequence[breathe!, stomp, rest]"))));
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.answer(3), "stomp rest");
}

TEST(Reload, ATreeWrappedInNewCompositesCarriesOn) {
  Game game = boss_in_third_phase();
  ASSERT_TRUE(
      game.reload(one_tree("Sequence[hello, Selector[" + boss("", "Sequence[breathe!, rest]") + "]]")));
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.answer(3), "rest");
}

TEST(Reload, ASequenceWrappedInAnotherCarriesOn) {
  Game game = Game::with_agent("Sequence[Sequence[first, walk!], last]");
  game.tick();
  ASSERT_TRUE(game.reload(one_tree("Sequence[Sequence[Sequence[first, walk!], last], extra]")));
  EXPECT_EQ(game.answer(1), "last extra");
}

TEST(Reload, ARunningNodeWhoseArgumentsChangedStartsAgainAlone) {
  Game game = boss_in_third_phase();
  ASSERT_TRUE(game.reload(one_tree(boss("", "Sequence[breathe!{params: {heat: 2}}, rest]"))));
  EXPECT_EQ(game.tick(), R"(cancel#3 breathe#4{"heat":2})");
}

TEST(Reload, TheParentOfARunningNodeThatIsGoneStartsAgain) {
  Game game = Game::with_agent("Sequence[first, Sequence[second, walk!]]");
  EXPECT_EQ(game.tick(), "first second walk#1");
  ASSERT_TRUE(game.reload(one_tree("Sequence[first, Sequence[second, Wait{time: 9}]]")));
  EXPECT_EQ(game.tick(), "cancel#1 second");
}

TEST(Reload, ExitHandlersOfADroppedStateAreTheOldVersions) {
  Game game = boss_in_third_phase();
  ASSERT_TRUE(game.reload(one_tree("Sequence[idle!]")));
  EXPECT_EQ(game.tick(), "cancel#3 calm idle#4");
}

TEST(Reload, EachChangedBranchOfAParallelStartsAgainAndTheOthersGoOn) {
  Game game = Game::with_agent("Sequence[Parallel[done, a!, b!, c!], after]");
  game.tick();
  ASSERT_TRUE(
      game.reload(one_tree("Sequence[Parallel[fresh, done, a!{timeout: 50}, b!, c!{timeout: 50}], after]")));
  EXPECT_EQ(game.tick(), "cancel#1 cancel#3 fresh a#4 c#5");
  game.answer(2);
  game.answer(4);
  EXPECT_EQ(game.answer(5), "after");
}

TEST(Reload, TimersScopesAndLastingMemorySurvive) {
  const std::string rest =
      "AlwaysSuccess[Once[born]], AlwaysSuccess[Cooldown{duration: 99}[roar]],"
      "Scope{vars: {n: 3}}[Sequence[Wait{time: 3}, leave(n)]]]";
  Game game = Game::with_agent("Sequence[" + rest);
  EXPECT_EQ(game.tick(), "born roar");
  ASSERT_TRUE(game.reload(one_tree("Sequence[Timeout{time: 1}[Scope{vars: {m: 1}}[Once[new]]], " + rest)));
  EXPECT_EQ(game.idle(4), R"(||leave{"n":3}|new)");
}

TEST(Reload, OfTwoEqualWaitsTheEditedOneStartsAgain) {
  Game game = Game::with_agent("Sequence[Wait{time: 2}, Wait{time: 2}, done]");
  game.tick();
  ASSERT_TRUE(game.reload(one_tree("Sequence[Wait{time: 1}, Wait{time: 2}, done]")));
  EXPECT_EQ(game.idle(4), "|||done");
}

TEST(Reload, AUuidOutweighsContent) {
  const auto file = [](const char* first, const char* second) {
    const auto wait = [](const char* uuid) {
      return std::string(R"({"name":"Wait","args":{"time":2},"uuid":")") + uuid + "\"}";
    };
    return Files{{"t.json", R"({"root":{"name":"Sequence","children":[)" + wait(first) + "," + wait(second) +
                                R"(,{"name":"Command","args":{"action":"done"}}]}})"}};
  };
  Game game(file("a", "b"));
  game.tick("{spawn: [{agent: 1, tree: 't'}]}");
  ASSERT_TRUE(game.reload(file("b", "a")));
  EXPECT_EQ(game.idle(2), "|done");
}

TEST(Reload, BlackboardsKeepKeysThatGainOrLoseTheirSlots) {
  Game game = Game::with_agent("Sequence[Check{value: 'old'}, wait!]");
  game.tick("{set: [{agent: 1, vars: {old: 'a', fresh: [1], other: 2}}], shared: {sky: 'blue'}}");
  ASSERT_TRUE(game.reload(one_tree("Selector[say(fresh, sky)]")));
  EXPECT_EQ(game.tick(), R"(cancel#1 say{"fresh":[1],"sky":"blue"})");
  EXPECT_EQ(game.vars(), R"({"fresh":[1],"old":"a","other":2})");
}

TEST(Reload, AnAwaitedCommandKeepsItsNamesWhenWordsAreRenumbered) {
  Game game = Game::with_agent("Sequence[walk!{params: {speed: 2}}]");
  game.tick();
  ASSERT_TRUE(game.reload(one_tree("Sequence[a{params: {b: 1}}, walk!{params: {speed: 2}}]")));
  game.tick();
  const AwaitedCommand awaited = game.world().inspect(1)->awaiting.at(0);
  EXPECT_EQ(awaited.action, "walk");
  EXPECT_EQ(awaited.args, value_of("{speed: 2}"));
}

TEST(Reload, APausedAgentStartsItsChangedNodeWhenItGoesOn) {
  Game game = Game::with_agent("Sequence[first, walk!]");
  game.tick();
  game.tick("{control: [{agent: 1, paused: true}]}");
  ASSERT_TRUE(game.reload(one_tree("Sequence[first, walk!{timeout: 5}]")));
  EXPECT_EQ(game.tick(), "cancel#1");
  game.restart();
  ASSERT_TRUE(game.reload(one_tree("Sequence[zeroth, first, walk!{timeout: 6}]")));
  EXPECT_EQ(game.tick("{control: [{agent: 1, paused: false}]}"), "walk#2");
}

TEST(Reload, NothingIsSentForAnAgentDespawnedInThatTick) {
  Game game = boss_in_third_phase();
  ASSERT_TRUE(game.reload(one_tree("idle!")));
  EXPECT_EQ(game.tick("{despawn: [1], spawn: [{agent: 1, tree: 't'}]}"), "idle#4");
}

TEST(Reload, AVersionThatLacksATreeInUseIsRefused) {
  Game game = Game::with_agent("go");
  game.tick();
  EXPECT_FALSE(game.reload({{"other.json", tree_file("stop")}}));
  EXPECT_EQ(game.tick(), "go");
}

}  // namespace
}  // namespace brainyard::test
