// Budgets, frozen globals, and what keeps scripts deterministic.
#include <set>

#include "core/compile/script_host.hpp"
#include "core/engine/library.hpp"
#include "tests/support/ticks.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

LoadOptions with_budgets(std::uint64_t steps, std::uint64_t bytes = Limits().script_bytes) {
  LoadOptions options;
  options.limits.script_steps = steps;
  options.limits.script_bytes = bytes;
  return options;
}

struct Runaway {
  const char* name;
  const char* body;
};

constexpr Runaway kRunaways[] = {
    {"EmptyLoop", "while true do end"},
    {"Repeat", "repeat until false"},
    {"NumericFor", "for i = 1, math.huge do end"},
    {"ForWithNoStep", "for i = 1, 2, 0 do end"},
    {"ForOverALibraryFunction", "for _ in math.abs, 1 do end"},
    {"Goto", "::again:: goto again"},
    {"TailCalls", "local function f() return f() end f()"},
    {"LoopAroundPcall", "while true do pcall(function() while true do end end) end"},
    {"CaughtOnce", "pcall(function() while true do end end) bb:emit('escaped')"},
    {"LoopInXpcallsHandler", "xpcall(error, function() while true do end end) bb:emit('escaped')"},
    {"CaughtErrors", "while true do pcall(error) end"},
    {"LoadedText", "load('while true do end')()"},
    {"Metamethods",
     "local t = setmetatable({}, {__index = function(t, n) return n > 0 and (t[n - 1] or t[n - 1]) end}) "
     "return t[60]"},
    {"Rep", "local s = ('x'):rep(1e12)"},
    {"Doubling", "local s = 'x' while true do s = s .. s end"},
    {"SlowPattern", "string.find(('a'):rep(5000), '.-.-.-.-.-.-b')"},
    {"SlowGsub", "string.gsub(('a'):rep(5000), '.*.*.*b', '')"},
    {"GrowingGsub", "local s = ('a'):rep(5000) s:gsub('', s)"},
    {"Concat", "local s, t = ('x'):rep(1e5), {} for i = 1, 1000 do t[i] = s end table.concat(t)"},
    {"Move", "table.move({}, 1, 1e12, 2)"},
    {"InsertAtFront", "local t = {} for i = 1, 5000 do table.insert(t, 1, i) end"},
    {"LongComparisons", "local a = ('x'):rep(1e5) local b = a .. 'y' for i = 1, 1000 do local _ = a < b end"},
    {"SharedSubtables", "local t = {} for i = 1, 30 do t = {t, t} end bb:set('t', t)"},
};

class RunawayScript : public testing::TestWithParam<Runaway> {};

// The later ticks run compiled code.
TEST_P(RunawayScript, FailsOnlyItsOwnNodeEveryTime) {
  Game game(
      {{"s.lua", task("T", std::string("if bb:id() == 2 then ") + GetParam().body + " end return true")},
       {"t.json", tree_file("Selector[Sequence[T, fine], failed]")}},
      with_budgets(20000));
  const std::string expected = "fine; 2: failed !budget_exceeded; 3: fine";
  EXPECT_EQ(game.tick(spawning(1, 3, "t")), expected);
  const std::string message = game.error_messages();
  EXPECT_TRUE(holds(message, "s.lua:1: passed the limit script_steps (20000)"));
  for (int tick = 0; tick < 5; ++tick) {
    EXPECT_EQ(game.tick(), expected);
    EXPECT_EQ(game.error_messages(), message);
  }
}

INSTANTIATE_TEST_SUITE_P(Sandbox, RunawayScript, testing::ValuesIn(kRunaways),
                         [](const auto& each) { return std::string(each.param.name); });

TEST(Sandbox, ALoopIsStoppedOnTheThousandthCallToo) {
  Game game = running_task("while true do pcall(function() while true do end end) end", with_budgets(5000));
  for (int tick = 0; tick < 1000; ++tick) ASSERT_EQ(game.tick(), "!budget_exceeded");
}

TEST(Sandbox, TheStepBudgetIsExactWhetherOrNotTheLoopIsCompiled) {
  Game game = running_task("for i = 1, bb:get('turns') do end bb:emit('done')", with_budgets(10000));
  for (int round = 0; round < 100; ++round) {
    ASSERT_EQ(game.set("{turns: 9999}"), "done");
    ASSERT_EQ(game.set("{turns: 10000}"), "!budget_exceeded");
  }
}

TEST(Sandbox, EndlessRecursionIsABudgetErrorThatPcallCannotCatch) {
  for (const char* call : {"f()", "pcall(f)", "xpcall(f, f)", "g()", "tostring(t)"}) {
    Game game = running_task(
        std::string("local function f() return 1 + f() end local function g() pcall(g) end "
                    "local t = setmetatable({}, {__tostring = function(t) return tostring(t) end}) ") +
        call + " bb:emit('escaped')");
    for (int tick = 0; tick < 5; ++tick) ASSERT_EQ(game.tick(), "!budget_exceeded") << call;
    EXPECT_TRUE(holds(game.error_messages(), "s.lua:1: recursed"));
  }
}

