// Each row of the table of rules, under both sets.
#include "tests/unit/rules/rules.hpp"

namespace brainyard::test {
namespace {

const std::string kPhases =
    "StateMachine{initial: 'a'}[State{state: 'a'}[Transition{to: 'b', on: 'hp60'}],"
    "State{state: 'b'}[OnEnter[adds], Transition{to: 'c', on: 'hp30'}], State{state: 'c'}[OnEnter[portal]]]";
const std::string kEnrage =
    "StateMachine{initial: 'a'}[Transition{to: 'mad', after: 5},"
    "State{state: 'a'}[Transition{to: 'b', after: 2}], State{state: 'b'}[Transition{to: 'a', after: 2}],"
    "State{state: 'mad'}[OnEnter[berserk], Transition{to: 'a', on: 'calm'}]]";
const std::string kWalk =
    "Selector[Sequence[Timeout{time: 3}[walk!], arrived, Runner], Sequence[give_up, Runner]]";

TEST(Rules, WaitForEventTakesAnEventOfTheTickInWhichItStarts) {
  for (const int rules : {1, 2}) {
    Game game = game_under(rules, "Sequence[WaitForEvent{event: 'hit'}, flinch]");
    game.tick();
    EXPECT_EQ(game.event("hit"), "flinch");
    EXPECT_EQ(game.event("hit"), rules == 2 ? "flinch" : "");
  }
}

TEST(Rules, WaitForEventTakesWhatCameInSkippedTicksAndNothingOlder) {
  const std::string tree = "Sequence[WaitForCount{tick: 1}, WaitForEvent{event: 'hit'}, flinch]";
  Game early = game_under(2, tree);
  EXPECT_EQ(early.event("hit"), "");
  EXPECT_EQ(early.idle(2), "|");

  Game game = game_under(2, tree);
  game.tick();
  control(game, "paused: true");
  game.event("hit");
  game.restart();
  game.idle(2);
  EXPECT_EQ(control(game, "paused: false"), "flinch");
}

TEST(Rules, TwoEventsOfOneTickTakeTwoTransitions) {
  for (const int rules : {1, 2}) {
    Game game = game_under(rules, kPhases);
    game.tick();
    EXPECT_EQ(two_events(game, "hp60", "hp30"), "adds");
    game.restart();
    EXPECT_EQ(game.tick(), rules == 2 ? "portal" : "");
  }
}

TEST(Rules, ATransitionIgnoresAnEventThatItsMachineHasPassedOver) {
  Game game = game_under(2, kPhases);
  game.tick();
  game.event("hp30");
  EXPECT_EQ(game.event("hp60"), "adds");
  EXPECT_EQ(game.idle(2), "|");
}

TEST(Rules, AMachinesOwnTimerRunsThroughItsStatesAndFiresOnce) {
  Game old = game_under(1, kEnrage);
  EXPECT_EQ(old.idle(8), "|||||||");
  Game game = game_under(2, kEnrage);
  EXPECT_EQ(game.idle(6), "|||||berserk");
  game.event("calm");
  EXPECT_EQ(game.idle(8), "|||||||");
  control(game, "reset: true");
  EXPECT_EQ(game.idle(5), "||||berserk");
}

TEST(Rules, AResultThatCameInTimeBeatsATimeout) {
  for (const int rules : {1, 2}) {
    Game game = game_under(rules, kWalk);
    EXPECT_EQ(game.tick(), "walk#1");
    control(game, "every: 8");
    game.answer(1);
    game.restart();
    EXPECT_EQ(game.idle(4), rules == 2 ? "|||arrived" : "|||give_up");
  }
}

TEST(Rules, AResultThatCameAtTheDeadlineDoesNot) {
  Game game = game_under(2, kWalk);
  game.idle(3);
  EXPECT_EQ(game.answer(1), "give_up");
}

TEST(Rules, AChildThatRunsOnAfterItsLastResultStillTimesOut) {
  Game game = game_under(2, "Selector[Timeout{time: 3}[Sequence[walk!, sit!]], give_up!]");
  game.tick();
  control(game, "every: 8");
  game.answer(1);
  EXPECT_EQ(game.idle(4), "|||sit#2 cancel#2 give_up#3");
}

TEST(Rules, AListenerHearsAnEventOnceAndLeavesItForOtherNodes) {
  for (const int rules : {1, 2}) {
    Game game =
        game_under(rules, "Sequence[Listen{event: 'hit'}[count], Wait{time: 3}, Event{name: 'hit'}, flee!]");
    game.tick();
    EXPECT_EQ(two_events(game, "hit", "hit"), "count count");
    game.restart();
    EXPECT_EQ(game.event("other"), "");
    EXPECT_EQ(game.tick(), rules == 2 ? "flee#1" : "");
  }
}

TEST(Rules, AnEventThatOnlyListenersTakeIsGoneOnceHeard) {
  Game game = game_under(2, "Sequence[Listen{event: 'hit'}[count], Check{value: 'event.hit'}, stale]");
  game.tick();
  EXPECT_EQ(game.event("hit"), "count");
}

TEST(Rules, ListenAndDelayEndWithTheirStateButNotIfItsExitStartsThem) {
  for (const int rules : {1, 2}) {
    Game game = game_under(
        rules,
        "StateMachine{initial: 'fight'}[State{state: 'fight'}[Transition{to: 'home', on: 'wipe'},"
        "OnEnter[Listen{event: 'pillar'}[summon], Delay{delay: 3}[adds]], OnExit[Delay{delay: 3}[heal]]],"
        "State{state: 'home'}]");
    game.tick();
    game.event("wipe");
    EXPECT_EQ(game.event("pillar"), rules == 2 ? "" : "summon");
    EXPECT_EQ(game.idle(2), rules == 2 ? "|heal" : "adds|heal");
  }
}

TEST(Rules, AResetClearsEventsAndNodeMemoryAndKeepsTheBlackboard) {
  for (const int rules : {1, 2}) {
    Game game = game_under(
        rules, "Selector[Sequence[Once[intro], Runner], Sequence[Event{name: 'dead'}, count!], Runner]");
    EXPECT_EQ(game.set("{hp: 5}"), "intro");
    game.event("dead");
    EXPECT_EQ(control(game, "reset: true"), rules == 2 ? "intro" : "count#1");
    EXPECT_EQ(game.vars(), R"({"hp":5})");
  }
}

TEST(Rules, BeingGivenATreeClearsOlderEventsButNotThoseOfThatTick) {
  const std::string tree = "Sequence[Selector[Sequence[Event{name: 'dead'}, count], JustSuccess], Runner]";
  for (const int rules : {1, 2}) {
    Game game = game_under(rules, tree);
    game.tick();
    game.event("dead");
    EXPECT_EQ(control(game, "tree: 't'"), rules == 2 ? "" : "count");
    EXPECT_EQ(game.tick("{control: [{agent: 1, tree: 't'}], events: [{agent: 1, name: 'dead'}]}"), "count");
  }
}

TEST(Rules, EveryKindOfTimerStandsStillInAPause) {
  const std::string tree =
      "Parallel[Sequence[Wait{time: 3}, waited], Delay{delay: 3}[delayed], AlwaysRunning[Cooldown{duration: "
      "3}[cast]]]";
  Game old = game_under(1, tree);
  old.tick();
  control(old, "paused: true");
  old.idle(5);
  EXPECT_EQ(control(old, "paused: false"), "delayed waited cast");

  Game game = game_under(2, tree);
  game.tick();
  control(game, "paused: true");
  game.idle(5);
  game.restart();
  EXPECT_EQ(control(game, "paused: false"), "");
  EXPECT_EQ(game.idle(2), "|delayed waited cast");
}

TEST(Rules, APausedBrainKeepsItsTimeLeftInAnotherWorld) {
  Game game = game_under(2, kWalk);
  game.tick();
  control(game, "paused: true");
  game.idle(9);
  const std::string brain = game.world().export_brain(1).value();
  Game other(project_under(2, kWalk));
  other.tick("{spawn: [{agent: 1, brain: '" + brain + "'}]}");
  other.idle(4);
  EXPECT_EQ(control(other, "paused: false"), "");
  EXPECT_EQ(other.idle(2), "|cancel#1 give_up");
}

TEST(Rules, APauseCountsForAsLongAsRules2Lasted) {
  Game game = game_under(1, kWalk);
  game.tick();
  control(game, "paused: true");
  ASSERT_TRUE(game.reload(project_under(2, kWalk)));
  game.idle(9);
  ASSERT_TRUE(game.reload(project_under(1, kWalk)));
  EXPECT_EQ(control(game, "paused: false"), "");
  EXPECT_EQ(game.tick(), "cancel#1 give_up");
}

TEST(Rules, ARunningMachineTakesUpOtherRulesWithoutRestarting) {
  Game game = game_under(1, kEnrage);
  game.idle(3);
  ASSERT_TRUE(game.reload(project_under(2, kEnrage)));
  EXPECT_EQ(game.idle(5), "||||berserk");
  ASSERT_TRUE(game.reload(project_under(1, kEnrage)));
  EXPECT_EQ(game.idle(3), "||");
}

TEST(Rules, AListenerDoesNotHearALeftEventAgainUnderRules1) {
  const std::string tree = "Sequence[Listen{event: 'hit'}[count], Wait{time: 99}, Event{name: 'hit'}]";
  Game game = game_under(2, tree);
  game.tick();
  EXPECT_EQ(game.event("hit"), "count");
  ASSERT_TRUE(game.reload(project_under(1, tree)));
  EXPECT_EQ(game.event("hit"), "count");
}

TEST(Rules, NoiseDoesNotPushARareEventOutOfTheQueue) {
  LoadOptions options;
  options.limits.agent_events = 3;
  for (const std::string noise : {"hit", "unknown"}) {
    for (const int rules : {1, 2}) {
      Game game = game_under(rules, "Sequence[Wait{time: 4}, Event{name: 'dead'}, count, Event{name: 'hit'}]",
                             options);
      game.event("dead");
      for (int tick = 0; tick < 3; ++tick) two_events(game, noise, noise);
      EXPECT_EQ(game.output().report.events_dropped, rules == 2 && noise == "unknown" ? 0U : 2U);
      EXPECT_EQ(game.tick(), rules == 2 ? "count" : "");
    }
  }
}

std::string problems_under(int rules, const std::string& tree) {
  return load_problems(project_under(rules, tree));
}

TEST(RuleAdvice, Rules1GetsANoteWhereRules2WouldDiffer) {
  const std::pair<std::string, std::string> cases[] = {
      {"WaitForEvent{event: 'hit'}", "note: node 1 (WaitForEvent): it misses an event"},
      {kPhases, "note: node 3 (Transition): it misses an event"},
      {kEnrage, "note: node 2 (Transition): 'after' counts from the last change"},
      {kWalk, "note: node 3 (Timeout): if the agent skips ticks"},
      {"Sequence[Listen{event: 'hit'}[a], Event{name: 'hit'}]", "note: node 2 (Listen): it hides 'hit'"},
      {"StateMachine{initial: 'a'}[State{state: 'a'}[Delay[a]]]", "note: node 3 (Delay): it goes on after"},
      {"Once[a]", "note: node 1 (Once): a reset does not clear"}};
  for (const auto& [tree, note] : cases) {
    const Diagnostics found = load_library(project_of(project_under(1, tree)), {}).diagnostics;
    std::string lines;
    for (const Diagnostic& one : found) lines += to_string(one) + '\n';
    EXPECT_THAT(lines, testing::HasSubstr(note));
    for (const Diagnostic& one : load_library(project_of(project_under(2, tree)), {}).diagnostics)
      EXPECT_NE(one.severity, Severity::kNote) << to_string(one);
  }
  const Files plain = project_under(1, "Sequence[Listen{event: 'hit'}[a], Timeout{time: 1}[Wait{time: 2}]]");
  EXPECT_THAT(load_library(project_of(plain), {}).diagnostics, testing::IsEmpty());
}

TEST(RuleAdvice, AMachinesTimerThatStartsBeforeTheFightGetsAWarning) {
  const auto machine = [](const std::string& first_body) {
    return "StateMachine{initial: 'idle'}[Transition{to: 'mad', after: 300},"
           "State{state: 'idle'}[Transition{to: 'mad', on: 'aggro'}" +
           first_body + "], State{state: 'mad'}[bite!]]";
  };
  for (const char* body : {"", ", Runner", ", OnEnter[sheathe], Sequence[Wait{time: 1}]"})
    EXPECT_THAT(problems_under(2, machine(body)), testing::HasSubstr("its first state 'idle' only waits"));
  EXPECT_EQ(problems_under(2, machine(", claw!")), "");
}

}  // namespace
}  // namespace brainyard::test
