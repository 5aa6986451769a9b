// Composites and decorators written in Lua, and behavior3lua's modules.
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kParents = R"(
brainyard.node("Backwards", {
  run = function(bb) return bb:children() end,
  after = function(bb, args, child, succeeded)
    bb:memory().runs = (bb:memory().runs or 0) + 1
    if succeeded and child > 1 then return child - 1 end
    return succeeded, bb:memory().runs
  end,
  abort = function(bb) bb:emit("dropped") end,
})
brainyard.node("Pick", {
  run = function(bb, args, choice) return choice end,
  recheck = function(bb, args, child, choice) return choice end,
})
brainyard.node("Forever", { children = 1, run = function() return 1 end, after = function() return 1 end })
brainyard.node("EachTick", { children = 1, run = function() return 1 end, after = function() return "running" end })
)";

TEST(LuaParent, RunsChildrenInItsOwnOrderAcrossTicks) {
  Game game = scripted("Sequence[Backwards(-> runs)[a, b!, c], done(runs)]", kParents);
  EXPECT_EQ(game.tick(), "c b#1");
  game.restart();
  EXPECT_EQ(game.answer(1), R"(a done{"runs":3})");
}

TEST(LuaParent, IsAbortedAfterItsChild) {
  Game game = scripted("Guard{value: 'not stop'}[Backwards[a!]]", kParents);
  EXPECT_EQ(game.tick(), "a#1");
  EXPECT_EQ(game.set("{stop: true}"), "cancel#1 dropped");
}

TEST(LuaParent, RecheckCanCarryOnSwitchOrEnd) {
  Game game = scripted("Sequence[Pick(choice)[a!, b!], done]", kParents);
  EXPECT_EQ(game.set("{choice: 1}"), "a#1");
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.set("{choice: null}"), "");
  EXPECT_EQ(game.set("{choice: 2}"), "cancel#1 b#2");
  EXPECT_EQ(game.answer(2), "done");
  EXPECT_EQ(game.tick(), "b#3");
  EXPECT_EQ(game.set("{choice: true}"), "cancel#3 done");
}

TEST(LuaParent, AFaultAbortsItsRunningChild) {
  Game game = scripted("Selector[Pick(choice)[a!], failed]", kParents);
  EXPECT_EQ(game.set("{choice: 1}"), "a#1");
  EXPECT_EQ(game.set("{choice: 2}"), "cancel#1 failed !script_error");
  EXPECT_TRUE(holds(game.error_messages(), "asked for child 2 of 1"));
}

TEST(LuaParent, CanPauseBetweenChildren) { EXPECT_EQ(scripted("EachTick[a]", kParents).idle(3), "a|a|a"); }

TEST(LuaParent, CannotLoopForEver) {
  LoadOptions options;
  options.limits.agent_steps = 3;
  EXPECT_EQ(scripted("Forever[a]", kParents, options).idle(2),
            "a a a !budget_exceeded|a a a !budget_exceeded");
}

TEST(LuaParent, NeedsItsChildren) {
  EXPECT_TRUE(holds(load_problems({{"s.lua", kParents}, {"t.json", tree_file("Forever")}}),
                    "error: node 1 (Forever)"));
}

SourceFile module(const std::string& name, const std::string& fields, const std::string& body) {
  return {name + ".lua", "local ret = require 'game.libs.behavior3.behavior_ret' return {name = '" + name +
                             "', " + fields + " run = function(node, env, ...) " + body + " end}"};
}

SourceFile each_module() {
  return module("Each", "type = 'Action', input = {'list'}, output = {'item'},", R"(
    local list = ...
    local done, status = node:resume(env)
    if status == ret.FAIL and done then return ret.FAIL end
    for index = (done or 0) + 1, #list do
      env:set_var(node.data.output[1], list[index])
      status = node.children[1]:run(env)
      if status == ret.RUNNING then return node:yield(env, index) end
      if status == ret.FAIL then return ret.FAIL end
    end
    return ret.SUCCESS)");
}

TEST(Module, RunsChildrenWithinOneCall) {
  Game game =
      Game::with_agent("Sequence[Each(list -> x)[Each(list -> y)[e(x, y)]], done(x)]", {each_module()});
  EXPECT_EQ(game.set("{list: [1, 2]}"),
            R"(e{"x":1,"y":1} e{"x":1,"y":2} e{"x":2,"y":1} e{"x":2,"y":2} done)");
}

TEST(Module, ResumesWhenARunningChildEnds) {
  Game game = Game::with_agent("Selector[Each(list -> x)[e!(x)], failed]", {each_module()});
  EXPECT_EQ(game.set("{list: [1, 2, 3]}"), R"(e#1{"x":1})");
  EXPECT_EQ(game.idle(2), "|");
  game.restart();
  EXPECT_EQ(game.answer(1), R"(e#2{"x":2})");
  EXPECT_EQ(game.answer(2, false), "failed");
}

TEST(Module, AgentsSuspendedTogetherKeepTheirOwnPlaces) {
  Game game({each_module(), {"t.json", tree_file("Each(list -> x)[e(x)]")}});
  EXPECT_EQ(
      game.tick(
          "{spawn: [{agent: 1, tree: 't', vars: {list: [1]}}, {agent: 2, tree: 't', vars: {list: [2, 3]}}]}"),
      R"(e{"x":1}; 2: e{"x":2} e{"x":3})");
}

