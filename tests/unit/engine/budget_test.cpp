#include <gtest/gtest.h>

#include <string>

#include "core/engine/snapshot.hpp"
#include "tests/unit/engine/crowd.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kEndlessLoop =
    "Repeater[Sequence[Check{value: 'true'}, Calculate{value: 'n + 1'}(-> n)]]";
constexpr Limits kSmallBudget{.agent_steps = 3000, .agent_work = 200000, .world_work = 8000000};

// The sound tree comes last, so it runs after the broken one.
Files beside_a_sound_tree(std::string_view broken) {
  return {{"broken.json", tree_file(broken)}, {"sound.json", tree_file("Repeat{count: 2}[act]")}};
}

double turns_of(const World& world, AgentId first, AgentId last) {
  double turns = 0;
  for (AgentId agent = first; agent <= last; ++agent)
    turns += world.inspect(agent)->vars.field("n").as_number();
  return turns;
}

TEST(Budget, ARunawayTreeIsCutAfterAFewAgentsHaveShownItAndOtherTreesAct) {
  Crowd crowd(beside_a_sound_tree(kEndlessLoop), {.agent_steps = 3000});
  crowd.spawn("broken", 10000, "{n: 0}");
  crowd.spawn("sound", 50);
  const TickReport& report = crowd.tick();
  EXPECT_EQ(report.faults, 10000U);
  EXPECT_EQ(report.agents_cut, 10000U - 8);
  EXPECT_EQ(crowd.errors_with("agent_steps (3000)"), 8U);
  EXPECT_EQ(crowd.errors_with("runaway_agents (8)"), 92U);
  EXPECT_EQ(crowd.sent("act"), 100U);
  EXPECT_LT(turns_of(crowd.world, 1, 10000), 10000 * 3000 / 100);
}

TEST(Budget, AFewRunawaysCostTheRestOfTheirTreeNothing) {
  Crowd crowd({{"t.json", tree_file("Selector[Sequence[Check{value: 'bad'}, Repeater[Check{value: 'bad'}]], "
                                    "Repeat{count: 2}[act]]")}});
  crowd.spawn("t", 7, "{bad: true}");
  crowd.spawn("t", 2000);
  EXPECT_EQ(crowd.tick().faults, 7U);
  EXPECT_EQ(crowd.sent("act"), 4000U);
}

TEST(Budget, ATreeThatStaysUnderEachAgentsLimitStillSpendsOnlyItsShare) {
  Crowd crowd(beside_a_sound_tree("Repeat{count: 2000}[Calculate{value: 'n + 1'}(-> n)]"), kSmallBudget);
  crowd.spawn("broken", 3000, "{n: 0}");
  crowd.spawn("sound", 50);
  EXPECT_GT(crowd.tick().agents_cut, 2000U);
  EXPECT_EQ(crowd.errors_with("world_work (8000000)"), 100U);
  EXPECT_EQ(crowd.sent("act"), 100U);
  EXPECT_LT(turns_of(crowd.world, 1, 3000), 800000);
}

TEST(Budget, AHeavySoundTreeFinishesBehindManyThatSpendAllTheyGet) {
  Files files{{"z.json", tree_file("Sequence[Repeat{count: 1000}[Check{value: 'true'}], act]")}};
  for (int tree = 0; tree < 4; ++tree)
    files.push_back(
        {"a" + std::to_string(tree) + ".json", tree_file("Repeat{count: 2500}[Check{value: 'true'}]")});
  Crowd crowd(files, kSmallBudget);
  for (int tree = 0; tree < 4; ++tree) crowd.spawn("a" + std::to_string(tree), 300);
  crowd.spawn("z", 40);
  EXPECT_GT(crowd.tick().agents_cut, 1000U);
  EXPECT_EQ(crowd.sent("act"), 40U);
}

