// The nodes that boss fights are made of, through reloads, restarts and exports.
#include "tests/unit/rules/rules.hpp"

namespace brainyard::test {
namespace {

Game moved_to_another_world(Game& game, const std::string& tree) {
  Game other(project_under(2, tree));
  other.idle(40);
  other.tick("{spawn: [{agent: 1, brain: '" + game.world().export_brain(1).value() + "'}]}");
  return other;
}

std::string spells(const std::string& then, const std::string& more = "") {
  return "Schedule{freeze: 'stunned'}[Every{first: 1, then: " + then + "}[cast!], Every{first: 2}[roar]" +
         more + "]";
}

TEST(Schedule, RetuningATimerInMidCastLosesNoSpell) {
  Game game = game_under(2, spells("5"));
  EXPECT_EQ(game.idle(2), "|cast#1");
  ASSERT_TRUE(game.reload(project_under(2, spells("[2, 2]"))));
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.answer(1), "roar");
  EXPECT_EQ(game.idle(3), "||cast#2");
  game.answer(2);
  EXPECT_EQ(game.tick(), "cast#3");
}

TEST(Schedule, AReloadMayAddOrRemoveATimerAndTheOthersRunOn) {
  Game game = game_under(2, spells("9"));
  game.idle(2);
  ASSERT_TRUE(game.reload(project_under(2, "Schedule[Every{first: 2}[roar], Every{first: 2}[stomp]]")));
  EXPECT_EQ(game.idle(3), "cancel#1 roar||stomp");
}

TEST(Schedule, TimersThatAreFrozenInMidCastSurviveARestartAndAnExport) {
  Game game = game_under(2, spells("5"));
  game.idle(2);
  game.set("{stunned: true}");
  game.answer(1);
  game.idle(9);
  game.restart();
  Game other = moved_to_another_world(game, spells("5"));
  EXPECT_EQ(other.set("{stunned: false}"), "roar");
  EXPECT_EQ(other.idle(4), "|||cast#2");
}

TEST(Schedule, AFailureIsRetriedSoonerAndNoChildStartsTwiceInATick) {
  Game game =
      game_under(2, "Schedule[Every{first: 0, then: 9, retry: 0}[Sequence[try, Check{value: 'ok'}]]]");
  EXPECT_EQ(game.idle(2), "try|try");
  EXPECT_EQ(game.set("{ok: true}"), "try");
  EXPECT_EQ(game.idle(2), "|");
}

TEST(Schedule, AHeldAgentSleeps) {
  Game game = game_under(2, "Schedule{hold: 'not free'}[Every{then: 1}[cast]]");
  game.idle(3);
  EXPECT_EQ(game.output().report.agents_run, 0U);
  EXPECT_EQ(game.set("{free: true}"), "cast");
}

TEST(EncounterNodes, MisuseIsALoadError) {
  const std::pair<std::string, std::string> cases[] = {
      {"Schedule[cast]", "may hold only Every"},
      {"Every{then: 1}[cast]", "directly under a Schedule"},
      {"Schedule[Every[cast]]", "needs 'first' or 'then'"},
      {"Schedule[Every{then: [1, 2, 3]}[cast]]", "'then' must be seconds"},
      {"Schedule[Every{then: -1}[cast]]", "'then' must be seconds"},
      {"Schedule[Every{then: [9, 2]}[cast]]", "low end above"},
      {"Finally[cast!, Restart]", "cannot be in an exit handler"},
      {"Cooldown{duration: 1, key: 'a', per: 'b'}[cast]", "'key' or 'per'"}};
  for (const auto& [tree, problem] : cases)
    EXPECT_THAT(load_problems(project_under(2, tree)), testing::HasSubstr(problem));
}

TEST(EncounterNodes, FinallyRunsItsOldHandlerWhenAReloadAbortsIt) {
  Game game = game_under(2, "Finally[cast!, clear]");
  game.tick();
  ASSERT_TRUE(game.reload(project_under(2, "Finally[Guard{value: 'true'}[sing!], bow]")));
  EXPECT_EQ(game.tick(), "cancel#1 clear sing#2");
}

TEST(EncounterNodes, RestartAbortsEveryBranchAndThenForgets) {
  for (const int rules : {1, 2}) {
    Game game =
        game_under(rules,
                   "Parallel[Once[yell], Finally[cast!, Delay[late]], Sequence[Event{name: 'old'}, stale],"
                   "Sequence[WaitForEvent{event: 'wipe'}, Restart]]");
    EXPECT_EQ(game.tick(), "yell cast#1");
    EXPECT_EQ(two_events(game, "old", "wipe"), "cancel#1");
    EXPECT_EQ(game.idle(2), "yell cast#2|");
  }
}

TEST(EncounterNodes, AFreshStateForgetsAKeyedCooldownToo) {
  Game game =
      game_under(1,
                 "StateMachine{initial: 'a'}[State{state: 'a', fresh: true}[Transition{to: 'a', on: 'again'},"
                 "Cooldown{duration: 99, key: 'k'}[cast]]]");
  EXPECT_EQ(game.idle(2), "cast|");
  EXPECT_EQ(game.event("again"), "cast");
}

TEST(EncounterNodes, EachValuesCooldownMovesWithAnExport) {
  const std::string tree = "Cooldown{duration: 5, per: 'skill'}[cast(skill)]";
  Game game = game_under(2, tree);
  game.set("{skill: 'a'}");
  EXPECT_EQ(game.set("{skill: 'b'}"), R"(cast{"skill":"b"})");
  Game other = moved_to_another_world(game, tree);
  EXPECT_EQ(other.set("{skill: 'a'}"), "");
  EXPECT_EQ(other.idle(3), R"(||cast{"skill":"a"})");
}

TEST(EncounterNodes, ACooldownDropsExpiredValuesAndRefusesTooManyLiveOnes) {
  for (const bool expires : {true, false}) {
    Game game = game_under(
        2, std::string("Sequence[Calculate{value: '(n or 0) + 1'}(-> n), Cooldown{per: 'n', duration: ") +
               (expires ? "9" : "999") + "}[cast]]");
    game.idle(256);
    EXPECT_EQ(game.tick(), expires ? "cast" : "!limit");
  }
}

TEST(EncounterNodes, ANewNameGoesToTheGameUnlessThereIsAGameFile) {
  LoadOptions options;
  options.unknown_leaves = UnknownLeaves::kCommand;
  EXPECT_EQ(Game::with_agent("Finally[Restart, a]", {}, options).tick(), "Restart#1");
  EXPECT_EQ(game_under(1, "Finally[Restart, a]", options).tick(), "a");
  EXPECT_EQ(Game::with_agent("Finally[Restart, a]").tick(), "a");
  EXPECT_EQ(
      load_problems({{"t.json", R"({"root": {"name": "taunt"}})"}, {"data.json", R"({"type": "Schedule"})"}},
                    options),
      load_problems({{"t.json", R"({"root": {"name": "tease"}})"}, {"data.json", R"({"type": "Rotation"})"}},
                    options));
}

// Entity 7 is in melee, and 8 at range.
Game threat_game(const std::string& upkeep = "JustSuccess") {
  Game game = game_under(
      2,
      "Sequence[Listen{event: 'hit'}(-> _, hit)[AddThreat{who: 'hit.by', amount: 'hit.for'}(threat)],"
      "Listen{event: 'taunt'}(-> _, by)[Taunt{who: 'by', time: 3}(threat)], " +
          upkeep + ", ChooseVictim(threat -> victim), attack(victim)]");
  game.tick(
      "{set: [{agent: 1, vars: {pos: [0, 0]}}],"
      "entities: [{ids: [7, 8], vars: {pos: [[3, 4], [30, 0]], hp: [5, 5]}}]}");
  return game;
}

const std::string kAttack7 = R"(attack{"victim":7})", kAttack8 = R"(attack{"victim":8})";

TEST(Threat, AVictimChangesOnlyAtALeadThatIsSmallerInMelee) {
  Game game = threat_game();
  EXPECT_EQ(game.event("hit", "{by: 7, for: 100}"), kAttack7);
  EXPECT_EQ(game.event("hit", "{by: 8, for: 130}"), kAttack7);
  EXPECT_EQ(game.event("hit", "{by: 8, for: 70}"), kAttack8);
  EXPECT_EQ(game.event("hit", "{by: 7, for: 119}"), kAttack8);
  EXPECT_EQ(game.event("hit", "{by: 7, for: 2}"), kAttack7);
}

TEST(Threat, ATauntHoldsTheVictimForItsTime) {
  Game game = threat_game();
  game.event("hit", "{by: 8, for: 100}");
  EXPECT_EQ(game.event("taunt", "7"), kAttack7);
  game.restart();
  EXPECT_EQ(game.event("hit", "{by: 8, for: 900}"), kAttack7);
  EXPECT_EQ(game.idle(2), kAttack7 + "|" + kAttack8);
}

TEST(Threat, TheTableATauntAndWhatIsSensedMoveWithAnExport) {
  const std::string tree =
      "Sequence[AddThreat{who: '8', amount: 9}(threat), Taunt{who: '7', time: 3}(threat), AlwaysRunning["
      "Sequence[Sense{notice: '[7]', onNotice: 'seen'}(-> seen), AddThreat{who: '8', amount: 9}(threat),"
      "ChooseVictim(threat -> victim), Selector[Sequence[Event{name: 'seen'}, greet], attack(victim)]]]]";
  Game game = game_under(2, tree);
  EXPECT_EQ(game.idle(2), kAttack7 + "|greet");
  Game other = moved_to_another_world(game, tree);
  EXPECT_EQ(other.idle(3), kAttack7 + "|" + kAttack8 + "|" + kAttack8);
}

TEST(Threat, ThoseWhoAreDeadGoneOrOutOfReachAreDropped) {
  for (const char* change : {"{entities: [{ids: [8], vars: {hp: [0]}}]}", "{forget: [8]}",
                             "{entities: [{ids: [8], vars: {pos: [[41, 0]]}}]}"}) {
    Game game = threat_game("DropThreat{needs: 'hp', beyond: 40}(threat)");
    game.event("hit", "{by: 7, for: 1}");
    EXPECT_EQ(game.event("hit", "{by: 8, for: 100}"), kAttack8);
    EXPECT_EQ(game.tick(change), kAttack7);
  }
}

TEST(Threat, PickCanRankByIt) {
  Game game =
      threat_game("Pick{from: 'keys(threat)', highest: 'threat[it.id]', skip: 1}(-> second), mark(second)");
  game.event("hit", "{by: 7, for: 1}");
  EXPECT_EQ(game.event("hit", "{by: 8, for: 100}"), R"(mark{"second":7} )" + kAttack8);
}

TEST(Threat, AnotherAgentCanBeOnTheTable) {
  Game game = Game::with_agent(
      "Sequence[AddThreat{who: 2, amount: 1}(threat), DropThreat{beyond: 9}(threat), ChooseVictim(threat -> "
      "v), bite(v)]",
      {{"my.game.json", R"({"space": {"position": "pos", "agents": []}})"},
       {"prey.json", tree_file("Runner")}});
  game.set("{pos: [0, 0]}");
  EXPECT_EQ(game.tick("{spawn: [{agent: 2, tree: 'prey', vars: {pos: [3, 0]}}]}"), R"(bite{"v":2})");
}

TEST(Threat, ABadIdOrTableIsAFault) {
  Game game = threat_game();
  EXPECT_EQ(game.event("hit", "{by: 'bob', for: 1}"), "!script_error");
  for (const std::string table :
       {"{bob: 1}", "{'7': 1, bob: 1}", "{'-1': 1, '7': 1}", "{'7': 'high'}", "[7]"})
    EXPECT_EQ(game.set("{threat: " + table + "}"), "!script_error") << table;
  EXPECT_THAT(game.error_messages(), testing::HasSubstr("a map from ids to numbers"));
}

}  // namespace
}  // namespace brainyard::test
