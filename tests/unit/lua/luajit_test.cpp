// Code that some version of LuaJIT compiles wrongly, or crashes on.
#include <cmath>

#include "core/lua/self_test.hpp"
#include "core/maths/maths.hpp"
#include "core/value/text.hpp"
#include "tests/support/ticks.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

struct Miscompiled {
  const char* name;
  const char* body;   // Of a function of `n`, which is called with each of 1 to 30.
  const char* right;  // An expression of `n`.
};

constexpr Miscompiled kMiscompiled[] = {
    {"MaxOfThree", "local r for i = 1, 40 do r = math.max(i % 3 == 0 and '7' or 7, 9, 1) end return r", "9"},
    {"MethodOfNilInAFor", "if n < 0 then local _ for _ in (nil):foo() do end end return 1", "1"},
    {"NilInAFor", "if n < 0 then local _ for _ in nil do end end return 1", "1"},
    {"SelectWithText",
     "local choose = select local function pick(i, ...) local r for _ = 1, 40 do r = choose(i, ...) end "
     "return r end "
     "return pick('2', 10, 20, 30)",
     "20"},
    {"VarargConcat",
     "local v, r = setmetatable({}, {__concat = function(...) local _, other = ... return other end}) "
     "for _ = 1, 40 do r = '' .. '' .. v end return r == v",
     "true"},
    {"VarargInALoop",
     "local function upto(...) local c = 0 for i = 1, 40 do local most = ... if i <= most then c = c + 1 end "
     "end "
     "return c end return upto(n, 0)",
     "n"},
    {"ListAfterARehash",
     "local r = 0 for i = 1, 60 do local t = {1, 2, 3} t[1], t[2] = nil t[3] = i t.a = 1 t.b = 2 r = r + "
     "t[3] end return r",
     "1830"},
    {"FieldThatChangesType",
     "local last, c = {seen = false}, 0 for i = 1, 200 do if last.seen then c = c + 1 end "
     "local t = {seen = true} if i < n then t.seen = false end last = t end return c",
     "200 - n"},
    {"ItemReadBeforeItsListGrows",  // A short list would stay where it is.
     "local lists, r = {}, 0 for i = 1, 60 do lists[i] = {} for k = 1, 32 do lists[i][k] = i end end "
     "for i = 1, 60 do local t = lists[i] local first = t[1] t[33] = 0 r = r + first end return r",
     "1830"},
    {"ItemPastTheEndOfANewList",
     "local function mark(t, most) local last "
     "for i = 1, most do t[i] = i last = t t = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10} end return last[most] end "
     "local long = {} for i = 1, 60 do long[i] = i end for _ = 1, n do mark(long, 10) end "
     "return mark(long, 25)",
     "25"},
    {"NanLimit",
     "local c, l = 0, {} for i = 1, 60 do l[i] = i >= n and i < n + 5 and 0 / 0 or 1 end "
     "for i = 1, 60 do for _ = 1, l[i] do c = c + 1 end end return c",
     "55"},
    {"NanStart",
     "local c, l = 0, {} for i = 1, 60 do l[i] = i >= n and i < n + 5 and 0 / 0 or 1 end "
     "for i = 1, 60 do for _ = l[i], 1 do c = c + 1 end end return c",
     "55"},
    {"NanKey",
     "local keys, t = {}, {} for i = 1, 60 do keys[i] = i + 0.5 end keys[50] = 0 / 0 "
     "return select(2, pcall(function() for i = 1, 60 do t[keys[i]] = 1 end end))",
     "'s.lua:1: table index is NaN'"},
    {"MinusZeroKey", "local r for _ = 1, 60 do r = {} r[-0] = 1 end return 1 / next(r)", "1 / 0"},
    {"MetatableSetToNil",
     "local r = 0 for i = 1, 60 do local t = setmetatable({}, nil) if i > 30 then r = r + (getmetatable(t) "
     "and 1 or 2) end end "
     "return r",
     "60"},
};

class CompiledCode : public testing::TestWithParam<Miscompiled> {};

// Most of these faults depend on the turn at which a loop is compiled, so each `n` gets code of its own.
TEST_P(CompiledCode, GivesTheRightAnswer) {
  std::string script = "local cases = {";
  for (int n = 1; n <= 30; ++n) script += std::string("function(n) ") + GetParam().body + " end, ";
  script += "} " + task("T", std::string("for n, case in ipairs(cases) do local got = case(n) if got ~= ") +
                                 GetParam().right +
                                 " then bb:emit('wrong', {n = n, got = got}) end end bb:emit('done')");
  EXPECT_EQ(scripted("T", script).idle(3), "done|done|done");
}

INSTANTIATE_TEST_SUITE_P(LuaJit, CompiledCode, testing::ValuesIn(kMiscompiled),
                         [](const auto& each) { return std::string(each.param.name); });

TEST(LuaJit, AStackOverflowIsBlamedOnTheTaskWhetherOrNotItIsCompiled) {
  for (const bool compiled : {true, false}) {
    LoadOptions options;
    options.compile_lua = compiled;
    Game game = scripted("T", "local function f(n) return n + f(n + 1) end\n" + task("T", "f(1)"), options);
    for (int tick = 0; tick < 3; ++tick) {
      game.tick();
      EXPECT_TRUE(holds(game.error_messages(), "s.lua:2: recursed"));
    }
  }
}