TEST(Module, ASpentStepBudgetDropsItsCoroutine) {
  LoadOptions options;
  options.limits.agent_steps = 2;
  Game game = Game::with_agent("Each(list -> x)[e(x)]", {each_module()}, options);
  EXPECT_EQ(game.set("{list: [1, 2, 3]}"), R"(e{"x":1} e{"x":2} !budget_exceeded)");
  EXPECT_EQ(game.set("{list: [4]}"), R"(e{"x":4})");
}

TEST(Module, EndingWhileItsChildRunsAbortsTheChild) {
  EXPECT_EQ(
      Game::with_agent("Sequence[M[a!], done]",
                       {module("M", "type = 'Decorator',", "node.children[1]:run(env) return ret.SUCCESS")})
          .tick(),
      "a#1 cancel#1 done");
}

TEST(Module, ALeafWaitsOnTheClockAndKeepsWhatItYielded) {
  Game game =
      Game::with_agent("Sequence[M{time: 2}, done]", {module("M", "args = {{'time', 'int', 'seconds'}},", R"(
    local deadline = node:resume(env)
    if not deadline then return node:yield(env, env.ctx.time + node.args.time) end
    return env.ctx.time >= deadline and ret.SUCCESS or ret.RUNNING)")});
  EXPECT_EQ(game.idle(4), "||done|");
}

TEST(Module, TablesChangedInPlaceAreWrittenBack) {
  Game game = Game::with_agent("M(list)", {module("M", "", R"(
    table.insert((...), env.owner.hp)
    env.owner.hp = env.owner.hp - 1
    env.vars.pos.x = 5
    local made = {}
    env:set_var("made", made)
    made[1] = env:get_var("rules").a
    return ret.SUCCESS)")});
  game.tick("{shared: {rules: {a: 7}}, set: [{agent: 1, vars: {list: [], hp: 3, pos: {x: 0, y: 1}}}]}");
  EXPECT_EQ(game.vars(), R"({"hp":2,"list":[3],"made":[7],"pos":{"x":5,"y":1}})");
}

TEST(Module, InnerVariablesOutliveTheNodeUntilAnInterrupt) {
  Game game = Game::with_agent("Sequence[M, wait!]", {module("M", "", R"(
    env:set_inner_var(node, "n", (env:get_inner_var(node, "n") or 0) + 1)
    env.bb:emit("n" .. env:get_inner_var(node, "n"))
    return ret.SUCCESS)")});
  EXPECT_EQ(game.tick(), "n1 wait#1");
  game.answer(1);
  EXPECT_EQ(game.tick(), "n2 wait#2");
  EXPECT_EQ(game.tick("{control: [{agent: 1, reset: true}]}"), "cancel#2 n1 wait#3");
}

TEST(Module, AbortInterruptsTheWholeTree) {
  Game game = Game::with_agent("Parallel[a!, Sequence[M, never]]", {module("M", "", "return ret.ABORT")});
  EXPECT_EQ(game.idle(2), "a#1 cancel#1|a#2 cancel#2");
}

TEST(Module, EvaluatesArgumentsAsExpressions) {
  Game game = Game::with_agent(
      R"(M{value: "hp != 1 && name == 'a||b' and math.max(hp, 2) + 0"}(_ -> out, one, none))",
      {module("M", "", R"(
    local util = require "behavior3.behavior_util"
    return ret.SUCCESS, node:get_env_args("value", env), util.check_oneof(node, 1, nil, nil, 4),
      util.check_oneof(node, 1, nil, nil, util.NIL))")});
  EXPECT_EQ(game.set("{hp: 3, name: 'a||b'}"), "");
  EXPECT_EQ(game.vars(), R"({"hp":3,"name":"a||b","one":4,"out":3})");
}

TEST(Module, FaultsNameTheirLineEvenInACoroutine) {
  const std::pair<const char*, const char*> cases[] = {
      {"env:push_stack(node)", "M.lua:2: env.push_stack belongs to the engine"},
      {"local _ = #env.stack", "M.lua:2: env.stack belongs"},
      {"env.mine = 1", "M.lua:2: cannot set 'mine'"},
      {"while true do end", "M.lua:2: passed the limit script_steps"},
      {"return true", "M.lua:1: returned true"}};
  for (const auto& [body, message] : cases) {
    Game game =
        Game::with_agent("M[a]", {module("M", "", std::string("node.children[1]:run(env)\n") + body)});
    game.idle(2);
    EXPECT_TRUE(holds(game.error_messages(), message));
  }
}

TEST(Module, ARegistryFileNamesModulesByItsKeys) {
  SourceFile hidden =
      module("Inner", "", "env.bb:emit(node.name .. node.id .. node.tree.name) return ret.SUCCESS");
  hidden.path = "lib/nodes/inner.lua";
  EXPECT_EQ(
      Game::with_agent("Outer", {hidden, {"process.lua", "return {Outer = require 'nodes.inner'}"}}).tick(),
      "Outer1t");
}

}  // namespace
}  // namespace brainyard::test
