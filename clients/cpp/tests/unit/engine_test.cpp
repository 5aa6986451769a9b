#include <sstream>

#include "clients/cpp/tests/unit/project.hpp"

namespace brainyard::game {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_F(GameTest, AReloadKeepsBlackboardsAndABrokenOneChangesNothing) {
  Engine brains = engine();
  World world = brains.create_world();
  world.spawn(1, "counter");
  step(world);
  EXPECT_FALSE(brains.reload());
  write_counter(10);
  EXPECT_TRUE(brains.reload());
  EXPECT_EQ(step(world), Lines{R"(1 count {"n":11})"});

  const std::string version = brains.version();
  write_tree("counter", "\n{\"name\": \"Cuont\"}");
  try {
    brains.reload();
    ADD_FAILURE();
  } catch (const LoadError& error) {
    EXPECT_EQ(error.problems.at(0).file, folder_ + "/trees/counter.json");
    EXPECT_EQ(error.problems.at(0).line, 2U);
    EXPECT_THAT(error.what(), HasSubstr("Cuont"));
  }
  EXPECT_EQ(brains.version(), version);
  EXPECT_EQ(step(world), Lines{R"(1 count {"n":21})"});
}

TEST_F(GameTest, ATreeCannotBeRemovedUnderItsAgents) {
  Engine brains = engine();
  World world = brains.create_world();
  world.spawn(1, "echo");
  step(world);
  std::filesystem::remove(folder_ + "/trees/echo.json");
  EXPECT_THAT([&] { brains.reload(); }, ThrowsMessage<LoadError>(HasSubstr("'echo' is gone")));
  world.close();
  EXPECT_TRUE(brains.reload());
  EXPECT_EQ(brains.trees(), Lines{"counter"});
}

TEST_F(GameTest, ASaveCarriesOnUnderChangedFiles) {
  World world = engine().create_world();
  world.spawn(1, "counter");
  step(world);
  const std::string saved = Engine::save(world);
  World same = engine().restore(saved);
  EXPECT_EQ(step(same), step(world));

  write_counter(10);
  World patched = engine().restore(saved);
  EXPECT_EQ(std::pair(patched.tick_number(), patched.time()), std::pair(std::uint64_t{1}, 1.0));
  EXPECT_EQ(step(patched), Lines{R"(1 count {"n":11})"});
}

TEST_F(GameTest, ASaveWhoseTreeIsGoneRunsItsOwnFilesAndSaysSoOnce) {
  World world = engine().create_world();
  world.spawn(1, "counter");
  step(world);
  std::filesystem::remove(folder_ + "/trees/counter.json");
  Lines log;
  Engine later = engine({.log = [&](const LogEntry& entry) { log.emplace_back(entry.text); }});
  World restored = later.restore(Engine::save(world));
  step(restored);
  EXPECT_EQ(step(restored), Lines{R"(1 count {"n":3})"});
  EXPECT_THAT(log, testing::ElementsAre(HasSubstr("lacks a tree")));
  write_counter(10);
  EXPECT_TRUE(later.reload());
}

TEST_F(GameTest, ASaveOfFormat1StillLoadsAndADamagedOneIsRefused) {
  std::ostringstream file;
  file << std::ifstream("tests/fixtures/saved-world-1", std::ios::binary).rdbuf();
  std::string saved = file.str();
  Engine brains = engine();
  World world = brains.restore(saved);
  EXPECT_EQ(step(world), Lines{R"(1 count {"n":2})"});
  EXPECT_THROW(brains.restore(saved.substr(0, saved.size() - 1)), std::invalid_argument);
  saved[saved.size() / 2] ^= 1;
  EXPECT_THROW(brains.restore(saved), std::invalid_argument);
  EXPECT_THROW(brains.restore(""), std::invalid_argument);
}

TEST_F(GameTest, ASaveIsRefusedWhileCommandsWait) {
  World world = engine().create_world();
  world.tick(1);
  EXPECT_THROW(Engine::save(world), std::logic_error);
}

TEST_F(GameTest, ThreadsChangeNoCommand) {
  World one = engine().create_world(), many = engine({.threads = 3}).create_world();
  for (World* world : {&one, &many}) {
    for (AgentId agent = 0; agent < 10000; ++agent) world->spawn(agent, "counter", {.vars = {{"n", agent}}});
  }
  for (int tick = 0; tick < 2; ++tick) {
    const Lines lines = step(one);
    EXPECT_EQ(lines.size(), 10000U);
    EXPECT_TRUE(lines == step(many));
  }
}

TEST_F(GameTest, OptionsAreCheckedAndLimitsHold) {
  EXPECT_THROW(engine({.threads = 0}), std::invalid_argument);
  EXPECT_THAT(
      [&] {
        engine({.limits = {{"agent_step", 1}}});
      },
      ThrowsMessage<std::invalid_argument>(HasSubstr("agent_step")));
  EXPECT_THAT([&] { Engine({.trees = folder_ + "/none"}); }, ThrowsMessage<LoadError>(HasSubstr("/none")));
  World world = engine({.limits = {{"blackboard_bytes", 1024}}}).create_world();
  world.spawn(1, "echo", {.vars = {{"x", std::string(2000, 'x')}}});
  EXPECT_EQ(step(world), (Lines{"1 echo {}", "limit"}));
}

TEST_F(GameTest, BrainsMoveBetweenAnEnginesWorlds) {
  Engine brains = engine();
  World from = brains.create_world(), to = brains.create_world();
  from.spawn(1, "counter");
  step(from);
  const AgentId wanted[] = {1, 2};
  from.export_brains(wanted, [&](const Answer<World::Brains>& answer) {
    to.import_brain(9, answer.value.at(0).value());
    EXPECT_FALSE(answer.value.at(1));
  });
  Lines listed;
  from.list([&](const auto& answer) { listed.push_back(answer.value.at(0).tree); });
  from.destroy();
  from.poll();
  EXPECT_EQ(listed, Lines{"counter"});
  EXPECT_THROW(from.step(9), Failure);
  EXPECT_EQ(step(to), Lines{R"(9 count {"n":2})"});
}

}  // namespace
}  // namespace brainyard::game
