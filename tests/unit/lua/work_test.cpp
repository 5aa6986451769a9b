// What a script's calls cost its agent and its world.
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

std::string outcome_of_repeating(int times, const std::string& body, bool compiled) {
  LoadOptions options;
  options.compile_lua = compiled;
  options.limits.agent_work = 100000;
  options.limits.reply_errors = 1000;
  Game game = scripted("Sequence[Repeat{count: " + std::to_string(times) + "}[AlwaysSuccess[T]], done]",
                       task("T", "for _ = 1, 10000 do end " + body), options);
  const std::string outcome = game.tick();
  return outcome.starts_with("done") ? "done" : game.error_messages();
}

TEST(ScriptWork, EveryCallIsChargedToTheAgentWhetherOrNotItFails) {
  for (const bool compiled : {true, false}) {
    for (const char* ending : {"return true", "error('no')", "bb:emit('e', {n = 0 / 0})"}) {
      EXPECT_EQ(outcome_of_repeating(7, ending, compiled), "done") << ending;
      EXPECT_TRUE(holds(outcome_of_repeating(12, ending, compiled), "agent_work")) << ending;
    }
  }
}

TEST(ScriptWork, AnEndlessTaskIsPaidForByAFewAgentsAndAnotherTreeStillActs) {
  Game game({{"s.lua", task("T", "bb:emit('began') while true do end")},
             {"t.json", tree_file("T")},
             {"u.json", tree_file("fine")}});
  game.tick("{spawn: [{agent: 900, tree: 'u'}]}");
  const std::string outcome = game.tick(spawning(1, 500, "t"));
  EXPECT_TRUE(holds(outcome, "900: fine"));
  EXPECT_EQ(game.output().command_count(), Limits().runaway_agents + 1);
  EXPECT_EQ(game.output().report.faults, 500U);
}

}  // namespace
}  // namespace brainyard::test