TEST(Budget, PausingLosesAndRepeatsNothing) {
  Crowd crowd({{"t.json", tree_file("Sequence[Repeat{count: 300}[Calculate{value: 'n + 1'}(-> n)], act]")}});
  crowd.spawn("t", 1500, "{n: 0}");
  EXPECT_EQ(crowd.tick().faults, 0U);
  EXPECT_EQ(crowd.sent("act"), 1500U);
  EXPECT_EQ(turns_of(crowd.world, 1, 1500), 1500 * 300);
}

TEST(Budget, AnAgentThatOnlyWaitsIsNeitherChargedNorCut) {
  // Its guard draws a random number, so it never sleeps.
  const Files files{
      {"t.json", tree_file("Selector[Sequence[Check{value: 'bad'}, Repeater[Check{value: 'bad'}]], "
                           "Guard{value: 'math.random() < 2'}[rest!]]")}};
  Crowd crowd(files, {.agent_work = 1, .world_work = 1});
  crowd.spawn("t", 3000);
  crowd.tick();
  EXPECT_EQ(crowd.tick().agents_run, 3000U);
  EXPECT_EQ(crowd.output.report.faults, 0U);
  crowd.spawn("t", 500, "{bad: true}");
  EXPECT_EQ(crowd.tick().faults, 500U);
  EXPECT_EQ(crowd.sent("cancel"), 0U);
}

TEST(Budget, FaultsWritesEventsAndCommandsAreAllCharged) {
  for (const char* costly : {"AlwaysSuccess[Error]", "Calculate{value: '1'}(-> group.target)",
                             "SendEvent{name: 'e'}", "say(text)", "Calculate{value: 'text'}(-> copy)"}) {
    const auto faults_of = [](const std::string& body) {
      Game game({{"t.json", tree_file("Repeat{count: 100}[" + body + "]")}},
                {.limits = {.agent_work = 10000}});
      game.tick("{spawn: [{agent: 1, tree: 't', group: 'g', vars: {text: '" + std::string(2000, 'x') +
                "'}}]}");
      return game.error_messages();
    };
    EXPECT_EQ(faults_of("Check{value: 'true'}"), "");
    EXPECT_NE(faults_of(costly).find("agent_work (10000)"), std::string::npos) << costly;
  }
}

TEST(Budget, ALoopIsChargedForTheNodesInIt) {
  std::string body = "Check{value: 'true'}";
  for (int node = 0; node < 50; ++node) body += ", Check{value: 'true'}";
  Game game =
      Game::with_agent("Repeat{count: 100}[Sequence[" + body + "]]", {}, {.limits = {.agent_work = 10000}});
  EXPECT_EQ(game.tick(), "!budget_exceeded");
}

TEST(Budget, RaisingTheStepLimitRaisesTheWorkLimitsWithIt) {
  Game game = Game::with_agent("Sequence[Repeat{count: 8000}[AlwaysSuccess[Error]], done]", {},
                               {.limits = {.agent_steps = 1000000, .reply_errors = 1}});
  EXPECT_EQ(game.tick(), "done !script_error");
}

TEST(Budget, ACutAgentsCommandsAreCancelledAndItStartsAfresh) {
  Crowd crowd(
      {{"t.json", tree_file("Parallel[walk!, Sequence[Wait{time: 1}, Repeater[Check{value: 'true'}]]]")}},
      kSmallBudget);
  crowd.spawn("t", 2000);
  crowd.tick();
  EXPECT_EQ(crowd.tick().faults, 2000U);
  EXPECT_EQ(crowd.sent("cancel"), 2000U);
  EXPECT_EQ(crowd.tick().faults, 0U);
  EXPECT_EQ(crowd.sent("walk"), 2000U);
}

TEST(Budget, ARestoredWorldIsCutAlike) {
  Crowd crowd(beside_a_sound_tree(kEndlessLoop), kSmallBudget), restored(beside_a_sound_tree(kEndlessLoop));
  crowd.spawn("broken", 9000, "{n: 0}");
  crowd.tick();
  restored.world = restore_world(save_world(crowd.world), crowd.world.library()).world.value();
  crowd.tick();
  restored.tick();
  EXPECT_TRUE(save_world(restored.world) == save_world(crowd.world));
}

}  // namespace
}  // namespace brainyard::test
