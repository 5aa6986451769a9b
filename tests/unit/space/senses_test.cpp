// Sense, ThinkEvery, Increase, Branch, and the functions for views and scores.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

using testing::HasSubstr;

const SourceFile kSensesGame{"my.game.json", R"({"rules": 2, "space": {"position": "pos"}})"};

std::string thing_at(int x) {
  return fmt::format("{{entities: [{{ids: [9], vars: {{pos: [[{}, 0]]}}}}]}}", x);
}

// Sends a command for each event of its senses.
Game watchman() {
  Game game = Game::with_agent(
      "Sequence[Listen{event: 'in'}(-> _, who)[came(who)], Listen{event: 'out'}(-> _, who)[went(who)],"
      " ReactiveSequence[AlwaysSuccess[Sense{notice: 'near(10)', keep: 'near(15)', onNotice: 'in',"
      " onLose: 'out'}(-> seen)], Runner]]",
      {kSensesGame});
  game.set("{pos: [0, 0]}");
  return game;
}

TEST(Sense, NoticesWithinOneRadiusAndLosesBeyondAnotherWithTheLastKnownPosition) {
  Game game = watchman();
  const auto after_moving_to = [&](int x) {
    const std::string at_once = game.tick(thing_at(x));
    return at_once + game.tick();
  };
  EXPECT_EQ(after_moving_to(12), "");
  EXPECT_EQ(after_moving_to(10), R"(came{"who":{"id":9,"pos":[10,0]}})");
  EXPECT_EQ(after_moving_to(15), "");
  game.restart();
  EXPECT_THAT(game.vars(), HasSubstr(R"("seen":{"9":[15,0]})"));
  EXPECT_EQ(after_moving_to(40), R"(went{"who":{"id":9,"pos":[15,0]}})");
  EXPECT_THAT(game.vars(), testing::Not(HasSubstr("seen")));
  after_moving_to(50);
  game.tick(thing_at(60));
  EXPECT_EQ(game.output().report.agents_run, 0);
}

TEST(Sense, ACrowdIsAnnouncedOverSeveralTicksAndNobodyIsMissed) {
  Game game = watchman();
  std::string ids = "100", positions = "[1, 0]";
  for (int id = 101; id < 140; ++id) {
    ids += fmt::format(", {}", id);
    positions += ", [1, 0]";
  }
  game.tick(fmt::format("{{entities: [{{ids: [{}], vars: {{pos: [{}]}}}}]}}", ids, positions));
  for (const std::size_t announced : {16, 16, 8, 0}) {
    game.tick();
    EXPECT_EQ(game.output().command_count(), announced);
  }
}

TEST(Sense, AnythingButAListOfIdsIsAFault) {
  for (const char* const given : {"5", "[1.5]"})
    EXPECT_EQ(Game::with_agent(fmt::format("Sense{{notice: '{}'}}(-> seen)", given)).tick(), "!script_error");
}

TEST(ThinkEvery, SleepsBetweenItsChildsTicksUntilSomebodyIsNear) {
  Game game = Game::with_agent("ThinkEvery{time: 3, while: 'not nearest(10)'}[think]", {kSensesGame});
  EXPECT_EQ(game.set("{pos: [0, 0]}"), "think");
  EXPECT_EQ(game.idle(5), "||think||");
  EXPECT_EQ(game.output().report.agents_run, 0);
  EXPECT_EQ(game.idle(2), "think|");
  EXPECT_EQ(game.tick(thing_at(5)), "think");
  EXPECT_EQ(game.idle(2), "think|think");
}

TEST(ThinkEvery, AnEventGetsATickAtOnce) {
  Game game =
      Game::with_agent("ThinkEvery{time: 50}[Sequence[WaitForEvent{event: 'hit'}, cry]]", {kSensesGame});
  EXPECT_EQ(game.idle(3), "||");
  EXPECT_EQ(game.event("hit"), "cry");
}

TEST(Increase, EightMembersEachAddOneInTheSameTick) {
  Game game(Files{{"t.json", tree_file("Sequence[Increase(-> group.n), Increase{by: 2}(-> own),"
                                       " Wait{time: 1}, Let(group.n -> total), Runner]")}});
  std::string spawns;
  for (int agent = 1; agent <= 8; ++agent)
    spawns += fmt::format("{{agent: {}, tree: 't', group: 'g'}},", agent);
  game.tick("{spawn: [" + spawns + "{agent: 9, tree: 't'}]}");
  game.tick();
  EXPECT_EQ(game.vars(3), R"({"own":2,"total":8})");
  EXPECT_THAT(game.vars(9), HasSubstr(R"("total":1)"));
}

TEST(Increase, AFaultLeavesTheCounter) {
  Game game = Game::with_agent("Increase{by: 'step'}(-> n)");
  EXPECT_EQ(game.set("{n: 'many', step: 1}"), "!script_error");
  EXPECT_EQ(game.set("{n: 4, step: null}"), "!script_error");
  EXPECT_EQ(game.vars(), R"({"n":4})");
}

