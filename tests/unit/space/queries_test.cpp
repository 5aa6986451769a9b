// near() and its kin, Pick, and the other functions that ask about the world.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

using testing::HasSubstr;

const SourceFile kEntitySpace{"my.game.json", R"({"space": {"position": "pos"}})"};
const SourceFile kAgentSpace{"my.game.json", R"({"space": {"position": "pos", "agents": ["hp"]}})"};
const char* const kFourThings =
    "{set: [{agent: 1, vars: {pos: [0, 0], team: 1}}], entities: [{ids: [8, 7, 6, 5, 9], vars: {"
    "pos: [[9, 0], {x: 1, y: 0}, [0, 5], [3, 0, 4], null], team: [2, 1, 2, 2, 2], hp: [20, 10, 20, 50, "
    "1]}}]}";

std::string showing(std::string_view expression) {
  return fmt::format("Command{{action: 'x', bind: {{v: \"{}\"}}}}", expression);
}

std::string answer_to(std::string_view expression) {
  Game game = Game::with_agent(fmt::format("Calculate{{value: \"{}\"}}(-> v)", expression), {kEntitySpace});
  const std::string errors = game.tick(kFourThings), vars = game.vars();
  const std::size_t at = vars.find("\"v\":");
  return !errors.empty()           ? errors
         : at == std::string::npos ? "unset"
                                   : vars.substr(at + 4, vars.size() - at - 5);
}

std::string picked_by(std::string_view args) {
  Game game = Game::with_agent(fmt::format("Sequence[Pick{{{}}}(-> v), x(v)]", args), {kEntitySpace});
  return game.tick(kFourThings);
}

TEST(Near, GivesTheNearestFirstAndTiesByLowerId) {
  EXPECT_EQ(answer_to("near(5)"), "[7,5,6]");
  EXPECT_EQ(answer_to("near(math.huge)"), "[7,5,6,8]");
  EXPECT_EQ(answer_to("near(-1)"), "[]");
  EXPECT_EQ(answer_to("nearest(10, it.team ~= team)"), "5");
  EXPECT_EQ(answer_to("nearest(0.5)"), "unset");
  EXPECT_EQ(answer_to("count_near(10, it.distance >= 5 and it.id > 5)"), "2");
  EXPECT_EQ(answer_to("near_point([9, 1], 2, it.distance == 1)"), "[8]");
  EXPECT_EQ(answer_to("near_point(nowhere, 2)"), "[]");
  EXPECT_EQ(answer_to("near(reach)"), "!script_error");
}

TEST(Near, AFilterMaySearchTooAndLeavesOutACandidateThatItFaultsOn) {
  EXPECT_EQ(answer_to("near(10, #near_point(it.pos, 4.5, it.hp > 0) == 2 and it.team == 2)"), "[5]");
  EXPECT_EQ(answer_to("near(10, 1 // (it.hp - 20))"), "[7,5]");
}

// Things carry the keys that `agents` lists, and nearest() then has a way of its own.
TEST(Near, AFilterOfPlainComparisonsGivesWhatAnyOtherWould) {
  const auto found_by = [](const std::string& filter) {
    std::string searches = "near(9, " + filter + ")";
    for (int radius = 1; radius <= 9; ++radius)
      searches += fmt::format(", nearest({}, {}) or 0", radius, filter);
    return Game::with_agent(showing("[" + searches + "]"), {kAgentSpace})
        .tick(
            "{set: [{agent: 1, vars: {pos: [0, 0], zero: 0, two: 2, word: 'b', yes: true, wide: "
            "18446744073709551000}}],"
            " entities: [{ids: [11, 12, 13, 14, 15, 16, 17, 18, 19], vars: {pos: [[1, 0], [2, 0], [3, 0], "
            "[4, 0], [5, 0],"
            " [6, 0], [7, 0], [8, 0], [9, 0]], hp: [null, 2, -0.0, 3, true, '1', 'b', [2], "
            "18446744073709551000]}}]}");
  };
  EXPECT_EQ(found_by("it.hp >= 1 and it.hp != two"), R"(x{"v":[[14,19],0,0,0,14,14,14,14,14,14]})");
  for (const char* const comparison : {"<", "<=", ">", ">=", "==", "!="}) {
    for (const char* const other : {"zero", "two", "word", "yes", "wide", "unset", "0 / 0", "'1'"}) {
      const std::string filter = fmt::format("it.hp {} {}", comparison, other);
      EXPECT_EQ(found_by(filter), found_by("not not (" + filter + ")")) << filter;
    }
  }
}

