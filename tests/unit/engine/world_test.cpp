#include <gtest/gtest.h>

#include <string>

#include "core/engine/world_state.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

std::uint64_t agents_run_once_settled(Game& game) {
  game.idle(4);
  return game.output().report.agents_run;
}

TEST(Sleep, AnAgentThatOnlyWaitsIsNotRun) {
  for (const char* tree :
       {"walk!", "Wait{time: 99}", "Guard{value: 'alert'}[fight]", "Guard{value: 'not alert'}[rest!]",
        "Sequence[Check{value: 'alert'}, fight]",
        "ReactiveSelector[Sequence[Event{name: 'hit'}, fight], Cooldown{duration: 99}[roar], rest!]",
        "StateMachine{initial: 'a'}[State{state: 'a'}[Transition{to: 'a', when: 'alert'}]]"}) {
    Game game = Game::with_agent(tree);
    EXPECT_EQ(agents_run_once_settled(game), 0U) << tree;
  }
}

TEST(Sleep, OnlyAChangeToAWatchedKeyWakesIt) {
  Game game = Game::with_agent("Guard{value: 'hp > 5'}[rest!]");
  game.set("{hp: 9}");
  game.set("{hp: 9, mood: 1}");
  EXPECT_EQ(game.output().report.agents_run, 0U);
  EXPECT_EQ(game.set("{hp: 1}"), "cancel#1");
}

TEST(Sleep, AGuardThatDrawsRandomNumbersIsCheckedOnEveryTick) {
  Game game = Game::with_agent("Guard{value: 'math.random() < 2'}[rest!]");
  EXPECT_EQ(agents_run_once_settled(game), 1U);
}

TEST(Columns, ADespawnedAgentInTheMiddleOfARunIsUnknown) {
  Game game({{"t.json", tree_file("say(hp)")}});
  game.tick("{spawn: [{agent: 1, tree: 't'}, {agent: 2, tree: 't'}, {agent: 3, tree: 't'}]}");
  EXPECT_EQ(game.tick("{despawn: [2], columns: [{agents: [1, 2, 3, 1], vars: {hp: [10, 20, 'x', 40]}}]}"),
            R"(say{"hp":40}; 2: !unknown_agent; 3: say{"hp":"x"})");
}

TEST(Columns, NamesThatComeAndGoTakeABoundedNumberOfSlots) {
  Game game = Game::with_agent("rest!");
  for (int key = 0; key < 200; ++key) {
    const std::string name = "k" + std::to_string(key);
    game.tick("{columns: [{agents: [1], vars: {" + name + ": [1]}}]}");
    ASSERT_EQ(game.vars(), "{\"" + name + "\":1}");
    game.set("{" + name + ": null}");
  }
  EXPECT_EQ(game.world().state().slot_count(), WorldFacts::kMostExtraKeys);
}

TEST(Limit, OnABlackboardRefusesOnlyTheWritePastIt) {
  Game game = Game::with_agent("Check{value: 'name'}", {}, {.limits = {.blackboard_bytes = 10}});
  EXPECT_EQ(game.set("{name: '0123456789'}"), "");
  EXPECT_EQ(game.set("{name: '0123456789a'}"), "!limit");
  EXPECT_NE(game.error_messages().find("blackboard_bytes"), std::string::npos);
  EXPECT_EQ(game.vars(), R"({"name":"0123456789"})");
}

TEST(Limit, OnCommandsFailsTheNodePastIt) {
  const LoadOptions options{.limits = {.agent_commands = 2}};
  EXPECT_EQ(Game::with_agent("Sequence[a, b]", {}, options).tick(), "a b");
  EXPECT_EQ(Game::with_agent("Sequence[a, b, c]", {}, options).tick(), "a b !limit");
}

TEST(Limit, OnStepsAllowsExactlyThatMany) {
  const LoadOptions options{.limits = {.agent_steps = 3}};
  EXPECT_EQ(Game::with_agent("Repeat{count: 3}[a]", {}, options).tick(), "a a a");
  EXPECT_EQ(Game::with_agent("Repeat{count: 4}[a]", {}, options).tick(), "a a a !budget_exceeded");
}

TEST(Limit, OnEventsDropsTheOldestAndCountsIt) {
  Game game =
      Game::with_agent("Sequence[Event{name: 'e'}(-> n), got(n)]", {}, {.limits = {.agent_events = 2}});
  EXPECT_EQ(game.tick("{events: [{name: 'e', data: 1}, {name: 'e', data: 2}, {name: 'e', data: 3}]}"),
            R"(got{"n":2})");
  EXPECT_EQ(game.output().report.events_dropped, 1U);
}

TEST(Limit, OnDepthStopsATreeThatNestsAValueForEver) {
  Game game = Game::with_agent("Calculate{value: '[v]'}(-> v)", {}, {.limits = {.value_depth = 2}});
  EXPECT_EQ(game.idle(3), "||!limit");
}

TEST(Limit, OnEntitiesAndSharedVariablesRefusesTheItemPastIt) {
  Game game(Files{{"t.json", tree_file("a")}}, LoadOptions{.limits = {.shared_bytes = 12, .entities = 2}});
  game.tick("{entities: [{ids: [1, 2], vars: {hp: [1, 2]}}], shared: {a: 'abc'}}");
  EXPECT_EQ(game.error_messages(), "");
  game.tick("{entities: [{ids: [2, 3], vars: {hp: [1, 2]}}], shared: {a: 'abcd'}}");
  EXPECT_EQ(game.output().report.errors.size(), 2U);
}

TEST(Limit, OnErrorsAndLogLinesCountsTheRest) {
  Game game = Game::with_agent("Repeater{maxLoop: 5}[Sequence[Log{message: 'x'}, Error]]", {},
                               {.limits = {.reply_errors = 2, .tick_log_lines = 1}});
  EXPECT_EQ(game.tick(), "!script_error !script_error");
  EXPECT_EQ(game.output().report.errors_left_out, 3U);
  EXPECT_EQ(game.output().report.faults, 5U);
  EXPECT_EQ(game.output().report.log_lines_left_out, 4U);
}

TEST(Inspect, ListsRunningNodesRootFirst) {
  Game game = Game::with_agent("Sequence[a, Parallel[Not[b!], c, Wait{time: 9}]]");
  game.tick();
  EXPECT_EQ(game.running(), "[1,3,4,5,7]");
}

TEST(Trace, ListsOneAgentsStepsAndTheirResults) {
  Game game = Game::with_agent("Selector[Check{value: 'alert'}, rest!]");
  game.world().trace(1);
  game.tick();
  std::string steps;
  for (const NodeVisit& visit : game.output().report.trace)
    steps += visit.name + ":" + std::string(visit.result) + " ";
  EXPECT_EQ(steps, "Check:failure Command:running ");
}

TEST(Debug, ANodeLogsItsTickTimeResultAndVariables) {
  Game game(Files{{"t.json", R"({"root":{"id":4,"name":"Sequence","debug":true}})"}});
  game.tick("{time: 0.5, spawn: [{agent: 1, tree: 't', vars: {hp: 3}}]}");
  EXPECT_NE(game.log().find(R"(node 4 (Sequence): tick 1 time 0.5 success {"hp":3})"), std::string::npos)
      << game.log();
}

}  // namespace
}  // namespace brainyard::test