const SourceFile kShell{"shell.json", tree_file("Sequence[open, Branch, Branch{number: 2}[usual], close]")};

TEST(Branch, RunsTheCallersChildOrElseItsOwn) {
  const auto outcome = [](const char* tree) { return Game::with_agent(tree, {kShell}).tick(); };
  EXPECT_EQ(outcome("Subtree{path: 'shell.json'}[a, b]"), "open a b close");
  EXPECT_EQ(outcome("Subtree{path: 'shell.json'}[a]"), "open a usual close");
  EXPECT_EQ(outcome("Subtree{path: 'shell.json'}"), "open usual close");
  EXPECT_EQ(outcome("Subtree{path: 'shell.json'}[Subtree{path: 'shell.json'}[a], b]"),
            "open open a usual close b close");
}

TEST(Branch, AFragmentPassesOnOnlyTheBranchesThatItNames) {
  const SourceFile middle{"middle.json", tree_file("Subtree{path: 'shell.json'}[Branch{number: 2}]")};
  const Files files{{"t.json", tree_file("Subtree{path: 'middle.json'}[a, b]")}, middle, kShell};
  EXPECT_EQ(Game::with_agent("Subtree{path: 'middle.json'}[a, b]", {middle, kShell}).tick(),
            "open b usual close");
  EXPECT_THAT(load_problems(files), HasSubstr("the tree has no Branch 1, so that child never runs"));
}

TEST(Branch, AnEditToTheShellKeepsTheRunningBranch) {
  const SourceFile caller{"t.json", tree_file("Subtree{path: 'shell.json'}[walk!]")};
  Game game = Game::with_agent("Subtree{path: 'shell.json'}[walk!]", {kShell});
  EXPECT_EQ(game.tick(), "open walk#1");
  ASSERT_TRUE(game.reload({caller, {"shell.json", tree_file("Sequence[open, Branch, bow]")}}));
  EXPECT_EQ(game.answer(1), "bow");
}

TEST(Branch, ABadNumberOrTooManyNodesIsALoadError) {
  for (const char* const number : {"0", "-1", "'k'"}) {
    EXPECT_THAT(load_problems({{"t.json", tree_file(fmt::format("Branch{{number: {}}}", number))}}),
                HasSubstr("'number' must be a whole number from 1"));
  }
  std::string doubling = "a";
  for (int level = 0; level < 30; ++level) doubling.insert(0, "Subtree{path: 'twice.json'}[").append("]");
  LoadOptions options;
  options.limits.tree_nodes = 200;
  EXPECT_THAT(
      load_problems({{"t.json", tree_file(doubling)}, {"twice.json", tree_file("Sequence[Branch, Branch]")}},
                    options),
      HasSubstr("past the limit of 200 nodes"));
}

std::string score_of(std::string_view expression) {
  return Game::with_agent(fmt::format("Command{{action: 'x', bind: {{v: '{}'}}}}", expression)).tick();
}

TEST(ResponseCurves, TurnAMeasureIntoAScore) {
  EXPECT_EQ(
      score_of("[ramp(5, 10, 30), ramp(15, 10, 30), ramp(99, 10, 30), ramp(15, 30, 10), ramp(2, 2, 2)]"),
      R"(x{"v":[0,0.25,1,0.75,1]})");
  EXPECT_EQ(score_of("[logistic(4, 4, 3), logistic(999, 4, 3), logistic(999, 4, -3)]"),
            R"(x{"v":[0.5,1,0]})");
  EXPECT_EQ(
      score_of("[curve(-1, 0, 2, 4, 10, 8, 0), curve(1, 0, 2, 4, 10, 8, 0), curve(6, 0, 2, 4, 10, 8, 0),"
               " curve(8, 0, 2, 4, 10, 8, 0)]"),
      R"(x{"v":[2,4,5,0]})");
  EXPECT_EQ(score_of("ramp(hp, 0, 1) or curve(hp, 0, 0, 1, 1) or 7"), R"(x{"v":7})");
  for (const char* const wrong : {"ramp(1, low, 2)", "curve(hp, 5, 0, 1, 1)", "curve(hp, 0, 0, 1, 1, 2)"})
    EXPECT_EQ(score_of(wrong), "!script_error") << wrong;
}

TEST(InView, HoldsWithinHalfTheWidthEitherWayAcrossTheTurnOfTheCircle) {
  EXPECT_EQ(score_of("[in_view([0, 0], [-5, 1], math.pi, 1), in_view([0, 0], [-5, -1], math.pi, 1),"
                     " in_view([0, 0], [-5, 3], math.pi, 1), in_view([0, 0], [5, 0], math.pi, 7)]"),
            R"(x{"v":[true,true,false,true]})");
}

}  // namespace
}  // namespace brainyard::test
