// What the scenario suite cannot see through a driver.
#include <malloc.h>

#include <cmath>
#include <random>

#include "clients/cpp/tests/unit/project.hpp"

namespace brainyard::game {
namespace {

TEST(GameValue, NumbersCompareAndConvertExactly) {
  EXPECT_EQ(Value(3), Value(3.0));
  EXPECT_EQ(Value(std::uint64_t{1} << 63), Value(9223372036854775808.0));
  EXPECT_NE(Value((1LL << 53) + 1), Value(9007199254740992.0));
  EXPECT_NE(Value(1), Value(true));
  EXPECT_EQ(Value(NAN), Value(NAN));
  EXPECT_EQ(Value(-1).as_id(7), 7U);
  EXPECT_EQ(Value(UINT64_MAX).as_integer(7), 7);
  EXPECT_EQ(Value(2.5).as_integer(7), 7);
  const Value nested = Value::map({{"a", Value::list({1, "\"\n", nullptr})}, {2, 0.1}});
  EXPECT_EQ(to_string(nested), R"({"a":[1,"\"\u000a",null],"2":0.1})");
  EXPECT_TRUE(nested["a"][0] == 1 && nested["a"][3].is_null() && nested["b"][0].is_null());
  EXPECT_THROW(Value::map({{0.5, 1}}), std::invalid_argument);
}

TEST_F(GameTest, TextThatIsNotUtf8IsRefusedAndChangesNothing) {
  World world = engine().create_world();
  world.spawn(1, "echo", {.vars = {{"x", "\xF4\x8F\xBF\xBF"}}});
  for (const char* bad : {"\x80", "\xC0\xAF", "\xE4\xB8", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_THROW(world.set(1, "x", Value::list({bad})), std::invalid_argument);
    EXPECT_THROW(world.set(1, bad, 1), std::invalid_argument);
    EXPECT_THROW(world.spawn(2, "echo", {.vars = {{"x", 1}, {"y", bad}}}), std::invalid_argument);
    EXPECT_THROW(world.control(1, {.paused = true, .group = bad}), std::invalid_argument);
    EXPECT_THROW(world.emit(bad), std::invalid_argument);
  }
  EXPECT_EQ(step(world), Lines{"1 echo {\"x\":\"\xF4\x8F\xBF\xBF\"}"});
}

TEST_F(GameTest, PollCarriesOnAfterAHandlerThrows) {
  World world = engine().create_world();
  std::vector<std::uint64_t> seen;
  world.on("echo", [&](const Command& command) {
    seen.push_back(command.args["x"].as_id());
    if (command.agent == 2) world.poll();
    if (command.agent == 3) world.on("echo", [&](const Command&) { seen.push_back(0); });
  });
  for (AgentId agent = 1; agent <= 4; ++agent) world.spawn(agent, "echo", {.vars = {{"x", 10 * agent}}});
  EXPECT_THROW(world.step(1), std::logic_error);
  world.poll();
  EXPECT_THAT(seen, testing::ElementsAre(10, 20, 30, 0));
}

TEST_F(GameTest, RandomChangesLeaveEachAgentWithItsLastValue) {
  const Key key("x");
  const Value choices[] = {{},    true,      false,           0,          1,   0.1,
                           1e300, 1LL << 53, (1LL << 53) + 1, UINT64_MAX, "a", Value::list({1, 2})};
  std::mt19937 random(7);
  World world = engine().create_world();
  std::map<AgentId, Value> expected, heard;
  world.on("echo", [&](const Command& command) { heard[command.agent] = command.args["x"]; });
  world.on_notice([](const Notice& notice) { ADD_FAILURE() << notice.message; });
  for (int tick = 1; tick <= 600; ++tick) {
    for (int change = 0; change < 20; ++change) {
      const AgentId agent = 0xF4EEF4EEF4EEF4EE - random() % 150;
      const Value& value = choices[random() % std::size(choices)];
      const std::uint32_t way = random() % 5;
      if (expected.try_emplace(agent).second) {
        world.spawn(agent, "echo");
      } else if (way == 0) {
        world.despawn(agent);
        expected.erase(agent);
      } else if (way == 1) {
        const float number = static_cast<float>(tick) / 3;
        world.set_column({&agent, 1}, key, {&number, 1});
        expected[agent] = number;
      } else {
        way == 2 ? world.set(agent, "x", value) : world.set(agent, key, value);
        expected[agent] = value;
      }
    }
    heard.clear();
    world.step(tick);
    ASSERT_TRUE(heard == expected) << "tick " << tick;
  }
}

TEST_F(GameTest, KeysAndAgentsThatComeAndGoLeaveNothingBehind) {
  World world = engine().create_world();
  world.on_notice([](const Notice&) {});
  world.spawn(0, "echo");
  std::size_t bytes[2] = {};
  std::uint64_t tick = 0;
  for (std::size_t& in_use : bytes) {
    while (++tick % 1024 != 0) {
      world.set(0, "threat." + std::to_string(tick), 1);
      world.set(0, "threat." + std::to_string(tick - 1), {});
      world.set(tick, "stranger's." + std::to_string(tick), 1);
      world.step(static_cast<double>(tick));
    }
    in_use = mallinfo2().uordblks;
  }
  if (bytes[0] == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  EXPECT_LT(bytes[1], bytes[0] + 50000);  // Keeping either kind would take over 500,000.
}

}  // namespace
}  // namespace brainyard::game
