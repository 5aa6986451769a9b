#include <gtest/gtest.h>

#include <string>

#include "base/threads/thread_team.hpp"
#include "core/engine/snapshot.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::test {
namespace {

// A large branch that never runs gives each chunk a job of its own.
std::string in_jobs_of_one_chunk(const std::string& tree) {
  std::string unused = "Sequence[Check{value: 'false'}";
  for (int node = 0; node < 130; ++node) unused += ", never";
  return tree_file("Selector[" + unused + "], " + tree + "]");
}

TEST(Team, SpendsTheBudgetsAlikeOnAnyNumberOfThreads) {
  const LoadOptions options{
      .workers = 3, .limits = {.world_work = 30000000, .world_bytes = 8 << 20, .reply_errors = 100000}};
  const auto library = library_of(
      {{"grows.json", in_jobs_of_one_chunk("Calculate{value: '[kept, text, text]'}(-> kept)")},
       {"heavy.json", in_jobs_of_one_chunk("Sequence[Repeat{count: 3}[Count], done]")},
       {"sound.json", in_jobs_of_one_chunk("Repeat{count: 2}[act]")},
       {"spins.json", in_jobs_of_one_chunk("Sequence[Check{value: 'math.random() < 0.02'}, Spin]")},
       {"tasks.lua", R"(brainyard.task("Spin", function() while true do end end)
                        brainyard.task("Count", function() for _ = 1, 9000 do end return true end))"}},
      options);
  TickInput input;
  input.assignments.push_back({input.names.intern("text"), Value::string(std::string(500, 'x'))});
  for (const char* tree : {"grows", "heavy", "sound", "spins"}) {
    for (int count = 0; count < 2100; ++count)
      input.spawn.push_back({input.spawn.size(), input.names.intern(tree), {0, tree[0] == 'g'}});
  }
  World alone(library, 1), shared(library, 1);
  Workspace workspace;
  ThreadTeam team(options.workers);
  TickOutput wanted, output;
  std::string errors;
  for (int tick = 0; tick < 4; ++tick) {
    alone.tick(input, wanted, workspace);
    team.tick(shared, input, output);
    input = {};
    ASSERT_TRUE(outcome_text(output) == outcome_text(wanted)) << tick;
    ASSERT_EQ(output.report.work, wanted.report.work) << tick;
    for (const TickError& error : output.report.errors) errors += error.message;
  }
  EXPECT_TRUE(save_world(shared) == save_world(alone));
  for (const char* limit : {"world_work", "runaway_agents", "world_bytes"})
    EXPECT_NE(errors.find(limit), std::string::npos) << "the test no longer reaches " << limit;
}

}  // namespace
}  // namespace brainyard::test