TEST(Near, AFiltersFactsDoNotMakeASleeperWakeForThingsElsewhere) {
  Game game =
      Game::with_agent("WaitUntil{value: 'entity(1).hp == 7 or nearest(5, it.hp > 0)'}", {kEntitySpace});
  std::string ids = "99", positions = "[50, 0]", hps = "0";
  for (int id = 10; id < 30; ++id) {
    ids += fmt::format(", {}", id);
    positions += ", [1, 1]";
    hps += ", 0";
  }
  game.tick(
      fmt::format("{{set: [{{agent: 1, vars: {{pos: [0, 0]}}}}], entities: [{{ids: [{}], vars: {{pos: [{}], "
                  "hp: [{}]}}}}]}}",
                  ids, positions, hps));
  game.tick("{entities: [{ids: [99], vars: {hp: [1]}}]}");
  EXPECT_EQ(game.output().report.agents_run, 0);
}

TEST(Near, IsRefusedWithoutSpaceOrWithARandomFilter) {
  const auto problems = [](std::string_view expression, const SourceFile& game) {
    return load_problems({{"t.json", tree_file(showing(expression))}, game});
  };
  EXPECT_THAT(problems("near(1)", {"my.game.json", "{}"}), HasSubstr("needs \"space\""));
  EXPECT_THAT(problems("near(1, math.random() < 0.5)", kEntitySpace), HasSubstr("may not draw random"));
  EXPECT_THAT(problems("near(1, it.team == 1)", kAgentSpace), HasSubstr("`it.team` is unset for agents"));
  const SourceFile typed{"my.game.json", R"({"space": {"position": "pos"}, "vars": {"pos": "vec"},
                                              "entities": {"pos": "vec", "team": "int"}})"};
  EXPECT_EQ(problems("entity(near(1, it.team > it.distance)[0]).pos", typed), "");
  EXPECT_THAT(problems("near(1, it.taem)", typed), HasSubstr("did you mean 'team'?"));
}

TEST(Near, FindsAnEntityWithTheAgentsIdUnlessAgentsAreThings) {
  const char* const tick =
      "{set: [{agent: 1, vars: {pos: [0, 0], hp: 5}}],"
      " entities: [{ids: [1, 2], vars: {pos: [[50, 0], [51, 0]], hp: [9, null]}}]}";
  EXPECT_EQ(Game::with_agent(showing("near(60)"), {kEntitySpace}).tick(tick), R"(x{"v":[1,2]})");
  EXPECT_EQ(Game::with_agent(showing("[near(2), entity(1).hp]"), {kAgentSpace}).tick(tick),
            R"(x{"v":[[2],9]})");
}

TEST(Near, ASleeperWakesOnlyForAChangeWithinItsRadius) {
  Game game =
      Game::with_agent("Selector[Guard{value: 'not nearest(5, it.hp > 0)'}[rest!], fight!]", {kEntitySpace});
  const auto place = [&](int x, int hp) {
    const std::string outcome =
        game.tick(fmt::format("{{entities: [{{ids: [9], vars: {{pos: [[{}, 0]], hp: [{}]}}}}]}}", x, hp));
    return fmt::format("{} ran {}", game.output().report.agents_run, outcome);
  };
  EXPECT_EQ(game.set("{pos: [0, 0]}"), "rest#1");
  game.tick();
  EXPECT_EQ(place(20, 1), "0 ran ");
  EXPECT_EQ(place(6, 1), "0 ran ");
  EXPECT_EQ(place(5, 0), "1 ran ");
  EXPECT_EQ(place(5, 0), "0 ran ");
  EXPECT_EQ(place(5, 1), "1 ran cancel#1 fight#2");
}

TEST(Near, IsChargedForTheThingsWithinItsRadius) {
  LoadOptions options;
  options.limits.agent_work = 2000;
  std::string ids, positions;
  for (int id = 100; id < 300; ++id) {
    ids += fmt::format("{}{}", ids.empty() ? "" : ",", id);
    positions += fmt::format("{}[{}, 0]", positions.empty() ? "" : ",", id);
  }
  Game game = Game::with_agent(showing("count_near(reach)"), {kEntitySpace}, options);
  EXPECT_EQ(game.tick(fmt::format("{{set: [{{agent: 1, vars: {{pos: [0, 0], reach: 109}}}}],"
                                  " entities: [{{ids: [{}], vars: {{pos: [{}]}}}}]}}",
                                  ids, positions)),
            R"(x{"v":10})");
  EXPECT_EQ(game.set("{reach: 999}"), "!budget_exceeded");
}

TEST(Near, AnExitHandlerGetsTheSameAnswerAfterARestore) {
  for (const bool restores : {false, true}) {
    Game game = Game::with_agent(
        "StateMachine{initial: 'a'}[State{state: 'a'}[OnExit[" + showing("near(5)") + "], Runner]]",
        {kEntitySpace});
    game.tick(kFourThings);
    if (restores) game.restart();
    EXPECT_EQ(game.tick("{control: [{agent: 1, reset: true}]}"), R"(x{"v":[7,5,6]})");
  }
}