// The strings leave used memory behind for the ids' objects.
TEST(LuaJit, ANegativeIdThatCompiledCodeMakesKeepsItsValue) {
  Game game(
      {{"s.lua",
        task("T", "local _ = ('x'):rep(bb:id() % 9) .. bb:id() .. bb:tick() bb:set('copy', bb:get('id'))")},
       {"t.json", tree_file("T")}});
  game.tick(spawning(1, 500, "t"));
  for (std::int64_t round = 0; round < 10; ++round) {
    const auto id_of = [&](std::int64_t agent) { return -Value::kMaxExactInteger - 1000 * round - agent; };
    std::string sets;
    for (int agent = 1; agent <= 500; ++agent) {
      sets += agent == 1 ? "{agent: " : ", {agent: ";
      sets += std::to_string(agent) + ", vars: {id: " + std::to_string(id_of(agent)) + "}}";
    }
    game.tick("{set: [" + sets + "]}");
    for (int agent = 1; agent <= 500; ++agent)
      ASSERT_EQ(to_json(game.world().inspect(agent)->vars.field("copy")), std::to_string(id_of(agent)));
  }
}

TEST(LuaJit, TheLibraryInUsePassesTheSelfTest) { EXPECT_EQ(lua::luajit_fault(), ""); }

TEST(Joining, FollowsLuasRules) {
  EXPECT_EQ(
      result_of(
          "local v = setmetatable({}, {__concat = function(a, b) "
          "return '<' .. (type(a) == 'table' and 'v' or a) .. (type(b) == 'table' and 'v' or b) .. '>' end}) "
          "local function two() return 'x', 'y' end "
          "return 1 .. 2 + 3 .. 2 ^ 3, 'a' .. 'b' .. v .. 'c' .. 'd', 'a' .. two(), 'a' .. 'b' == 'a' .. "
          "'b', "
          "1 .. 2 .. 3 .. 4 .. 5 .. 6 .. 7 .. 1e15, ('a' .. 'b'):upper() .. #'abc', nil or 'p' .. 'q'"),
      "158,ab<vcd>,ax,true,12345671000000000000000,AB3,pq");
  EXPECT_TRUE(holds(result_of("local function f(x)\n return 'a' .. x end\n f()"),
                    "s.lua:2: attempt to concatenate a nil value"));
}

TEST(Rewriting, ATableMayBeACallsOnlyArgument) {
  EXPECT_EQ(
      result_of("local function first(t) return t[1] end return first{7}, first\n{{8}}[1], #{first{1}, {}}"),
      "7,8,2");
}

TEST(Maths, LuaAndExpressionsGiveTheSameFixedBits) {
  // The C library gives another last digit for each of these.
  const std::pair<std::string, std::string> cases[] = {
      {"math.sin(0.259)", "0.2561140335348204"},
      {"math.cos(0.013)", "0.999915501190035"},
      {"math.tan(0.08)", "0.08017110470807255"},
      {"math.exp(0.019)", "1.019181648617408"},
      {"math.log(0.149)", "-1.9038089730366778"},
      {"math.log10(0.054)", "-1.2676062401770316"},
      {"math.asin(0.022)", "0.022001775053300456"},
      {"math.acos(0.08)", "1.4907107467612377"},
      {"0.71^1.7", "0.5586492149739913"},
      {"(0.71)^1.7", "0.5586492149739913"},
      {"math.atan2(0.12,3)", "0.039978687123290044"},
  };
  for (const auto& [formula, right] : cases) {
    const std::string wanted = "r{\"v\":" + right + "}";
    Game lua({{"s.lua", task("T", "bb:emit('r', {v = " + formula + "})")}, {"t.json", tree_file("T")}});
    lua.tick(spawning(1, 200, "t"));
    EXPECT_EQ(outcome_by_agent(lua.output())[1], wanted) << formula;
    EXPECT_EQ(outcome_by_agent(lua.output())[200], wanted) << formula;
    Game tree = Game::with_agent("Calculate{value: '" + formula + "'}(-> v)");
    tree.tick();
    EXPECT_EQ(tree.vars(), "{\"v\":" + right + "}") << formula;
  }
}

TEST(Maths, TheCLibrarysResultsCanBeChosenForAReleasedRecording) {
  const std::string script = task("T", "bb:emit('r', {v = math.sin(bb:get('x'))})");
  const auto sine = [&] { return scripted("T", script).set("{x: 0.259}"); };
  const std::string fixed = sine();
  {
    const maths::UseCLibrary released(true);
    const volatile double angle = 0.259;  // Or the compiler would work it out, in its own way.
    EXPECT_EQ(sine(), "r{\"v\":" + to_json(Value::number(std::sin(angle))) + "}");
  }
  EXPECT_EQ(sine(), fixed);
}

TEST(Maths, ExactResultsAreExact) {
  EXPECT_EQ(
      result_of(
          "local ten = 10 return ten ^ -5 == 1e-5, ten ^ 22 == 1e22, (ten - 1) ^ 0.5, math.log10(1000), "
          "math.log(8, 2), math.cos(0), math.log(-1), math.asin('2'), (-ten) ^ 0.5, 0 ^ -ten"),
      "true,true,3,3,3,1,nan,nan,nan,inf");
  EXPECT_TRUE(holds(result_of("return math.sin()"), "bad argument #1 to 'sin'"));
}

}  // namespace
}  // namespace brainyard::test