TEST(Sandbox, BudgetsApplyAtLoad) {
  EXPECT_TRUE(holds(problems_of("\nwhile true do end"), "s.lua:2:1: error: budget_exceeded"));
  EXPECT_TRUE(holds(problems_of("local function f() f() end f()"), "budget_exceeded: recursed"));
  EXPECT_TRUE(holds(
      load_problems({{"s.lua", "local t = {} for i = 1, 1e9 do t[i] = {} end"}}, with_budgets(1e9, 4 << 20)),
      "budget_exceeded: passed the limit script_bytes"));
}

TEST(Sandbox, RunningOutOfMemoryFailsOneNodeAndLeavesNothingBehind) {
  for (const char* body : {"local s = 'x' while true do s = s .. s end",
                           "pcall(function() local s = 'x' while true do s = s .. s end end)",
                           "local t = {} for i = 1, 1e9 do t[i] = i end", "local t while true do t = {t} end",
                           "local f while true do local g = f f = function() return g end end"}) {
    Game game({{"s.lua", task("T", std::string("if bb:id() == 1 then ") + body +
                                       " end bb:emit('fine', {s = ('x'):rep(1e6):sub(-1)})")},
               {"t.json", tree_file("T")}},
              with_budgets(1e9, 8 << 20));
    EXPECT_EQ(game.tick(spawning(1, 2, "t")), R"(!budget_exceeded; 2: fine{"s":"x"})") << body;
    for (int tick = 0; tick < 3; ++tick)
      EXPECT_EQ(game.tick(), R"(!budget_exceeded; 2: fine{"s":"x"})") << body;
    EXPECT_TRUE(holds(game.error_messages(), "passed the limit script_bytes (8388608)"));
    EXPECT_LT(game.world().library()->scripts->memory_bytes(), 6 << 20);
  }
}

TEST(Sandbox, MemoryJustUnderTheCapIsGranted) {
  const std::string fill =
      "local t = {} for i = 1, bb:get('blocks') do t[i] = ('x'):rep(65000) .. i end return #t";
  EXPECT_EQ(result_of(fill, "{blocks: 220}", with_budgets(1e9, 16 << 20)), "220");
  EXPECT_TRUE(holds(result_of(fill, "{blocks: 265}", with_budgets(1e9, 16 << 20)), "script_bytes"));
}

TEST(Sandbox, ALeakAcrossCallsIsReportedAndCleared) {
  Game game =
      scripted("Parallel[Leak, Count]",
               "local hoard = {}\n" + task("Leak", "hoard[#hoard + 1] = ('x'):rep(30000) .. bb:tick()") +
                   task("Count", "bb:set('n', bb:get('n', 0) + 1)"),
               with_budgets(1e6, 2 << 20));
  int faults = 0;
  for (int tick = 0; tick < 300; ++tick) {
    faults += game.tick() == "!budget_exceeded";
    ASSERT_LT(game.world().library()->scripts->memory_bytes(), 2200000U);
  }
  EXPECT_GT(faults, 2);
  EXPECT_LT(faults, 10);
  EXPECT_EQ(game.vars(), R"({"n":300})");
}

TEST(Sandbox, GarbageDoesNotCountAgainstTheCap) {
  EXPECT_EQ(
      result_of(
          "local kept = ('k'):rep(2e6) for i = 1, 2000 do local _ = ('x'):rep(1e5) .. i end return #kept",
          "{}", with_budgets(1e9, 8 << 20)),
      "2000000");
}

TEST(Sandbox, MemoryRefusedInsideAHostCallIsABudgetError) {
  Game game =
      scripted("Sequence[Store, Selector[Hoard, next]]",
               task("Store", "local t = {} for i = 1, 100000 do t[i] = i end bb:set('list', t) return true") +
                   task("Hoard", "local t = {} for i = 1, 100 do t[i] = bb:get('list') end return true"),
               with_budgets(1e9, 8 << 20));
  EXPECT_EQ(game.idle(2), "next !budget_exceeded|next !budget_exceeded");
}

TEST(Sandbox, OnlySafeNamesExist) {
  EXPECT_EQ(
      result_of("local names = {} for name in pairs(_G) do names[#names + 1] = name end "
                "return table.concat(names, ' ')"),
      "TaskRegistry _G _VERSION assert bit brainyard error getmetatable ipairs load loadstring math next os "
      "pairs pcall print rawequal rawget rawlen rawset require select setmetatable string table tonumber "
      "tostring type unpack utf8 xpcall");
  EXPECT_EQ(result_of("return os.execute, os.getenv, os.date, string.dump, ('').dump, load('return io')()"),
            "nil,nil,nil,nil,nil,nil");
  EXPECT_TRUE(holds(result_of("require 'ffi'"), "module 'ffi' not found"));
  EXPECT_TRUE(holds(result_of("return load('\\27LJ\\2')"), "not bytecode"));
}

