// The budgets, against scripts that run away under the default limits.
#include <gtest/gtest.h>

#include <string>

#include "tests/support/notation.hpp"
#include "tests/support/ticks.hpp"
#include "tests/unit/engine/crowd.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kTasks = R"(
local function spin() while true do end end
brainyard.task("Spin", spin)
brainyard.task("MakeTables", function() local last while true do last = { last } end end)
brainyard.task("IndexNil", function(bb) return bb:get("nothing").field end)
brainyard.task("Count", function(bb, args)
  local sum = 0
  for i = 1, args.to do sum = sum + i end
  bb:set("calls", (bb:get("calls") or 0) + 1)
  return sum > 0
end)
brainyard.task("WriteGroup", function(bb) while not bb:get("group.target") do bb:set("group.target", 9) end end)
brainyard.task("Emit", function(bb) while true do bb:emit("shout") end end)
brainyard.task("Poll", function() return "running" end)
brainyard.task("SpinAtExit", { run = function() return "running" end, abort = spin })
brainyard.task("CountAtExit", {
  run = function() return "running" end,
  abort = function(bb)
    for _ = 1, 5000 do end
    bb:emit("left")
  end,
})
)";

Files project_with(std::string_view tree, const std::string& more_lua = "") {
  return {{"broken.json", tree_file(tree)},
          {"sound.json", tree_file("Sequence[Count{to: 10}, act]")},
          {"tasks.lua", kTasks + more_lua}};
}

constexpr std::uint64_t kAFewAgentsWork = 10 * Limits().agent_work;

TEST(ScriptBudget, EachKindOfRunawayIsPaidForByAFewAgentsAndOtherTreesAct) {
  for (const char* tree : {"Spin", "LoopUntilSuccess[Spin]", "LoopUntilSuccess[IndexNil]",
                           "Repeat{count: 3000}[Count{to: 900000}]", "MakeTables", "WriteGroup", "Emit"}) {
    SCOPED_TRACE(tree);
    Crowd crowd(project_with(tree), {.agent_work = Limits().agent_work / 5});
    crowd.spawn("broken", 10000);
    for (Spawn& spawn : crowd.input.spawn) spawn.group = crowd.input.names.intern("all");
    crowd.spawn("sound", 20);
    const TickReport& report = crowd.tick();
    EXPECT_GE(report.faults, 10000U);
    EXPECT_GT(report.agents_cut, 9900U);
    EXPECT_LT(report.work, kAFewAgentsWork / 5 + 2 * Limits().script_steps);
    EXPECT_EQ(crowd.sent("act"), 20U);
    EXPECT_LT(crowd.sent("shout"), 100U * 1024);
  }
}

constexpr const char* kHoard = R"(
  local kept = {}
  brainyard.task("Hoard", function(bb)
    local grid = {}
    for i = 1, bb:get("cells") or 0 do grid[i] = { x = i } end
    kept[#kept + 1] = grid
    return true
  end))";

// In the same proportion as the defaults.
constexpr Limits kSmallVm{.world_work = 12500000, .script_bytes = 8 << 20};

TEST(ScriptBudget, ATreeThatFillsTheVmAgainAndAgainIsSoonCut) {
  Crowd crowd(project_with("Hoard", kHoard), kSmallVm);
  crowd.spawn("broken", 2000, "{cells: 3600}");
  EXPECT_GT(crowd.tick().agents_cut, 1900U);
  EXPECT_EQ(crowd.errors_with("script_bytes"), 1U);
}

TEST(ScriptBudget, AProvenTreeThatTurnsToFillingTheVmDoesSoOnceHoweverManyJobsItHas) {
  Crowd crowd(project_with("Hoard", kHoard), {.world_work = 30000000, .script_bytes = 12 << 20});
  crowd.spawn("broken", 30000);
  crowd.spawn("sound", 20);
  EXPECT_EQ(crowd.tick().faults, 0U);
  crowd.input = tick_input_of(value_of("{time: 0, shared: {cells: 3600}}"));
  const TickReport& report = crowd.tick();
  EXPECT_EQ(report.faults - report.agents_cut, 1U);
  EXPECT_GT(report.agents_cut, 29000U);
  EXPECT_EQ(crowd.sent("act"), 20U);
}

