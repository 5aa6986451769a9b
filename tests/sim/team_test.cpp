#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/threads/thread_team.hpp"
#include "core/engine/snapshot.hpp"
#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

std::vector<std::string> error_texts(const TickOutput& output) {
  std::vector<std::string> texts;
  texts.reserve(output.report.errors.size());
  for (const TickError& error : output.report.errors) texts.push_back(error.message);
  return texts;
}

TEST(Team, SharesTheLookUpsOfALargeBlockWithTheSameResult) {
  constexpr AgentId kAgents = 70000;
  LoadOptions options;
  options.workers = 3;
  const auto library = library_of({{"t.json", tree_file("Sequence[Check{value: 'hp < 0'}, sit]")}}, options);
  World alone(library, 1), shared(library, 1);
  Workspace workspace;
  ThreadTeam team(options.workers);
  TickOutput wanted, output;
  TickInput input;
  const auto tick_both = [&] {
    alone.tick(input, wanted, workspace);
    team.tick(shared, input, output);
  };
  for (AgentId agent = 0; agent < kAgents; ++agent) input.spawn.push_back({agent, input.names.intern("t")});
  input.assignments.push_back({input.names.intern("hp"), Value::number(0)});
  for (Spawn& spawn : input.spawn) spawn.vars = {0, 1};
  tick_both();
  input.spawn.clear();
  // Strangers, and an agent listed twice, on both sides of a slice's edge.
  input.despawn = {5, 32767, 32768};
  ColumnBlock& block = input.columns.emplace_back();
  block.ids.resize(kAgents);
  std::iota(block.ids.begin(), block.ids.end(), 0);
  block.ids.push_back(7);
  Column& hp = block.columns.emplace_back(Column{input.names.intern("hp"), {}});
  for (std::size_t at = 0; at < block.ids.size(); ++at) hp.values.push_back(Value::unsigned_integer(at));

  tick_both();
  EXPECT_EQ(error_texts(output),
            (std::vector<std::string>{"columns: there is no agent 5", "columns: there is no agent 32767",
                                      "columns: there is no agent 32768"}));
  EXPECT_EQ(shared.inspect(7)->vars.field("hp"), Value::unsigned_integer(kAgents));
  EXPECT_EQ(shared.inspect(65536)->vars.field("hp"), Value::unsigned_integer(65536));
  EXPECT_TRUE(save_world(shared) == save_world(alone));

  input.despawn.clear();
  std::shuffle(block.ids.begin(), block.ids.end(), std::mt19937_64(1));
  tick_both();
  EXPECT_EQ(error_texts(output), error_texts(wanted));
  EXPECT_TRUE(save_world(shared) == save_world(alone));
}

TEST(Team, ACrewEndsEveryJobBeforeItThrows) {
  ThreadTeam team(3);
  std::atomic<std::size_t> ran = 0;
  const Team::Job job = [&ran](std::size_t index, Workspace&) {
    ++ran;
    if (index == 3) throw std::runtime_error("a job failed");
  };
  EXPECT_THROW(team.share(100, job), std::runtime_error);
  EXPECT_EQ(ran, 100U);
  team.share(3, job);
  EXPECT_EQ(ran, 103U);
}

}  // namespace
}  // namespace brainyard::test