TEST(Sandbox, GlobalsAndLibrariesAreReadOnlyAfterLoading) {
  for (const char* write :
       {"counter = 1", "local a; a, counter = 1, 2", "function counter() end", "_G.counter = 1",
        "rawset(_G, 'counter', 1)", "load('counter = 1')()", "math.pi = 3", "local s = string s.rep = nil",
        "rawset(table, 'x', 1)", "table.move({1}, 1, 1, 1, os)"}) {
    EXPECT_TRUE(holds(result_of(write), "s.lua:1: cannot set the global")) << write;
  }
  EXPECT_TRUE(
      holds(result_of("counter = 1"), "'counter' once scripts have loaded; use a local, or keep state in"));
  for (const char* write :
       {"table.insert(math, 1)", "setmetatable(_G, {})", "setmetatable(math, nil)",
        "getmetatable('').__index = nil", "bb.get = nil", "brainyard.task('Late', print)"}) {
    EXPECT_TRUE(holds(result_of(write), "s.lua:1: ")) << write;
  }
}

TEST(Sandbox, ScriptsMayAddToGlobalsAndLibrariesWhileLoading) {
  Game game = Game::with_agent("T", {{"a.lua", "Speed = 3 function string.twice(s) return s .. s end"},
                                     {"b.lua", task("T", "bb:emit(('go'):twice(), {speed = Speed})")}});
  EXPECT_EQ(game.tick(), R"(gogo{"speed":3})");
}

TEST(Sandbox, ReplacingALibraryFunctionDoesNotDisturbTheRuntime) {
  Game game = scripted("T", "string.format, string.sub, table.concat, type, math.floor = nil\n" +
                                task("T", "bb:emit(tostring(1e15), {x = {1}})"));
  EXPECT_EQ(game.tick(), R"(1000000000000000{"x":[1]})");
}

TEST(Determinism, PairsAndNextGoInAFixedOrder) {
  const std::string table =
      "local t = {e = 1, b = 1, [10] = 1, a = 1, [true] = 1, [-1.5] = 1, [false] = 1, [2] = 1, "
      "[brainyard.id('9007199254740993')] = 1, [1e300] = 1} local out = '' ";
  const std::string order = "-1.5 2 10 9007199254740993 1e+300 a b e false true ";
  EXPECT_EQ(result_of(table + "for k in pairs(t) do out = out .. tostring(k) .. ' ' end return out"), order);
  EXPECT_EQ(
      result_of(table + "for k in next, t do out = out .. tostring(k) .. ' ' t[k] = nil end return out"),
      order);
  EXPECT_EQ(result_of(table + "return next(t, 'a'), next(t, true), next({})"), "b,nil,nil");
}

TEST(Determinism, TablesAsKeysGoInTheOrderStored) {
  EXPECT_EQ(
      result_of(
          "local t, out = {[{n = 0}] = 1}, '' for n = 1, 9 do t[{n = n}] = 1 end rawset(t, {n = 10}, 1) "
          "for k in pairs(t) do out = out .. k.n end return out"),
      "012345678910");
}

TEST(Determinism, PairsSkipsWhatIsRemovedOnTheWay) {
  EXPECT_EQ(result_of("local t, out = {a = 1, b = 2, c = 3}, '' for k in pairs(t) do t.b = nil out = out .. "
                      "k end return out"),
            "ac");
}

TEST(Determinism, NothingPrintsAnAddress) {
  EXPECT_EQ(result_of("return tostring({}), tostring(print), tostring(type), tostring(bb), "
                      "('%p %5p %s %q'):format({}, 'text', print, {})"),
            R"(table,function,function,cdata,table string function "table")");
  EXPECT_TRUE(holds(result_of("error({})"), "s.lua:1: raised an error that is a table value"));
}

TEST(Determinism, WeakTablesKeepTheirEntries) {
  EXPECT_EQ(
      result_of(
          "local t = setmetatable({{}}, {__mode = 'v'}) for i = 1, 300000 do t.junk = {} end return t[1]"),
      "table");
}

TEST(Determinism, FreshVmsGiveTheSameReply) {
  const std::string body =
      "local t = {a = 1, b = 1, c = 1, d = 1, e = 1} for k in pairs(t) do bb:emit(k) end "
      "bb:emit(tostring({}), t) bb:set('bad', {a = print, b = print, c = {[1.5] = 1}})";
  for (int vm = 0; vm < 10; ++vm) {
    Game game = running_task(body);
    EXPECT_EQ(game.tick(), R"(a b c d e table{"a":1,"b":1,"c":1,"d":1,"e":1} !script_error)");
    EXPECT_TRUE(holds(game.error_messages(), "the value.a is a function"));
  }
}

