#include "tools/swarm/swarm.hpp"

#include <gtest/gtest.h>

namespace brainyard::swarm {
namespace {

TEST(Skirmish, WorksOutTheKnownAnswerFor10000AgentsAnd300Ticks) {
  Skirmish skirmish(10000);
  for (TickNumber tick = 1; tick <= 300; ++tick) {
    for (AgentId agent = 0; agent < 10000; ++agent) skirmish.perceive(tick, agent);
  }
  EXPECT_EQ(skirmish.counts().expected, (std::array<std::uint64_t, 4>{117885, 77534, 1063828, 1235144}));
}

TEST(Skirmish, CatchesTheRightCommandFromTheWrongAgent) {
  for (const AgentId sender : {0, 1}) {
    Skirmish skirmish(2);
    skirmish.perceive(1, 0);
    skirmish.check(sender, "flee");
    EXPECT_EQ(skirmish.counts().received, skirmish.counts().expected);
    EXPECT_EQ(skirmish.counts().right(), sender == 0);
  }
}

TEST(Latencies, GivePercentilesThatAreNeverLowAndUnderOnePercentHigh) {
  Latencies latencies;
  EXPECT_EQ(latencies.milliseconds_at(500), 0);
  for (int wait = 1; wait <= 1000; ++wait) latencies.add(std::chrono::milliseconds(wait));
  for (int per_mille = 1; per_mille < 1000; ++per_mille) {
    EXPECT_GE(latencies.milliseconds_at(per_mille), per_mille);
    EXPECT_LT(latencies.milliseconds_at(per_mille), per_mille * 1.01);
  }
  EXPECT_EQ(latencies.milliseconds_at(1000), 1000);
}

}  // namespace
}  // namespace brainyard::swarm
