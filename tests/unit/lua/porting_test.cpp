// Scripts as they are commonly written for other runtimes.
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

std::string module_named(const std::string& name, const std::string& body) {
  return "return {name = '" + name + "', run = function(node, env, input) " + body + " return 'SUCCESS' end}";
}

TEST(Porting, AKeyOfDigitsIsFoundAsTextAndAsANumber) {
  Game game =
      scripted("M{w: {'1001': 5}}(given)",
               module_named("M",
                            "env.vars.own['7'] = 8 env.bb:emit(node.args.w['1001'] .. node.args.w[1001] .. "
                            "input.deep['2'] .. type(next(node.args.w)))"));
  EXPECT_EQ(game.set("{given: {deep: {'2': 3}}, own: {'7': 1}}"), "553number");
  EXPECT_TRUE(holds(game.vars(), R"("own":{"7":8})"));
}

TEST(Porting, AModuleGetsAValueThatItsDeclaredTypeCannotHold) {
  EXPECT_EQ(scripted("M{time: 0.5}",
                     "return {name = 'M', args = {{name = 'time', type = 'int'}}, run = function(node, env) "
                     "env.bb:emit('t' .. node.args.time) return 'SUCCESS' end}")
                .tick(),
            "t0.5");
}

TEST(Porting, AModuleCanWalkItsVariables) {
  Game game =
      scripted("M", module_named("M", "for key, value in pairs(env.vars) do env.bb:emit(key .. value) end"));
  EXPECT_EQ(game.set("{b: 2, a: 'x'}"), "ax b2");
}

TEST(Porting, TheLibrarysParallelGivesWayToTheBuiltInOne) {
  Game game = Game::with_agent("Parallel[a!, b!]",
                               {{"a.lua", module_named("Parallel", "local _ = #env.stack")},
                                {"b.lua", "brainyard.watch('hp', function(bb) bb:emit('hurt') end)"}});
  EXPECT_EQ(game.set("{hp: 1}"), "hurt a#1 b#2");
}

constexpr const char* kAny = R"(brainyard.node('Any', {
  parallel = true,
  run = function(bb) return bb:get('broken') and error('no') or 1 end,
  after = function(bb, args, child, succeeded)
    if succeeded then return true end
    return child < bb:children() and child + 1 or 'waiting'
  end}))";

TEST(ParallelNode, RunsItsChildrenSideBySideAndAbortsTheRestAsItEnds) {
  Game game = scripted("Sequence[Any[a!, b!, c!], done!]", kAny);
  EXPECT_EQ(game.idle(2), "a#1 b#2 c#3|");
  game.restart();
  EXPECT_EQ(game.answer(1, false), "");
  EXPECT_EQ(game.tick(), "a#4");
  EXPECT_EQ(game.answer(2), "cancel#4 cancel#3 done#5");
}

TEST(ParallelNode, AFaultOrAnInterruptionAbortsEveryChild) {
  Game game = scripted("ReactiveSelector[Check{value: 'stop'}, Any[a!, b!]]", kAny);
  EXPECT_EQ(game.tick(), "a#1 b#2");
  EXPECT_EQ(game.set("{broken: true}"), "cancel#1 cancel#2 !script_error");
  EXPECT_EQ(game.set("{broken: false}"), "a#3 b#4");
  EXPECT_EQ(game.set("{stop: true}"), "cancel#3 cancel#4");
}

TEST(Porting, AValueIsSuccessUnlessTheTaskDeclaresOutputs) {
  EXPECT_EQ(scripted("Sequence[T, yes]", task("T", "return {}")).tick(), "yes");
  EXPECT_EQ(scripted("Sequence[T(-> x), yes]",
                     "brainyard.task('T', {output = {'x'}, run = function() return 9 end})")
                .tick(),
            "!script_error");
}

TEST(Porting, ATaskCanBeLookedUpAndCalled) {
  EXPECT_EQ(
      scripted("T", task("U", "bb:emit('u')") + task("T", "return TaskRegistry.get('U')(bb, args)")).tick(),
      "u");
}

TEST(Porting, ARootMayLieInAListAndARepeatWithoutTimesRunsOnce) {
  const std::string root = R"([{"type": "decorator_repeat", "child": {"type": "action", "task": "Hi"}}])";
  for (const std::string& file : {root, R"({"root": )" + root + "}"}) {
    Game game({{"hi.lua", task("Hi", "bb:emit('hi') return true")}, {"t.json", file}});
    EXPECT_EQ(game.tick(spawning(1, 1, "t")), "hi");
  }
}

TEST(Porting, AVariableThatTheGameSetsFiresAnEventConditionOnce) {
  Game game(
      {{"hi.lua", task("Hi", "bb:emit('hi')")},
       {"t.json", R"({"type": "sequence", "children": [{"type": "event_condition", "eventType": "onDamaged"},
                                                             {"type": "action", "task": "Hi"}]})"}});
  EXPECT_EQ(game.tick(spawning(1, 1, "t")), "");
  EXPECT_EQ(game.idle(2), "|");
  EXPECT_EQ(game.set("{'event.onDamaged': {by: 9}}"), "hi");
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.event("onDamaged"), "hi");
}

TEST(Porting, AScriptMayReturnItsTree) {
  const std::string tree = "{type = 'sequence', children = {{type = 'action', task = 'Hi'}}}";
  for (const std::string& result : {tree, "{" + tree + "}", "{root = " + tree + "}"}) {
    Game game({{"hi.lua", task("Hi", "bb:emit('hi')")}, {"npc/guard.lua", "return " + result}});
    EXPECT_EQ(game.tick(spawning(1, 1, "npc/guard")), "hi");
  }
}

}  // namespace
}  // namespace brainyard::test