TEST(Determinism, ArithmeticIsTheSameColdAndCompiled) {
  Game game({{"s.lua", task("T", R"(
    local x, zero, nan, n = bb:get("x"), bb:get("zero"), 0 / bb:get("zero"), #bb:get("three")
    local whole, part = math.modf(-math.huge * x)
    bb:emit(table.concat({ tostring(1 / -(n - 3)), tostring(1 / ((n - 3) * -1)), tostring(math.min(nan, x)),
      tostring(math.max(x, nan)), tostring(1 / math.min(zero, -zero)), tostring(whole), tostring(part),
      tostring((-math.huge * x) ^ 0.5), tostring(-n % 3), tostring(x % -math.huge) }, " "),
      { a = x ^ 2, b = math.pow(x, 2), c = x ^ 3, d = x ^ -7, e = 2 ^ x, f = x ^ n, g = x ^ 0.5, h = x % 0.1,
        i = math.log(x, 3), j = math.fmod(x, 0.1), k = math.exp(x), l = math.ldexp(x, n), m = x / 10 }))")},
             {"t.json", tree_file("T")}});
  game.tick(spawning(1, 1500, "t", "{x: 2.759, zero: 0, three: 'abc'}"));
  ASSERT_EQ(game.error_messages(), "");
  std::set<std::string> outcomes;
  for (const auto& [agent, outcome] : outcome_by_agent(game.output())) outcomes.insert(outcome);
  EXPECT_EQ(outcomes.size(), 1U) << *outcomes.begin() << "\n" << *outcomes.rbegin();
}

TEST(Determinism, RandomIsTheAgentsOwnStream) {
  const Files files{{"s.lua", task("T",
                                   "math.randomseed(7) bb:emit('r', {a = math.random(), b = bb:random(1000), "
                                   "c = math.random(5, 5)})")},
                    {"t.json", tree_file("T")}};
  Game crowd(files);
  Game alone(files);
  crowd.tick(spawning(1, 9, "t"));
  alone.tick(spawning(9, 9, "t"));
  EXPECT_EQ(outcome_by_agent(crowd.output())[9], outcome_by_agent(alone.output())[9]);
  EXPECT_NE(outcome_by_agent(crowd.output())[9], outcome_by_agent(crowd.output())[8]);
  EXPECT_TRUE(holds(outcome_by_agent(alone.output())[9], R"("c":5)"));
}

TEST(Ids, AreExactComparableAndUsableAsKeys) {
  EXPECT_EQ(
      result_of(
          "local a, b, c = bb:get('a'), bb:get('b'), bb:get('c') "
          "return a == bb:get('a'), a == b, a == 2^53, a < b, b <= a, c < a, c < -2^53, a > 2^53, 5 < a, "
          "a < math.huge, ({[a] = 'key'})[bb:get('a')], 'id ' .. a .. b, ('%d %x %s %d'):format(b, b, a, c), "
          "math.type(a), a == brainyard.id('9007199254740993'), a ~= nil",
          "{a: 9007199254740993, b: 18446744073709551615, c: -9007199254740993}"),
      "true,false,false,true,false,true,true,true,true,true,key,id 900719925474099318446744073709551615,"
      "18446744073709551615 ffffffffffffffff 9007199254740993 -9007199254740993,integer,true,true");
  EXPECT_TRUE(holds(result_of("return bb:get('a') + 1", "{a: 9007199254740993}"),
                    "s.lua:1: an id beyond 2^53 is opaque"));
}

TEST(Ids, ComeBackDigitForDigit) {
  Game game(
      {{"s.lua", task("T", "bb:emit('e', {me = bb:id(), threat = {[bb:get('target')] = bb:get('target')}})")},
       {"t.json", tree_file("T")}});
  EXPECT_EQ(
      game.tick("{spawn: [{agent: 18446744073709551615, tree: 't', vars: {target: 9007199254740993}}]}"),
      R"(18446744073709551615: e{"me":18446744073709551615,"threat":{"9007199254740993":9007199254740993}})");
}

TEST(Ids, EveryDigitOfASmallerIntegerIsPrinted) {
  EXPECT_EQ(
      result_of("local n = bb:get('n') return n, 'k' .. n, table.concat({n}), ('%s'):format(-n), 0.1, 3",
                "{n: 9007199254740991}"),
      "9007199254740991,k9007199254740991,9007199254740991,-9007199254740991,0.1,3");
}

}  // namespace
}  // namespace brainyard::test