TEST(ScriptBudget, ASlowLeakFailsOneCallAndCutsNobody) {
  Crowd crowd(project_with("Hoard", kHoard), kSmallVm);
  crowd.spawn("broken", 100, "{cells: 50}");
  for (int tick = 0; tick < 100 && crowd.tick().faults == 0; ++tick) {
  }
  EXPECT_EQ(crowd.errors_with("script_bytes"), 1U);
  EXPECT_EQ(crowd.output.report.faults, 1U);
}

TEST(ScriptBudget, NewStringsAreChargedByTheByteSoThatATickStoresFewerThanItsWork) {
  const std::string note = R"(
    brainyard.task("Note", function(bb) bb:set("note", ("x"):rep(10000) .. math.random(1e9)) end))";
  Crowd crowd(project_with("Note", note), {.world_work = 10000000});
  crowd.spawn("broken", 3000);
  EXPECT_GT(crowd.tick().agents_cut, 1800U);
}

TEST(ScriptBudget, OneAgentsLimitsDoNotMultiply) {
  Crowd crowd(project_with("LoopUntilSuccess[Spin]"));
  crowd.spawn("broken", 1);
  EXPECT_LT(crowd.tick().work, Limits().agent_work + 2 * Limits().script_steps);
  EXPECT_EQ(crowd.errors_with("agent_work (10000000)"), 1U);
}

TEST(ScriptBudget, ABatchThatPausesCallsEachAgentOnce) {
  Crowd crowd(project_with("Repeat{count: 2}[Count{to: 5000}]"), {.agent_steps = 4});
  crowd.spawn("broken", 1500);
  EXPECT_EQ(crowd.tick().faults, 0U);
  EXPECT_GT(crowd.output.report.work, 10000000U);
  for (AgentId agent = 1; agent <= 1500; ++agent)
    ASSERT_EQ(crowd.world.inspect(agent)->vars, value_of("{calls: 2}"));
}

TEST(ScriptBudget, ATaskThatOnlyPollsIsNeverCharged) {
  Crowd crowd(project_with("Poll"), {.agent_work = 1, .world_work = 1});
  crowd.spawn("broken", 3000);
  EXPECT_EQ(crowd.tick().work, 0U);
  EXPECT_EQ(crowd.tick().faults, 0U);
}

TEST(ScriptBudget, ExitHandlersOfCutAgentsRunOnceUnlessTheyRunAwayToo) {
  Crowd sound(project_with("Parallel[CountAtExit, Sequence[Wait{time: 1}, LoopUntilSuccess[Spin]]]"));
  sound.spawn("broken", 2000);
  sound.tick();
  EXPECT_GT(sound.tick().agents_cut, 1900U);
  EXPECT_EQ(sound.sent("left"), 2000U);

  Crowd broken(project_with("Parallel[SpinAtExit, Sequence[Wait{time: 1}, LoopUntilSuccess[Spin]]]"));
  broken.spawn("broken", 2000);
  broken.tick();
  EXPECT_LT(broken.tick().work, kAFewAgentsWork);
}

TEST(ScriptBudget, RollingBackPastEndlessExitHandlersIsPaidForByAFewAgents) {
  Crowd crowd(project_with("SpinAtExit"));
  crowd.spawn("broken", 3000);
  crowd.tick();
  for (AgentId agent = 1; agent <= 1000; ++agent)
    crowd.input.control.push_back({.agent = agent, .reset = true});
  EXPECT_LT(crowd.tick().work, kAFewAgentsWork);
  crowd.world.adopt(library_of(project_with("act")));
  EXPECT_LT(crowd.tick().work, kAFewAgentsWork);
  EXPECT_EQ(crowd.sent("act"), 3000U);
}

TEST(ScriptBudget, AnEndlessWatcherIsPaidForByAFewAgents) {
  Crowd crowd(project_with("rest!", "brainyard.watch('hp', spin)"));
  crowd.spawn("broken", 3000, "{hp: 1}");
  crowd.spawn("sound", 20);
  EXPECT_LT(crowd.tick().work, kAFewAgentsWork);
  EXPECT_EQ(crowd.sent("act"), 20U);
}

}  // namespace
}  // namespace brainyard::test