TEST(Near, LuaHasTheSameSearches) {
  const SourceFile script{"t.lua", R"(brainyard.task("Look", function(bb)
    local function is_foe(id) return bb:entity(id, "team") ~= bb:get("team") end
    bb:emit("x", {v = {bb:near(5), bb:nearest(10, is_foe), bb:count_near(10, function(_, far) return far > 4 end),
                       bb:near_point({9, 1}, 2), bb:near(0), bb:members()}})
    return true
  end))"};
  EXPECT_EQ(Game::with_agent("Look", {kEntitySpace, script}).tick(kFourThings),
            R"(x{"v":[[7,5,6],5,3,[8],[],[1]]})");
  Game without_space = Game::with_agent("Look", {script});
  EXPECT_EQ(without_space.tick(kFourThings), "!script_error");
  EXPECT_THAT(without_space.error_messages(), HasSubstr("needs \"space\""));
  LoadOptions options;
  options.limits.agent_work = 2000;
  const SourceFile greedy{
      "t.lua", "brainyard.task('Look', function(bb) for _ = 1, 20 do bb:near(10) end bb:emit('x') end)"};
  EXPECT_EQ(Game::with_agent("Look", {kEntitySpace, greedy}, options).tick(kFourThings), "!budget_exceeded");
}

TEST(Members, AreTheGroupsAndWakeASleeperWhenTheyChange) {
  Game game =
      Game::with_agent("Command{action: 'x', bind: {v: 'members()'}, await: true, restartOnChange: true}",
                       {{"idle.json", tree_file("Runner")}});
  EXPECT_EQ(game.tick(), R"(x#1{"v":[1]})");
  game.tick("{control: [{agent: 1, group: 'g'}]}");
  EXPECT_EQ(game.tick("{spawn: [{agent: 0, tree: 'idle', group: 'g'}]}"), R"(cancel#1 x#2{"v":[0,1]})");
  EXPECT_EQ(game.tick("{despawn: [0]}"), R"(cancel#2 x#3{"v":[1]})");
}

TEST(WorldFunctions, GiveTheAgentTheTimeAndKeys) {
  EXPECT_EQ(answer_to("[self(), now(), keys({b = 1, 2 = 1, a = 1}), keys(nothing)]"),
            R"([1,1,[2,"a","b"],[]])");
  Game game = Game::with_agent("Selector[Guard{value: 'now() < 3'}[rest!], go]");
  EXPECT_EQ(game.idle(3), "rest#1||cancel#1 go");
}

TEST(WorldFunctions, WorkOnPoints) {
  EXPECT_EQ(answer_to("[toward(pos, [0, 10], 2), away_from([0, 0, 1], [5, 0, 1], 2), toward(pos, pos, 1)]"),
            "[[0,2],[-2,0,1],[1,0]]");
  EXPECT_EQ(answer_to("[around([1, 1], 2, 0), math.deg(angle(pos, [0, 3]))]"), "[[3,1],90]");
  EXPECT_EQ(
      answer_to("distance(pos, random_point(pos, 3)) <= 3 and random_point(pos, 3) ~= random_point(pos, 3)"),
      "true");
  EXPECT_EQ(answer_to("toward(pos, nowhere, 1)"), "unset");
}

TEST(Pick, OrdersSkipsAndCounts) {
  EXPECT_EQ(picked_by("from: 'near(10)', where: 'it.team ~= team', lowest: 'it.hp'"), R"(x{"v":6})");
  EXPECT_EQ(picked_by("from: '[9, 7, 8]', highest: 'it.distance', skip: 1, count: 5"), R"(x{"v":[7]})");
  EXPECT_EQ(picked_by("from: '[8, 7]'"), R"(x{"v":8})");
  EXPECT_EQ(picked_by("from: '[{n = 1}, {n = 2}]', highest: 'it.n'"), R"(x{"v":{"n":2}})");
  EXPECT_EQ(picked_by("from: 'near(10)', skip: 4"), "");
  EXPECT_EQ(picked_by("from: 'nothing'"), "");
  EXPECT_EQ(picked_by("from: 'team'"), "!script_error");
  EXPECT_THAT(load_problems({{"t.json", tree_file("Pick{from: 'a', lowest: 'it', random: true}")}}),
              HasSubstr("only one of"));
}

TEST(Pick, DrawsInStepWithWeights) {
  for (const auto& [order, share_of_three] : {std::pair("weight: 'it'", 0.75), {"random: true", 1 / 3.0}}) {
    Game game = Game::with_agent(fmt::format("Sequence[Pick{{from: '[0, 1, 3]', {}}}(-> v), x(v)]", order));
    const std::string picks = game.idle(1000);
    EXPECT_NEAR(static_cast<double>(std::count(picks.begin(), picks.end(), '3')) / 1000, share_of_three,
                0.05);
    EXPECT_EQ(picks.find('0') == std::string::npos, share_of_three == 0.75);
  }
}

}  // namespace
}  // namespace brainyard::test
