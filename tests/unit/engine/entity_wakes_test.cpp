// An entity's change wakes the agents that read it, and only those.
#include <gtest/gtest.h>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

Game three_watchers(std::string_view condition) {
  Game game({{"t.json", tree_file("Sequence[WaitUntil{value: '" + std::string(condition) +
                                  "'}, strike, Wait{time: 99}]")}});
  game.tick(
      "{spawn: [{agent: 1, tree: 't', vars: {target: 7}}, {agent: 2, tree: 't', vars: {target: 8}},"
      "         {agent: 3, tree: 't', vars: {target: 18446744073709551000}}],"
      " entities: [{ids: [7, 8], vars: {hp: [9, 9]}}]}");
  game.tick();
  return game;
}

TEST(EntityWakes, OnlyItsReadersRun) {
  Game game = three_watchers("entity(target).hp < 5");
  EXPECT_EQ(game.output().report.agents_run, 0U);
  EXPECT_EQ(game.tick("{entities: [{ids: [8], vars: {hp: [6]}}]}"), "");
  EXPECT_EQ(game.output().report.agents_run, 1U);
  EXPECT_EQ(game.tick("{entities: [{ids: [7, 8], vars: {hp: [9, 4]}}]}"), "2: strike");
  EXPECT_EQ(game.output().report.agents_run, 1U);
}

TEST(EntityWakes, OneThatAppearsOrIsForgottenWakesThoseWhoAskedForIt) {
  Game game = three_watchers("entity(target).hp < 5");
  EXPECT_EQ(game.tick("{entities: [{ids: [18446744073709551000], vars: {hp: [1]}}]}"), "3: strike");
  EXPECT_EQ(game.output().report.agents_run, 1U);
  game.tick("{forget: [7]}");
  EXPECT_EQ(game.output().report.agents_run, 1U);
}

TEST(EntityWakes, ARestoredSleeperStillWakes) {
  Game game = three_watchers("entity(target).hp < 5");
  game.restart();
  EXPECT_EQ(game.tick("{entities: [{ids: [8], vars: {hp: [4]}}]}"), "2: strike");
}

TEST(EntityWakes, AReaderOfManyWakesForTheLast) {
  std::string condition = "false";
  for (int id = 20; id < 32; ++id) condition += " or entity(target + " + std::to_string(id) + ").hp < 5";
  Game game = three_watchers("target < 99 and (" + condition + ")");
  EXPECT_EQ(game.tick("{entities: [{ids: [39], vars: {hp: [4]}}]}"), "2: strike");
}

}  // namespace
}  // namespace brainyard::test
