// Traps that are mended under both sets of rules: random waits, and reloads of a fight.
#include "tests/unit/rules/rules.hpp"

namespace brainyard::test {
namespace {

double mean_gap(const std::string& tree, double dt) {
  constexpr int kSeconds = 1500;
  Game game = Game::with_agent(tree);
  int casts = 0;
  for (int tick = 1; tick * dt <= kSeconds; ++tick)
    casts += !game.tick("{time: " + std::to_string(tick * dt) + "}").empty();
  return static_cast<double>(kSeconds) / casts;
}

TEST(RandomWaits, TheMeanGapIsTheMeanOfTheDrawAtAnyTickRate) {
  for (const double dt : {1.0, 0.25}) {
    EXPECT_NEAR(mean_gap("Cooldown{duration: 'math.random(10, 20)'}[cast]", dt), 15, 1);
    EXPECT_NEAR(mean_gap("Throttle{interval: 'math.random(10, 20)'}[cast]", dt), 15, 1);
  }
}

TEST(RandomWaits, CooldownsWithOneKeyShareOneDraw) {
  const std::string cast = "Cooldown{duration: 'math.random(10, 20)', key: 'k'}[cast]";
  EXPECT_NEAR(mean_gap("Selector[" + cast + ", " + cast + ", " + cast + "]", 1), 15, 1);
}

TEST(RandomWaits, VariablesAreStillReadAtEachAttempt) {
  Game game = Game::with_agent("Cooldown{duration: 'math.random(10, 20) * haste'}[cast]");
  EXPECT_EQ(game.set("{haste: 1}"), "cast");
  EXPECT_EQ(game.idle(3), "||");
  EXPECT_EQ(game.set("{haste: 0.1}"), "cast");
}

// What the agent does on `event`, in the very tick that the second tree replaces the first.
std::string heard_after_reload(int rules, const std::string& before, const std::string& after,
                               const char* event) {
  Game game = game_under(rules, before);
  game.idle(2);
  EXPECT_TRUE(game.reload(project_under(rules, after)));
  return game.event(event);
}

TEST(ReloadedListeners, LiveAgentsHearARenamedEventAndNotTheOldOne) {
  const auto tree = [](const std::string& event) {
    return "Selector[Not[Once[Listen{event: '" + event + "'}[ouch]]], fight!]";
  };
  for (const int rules : {1, 2}) {
    EXPECT_EQ(heard_after_reload(rules, tree("hurt"), tree("damaged"), "damaged"), "ouch");
    EXPECT_EQ(heard_after_reload(rules, tree("hurt"), tree("damaged"), "hurt"), "");
  }
}

TEST(ReloadedListeners, LiveAgentsHearAListenerThatIsAddedWhereTheyHaveBeen) {
  const std::string old = "Listen{event: 'hurt'}[ouch]", added = "Listen{event: 'taunt'}[turn]";
  const auto in_state = [](const std::string& children) {
    return "StateMachine{initial: 'a'}[State{state: 'a'}[" + children + "]]";
  };
  const std::pair<std::string, std::string> edits[] = {
      {"Once[" + old + "]", "Once[Sequence[" + old + ", " + added + "]]"},
      {"Once[Sequence[hello]]", "Once[Sequence[hello, " + added + "]]"},
      {"Once[Sequence[Check{value: 'not x'}, " + old + "]]",
       "Once[Sequence[Check{value: 'not x'}, " + added + ", " + old + "]]"},
      {"Sequence[Once[" + old + "], fight!]", "Sequence[Once[" + old + "], Once[" + added + "], fight!]"},
      {"Sequence[fight!]", "Sequence[" + added + ", fight!]"},
      {in_state("fight!"), in_state("OnEnter[" + added + "], fight!")}};
  for (const int rules : {1, 2}) {
    for (const auto& [before, after] : edits)
      EXPECT_EQ(heard_after_reload(rules, before, after, "taunt"), "turn") << after;
  }
}

TEST(ReloadedListeners, OneThatIsAddedWhereTheAgentHasNotBeenWaitsItsTurn) {
  const std::string added = "Listen{event: 'taunt'}[turn]";
  const std::pair<std::string, std::string> edits[] = {
      {"Sequence[fight!]", "Sequence[fight!, " + added + "]"},
      {"Once[Sequence[Check{value: 'x'}]]", "Once[Sequence[Check{value: 'x'}, " + added + "]]"},
      {"Sequence[Check{value: 'x'}, Listen{event: 'hurt'}[turn]]",
       "Sequence[Check{value: 'x'}, " + added + "]"}};
  for (const auto& [before, after] : edits)
    EXPECT_EQ(heard_after_reload(1, before, after, "taunt"), "") << after;
}

std::string phase_with(const std::string& body) {
  return "StateMachine{initial: 'a'}[State{state: 'a'}[OnEnter[adds], OnExit[calm], Transition{to: 'b', "
         "after: 4}, " +
         body + "], State{state: 'b'}[OnEnter[enrage]]]";
}

TEST(ReloadedStates, ANewBodyStartsWithoutTheHandlersOrANewTimer) {
  for (const std::string body : {"Guard{value: 'true'}[breathe!]", "Timeout{time: 9}[Sequence[breathe!]]"}) {
    Game game = game_under(1, phase_with("Sequence[bite!]"));
    EXPECT_EQ(game.idle(2), "adds bite#1|");
    ASSERT_TRUE(game.reload(project_under(1, phase_with(body))));
    EXPECT_EQ(game.tick(), "cancel#1 breathe#2");
    EXPECT_THAT(game.log(),
                testing::HasSubstr("(Sequence): the reload changed it, so it was aborted in 1 agent"));
    EXPECT_EQ(game.idle(2), "|cancel#2 calm enrage");
  }
}

TEST(ReloadedStates, AnExportedBrainGetsTheNewBodyInTheSameWay) {
  Game game = game_under(1, phase_with("Sequence[bite!]"));
  game.tick();
  Game other(project_under(1, phase_with("Guard{value: 'true'}[breathe!]")));
  EXPECT_EQ(other.tick("{spawn: [{agent: 1, brain: '" + game.world().export_brain(1).value() + "'}]}"),
            "cancel#1 breathe#2");
}

TEST(ReloadedStates, AnAddedTransitionWaitsForItsComputedTime) {
  Game game = game_under(1, phase_with("Runner"));
  game.tick();
  ASSERT_TRUE(
      game.reload(project_under(1, phase_with("Transition{to: 'b', after: '1 + (x or 1)'}, Runner"))));
  EXPECT_EQ(game.idle(2), "|calm enrage");
}

std::string scope_with(const std::string& args) {
  return "Scope" + args + "[Sequence[Let{value: 7}(-> kills), fight!, report(kills, rage)]]";
}

TEST(ReloadedScopes, AnAddedVariableGetsItsFirstValueAndTheRestCarriesOn) {
  Game game = game_under(1, scope_with("{vars: {kills: 0}}"));
  game.tick();
  ASSERT_TRUE(game.reload(project_under(1, scope_with("{vars: {kills: 0, rage: 3}}"))));
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.log(), "");
  EXPECT_EQ(game.answer(1), R"(report{"kills":7,"rage":3})");
}

TEST(ReloadedScopes, OneThatHadNoVariablesCarriesOnToo) {
  for (const char* args : {"", "{vars: {}}"}) {
    Game game = game_under(1, scope_with(args));
    game.tick();
    ASSERT_TRUE(game.reload(project_under(1, scope_with("{vars: {rage: 3}}"))));
    EXPECT_EQ(game.answer(1), R"(report{"kills":7,"rage":3})");
  }
}

TEST(ReloadedScopes, AChangedFirstValueStillStartsItAgainAndTheLogSaysSo) {
  Game game = game_under(1, scope_with("{vars: {kills: 0}}"));
  game.tick();
  ASSERT_TRUE(game.reload(project_under(1, scope_with("{vars: {kills: 1, rage: 3}}"))));
  EXPECT_EQ(game.tick(), "cancel#1 fight#2");
  EXPECT_THAT(game.log(), testing::HasSubstr("node 1 (Scope): the reload changed it"));
}

}  // namespace
}  // namespace brainyard::test
