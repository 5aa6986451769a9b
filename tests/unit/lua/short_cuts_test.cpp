// The fast ways between Lua and the engine must give what the slow ones would.
#include "core/lua/rewrite.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

TEST(ShortCuts, AScriptsOwnObjectMayBeNamedBb) {
  EXPECT_EQ(result_of("local function echo(self, ...) return self.name, select('#', ...), ... end "
                      "local bb = {name = 'own', get = echo, set = echo, entity = echo} "
                      "return joined(bb:get('hp')), joined(bb:get('hp', 2)), joined(bb:set('hp', nil)), "
                      "joined(bb:entity(7, 'hp'))"),
            "own,1,hp,own,2,hp,2,own,2,hp,nil,own,2,7,hp");
  EXPECT_TRUE(holds(result_of("local bb return bb:get('hp')"), "s.lua:1: attempt to index local 'bb'"));
}

TEST(ShortCuts, ACallsLastArgumentMayStandForSeveral) {
  Game game = scripted("T",
                       "brainyard.watch('k', function(bb) bb:emit('seen') end) "
                       "local function both() return nil, true end " +
                           task("T", "if bb:tick() == 2 then bb:set('k', both()) end"));
  EXPECT_EQ(game.idle(4), "||seen|");
}

TEST(ShortCuts, AScriptMayReplaceMathOrItsFunctions) {
  const std::string use = "local early = math.abs(-1) " + task("T", "bb:emit(early .. math.abs(-1))");
  EXPECT_EQ(scripted("T", use).tick(), "11");
  EXPECT_EQ(scripted("T", use + "math.abs = function() return 'f' end").tick(), "1f");
  EXPECT_EQ(scripted("T", "math = {abs = function() return 't' end} " + use).tick(), "tt");
  EXPECT_EQ(result_of("return load('return math.abs(1)', '', 't', {math = {abs = tostring}})() == '1'"),
            "true");
}

TEST(ShortCuts, NestedScopesHideOnlyTheirOwnKeys) {
  Game game = scripted(
      "Sequence[Scope{vars: {a: 1, b: 2}}[Scope{vars: {b: 3}}[Sequence[Show, Change, Show]]], Show]",
      task("Change", "bb:set('a', nil) bb:set('b', 30) bb:set('c', 40) return true") +
          task("Show", "bb:emit('e', {a = bb:get('a'), b = bb:get('b'), c = bb:get('c')}) return true"));
  EXPECT_EQ(game.tick("{shared: {c: 4}, set: [{agent: 1, vars: {a: 8, b: 9}}]}"),
            R"(e{"a":1,"b":3,"c":4} e{"b":30,"c":40} e{"a":8,"b":9,"c":40})");
}

TEST(ShortCuts, EntitiesReadTheSameAfterCollisionsReloadsAndRestarts) {
  const std::string reader = task("T",
                                  "local seen = '' for _, id in ipairs {0, -0, 1, 1025, 2^53, 5} do "
                                  "seen = seen .. tostring(bb:entity(id, 'hp')) .. '_' end bb:emit(seen)");
  Game game = scripted("T", reader);
  EXPECT_EQ(game.tick(), "nil_nil_nil_nil_nil_nil_");
  EXPECT_EQ(game.tick("{entities: [{ids: [0, 1025, 1, 9007199254740992], vars: {age: [9, 9, 9, 9], "
                      "hp: [1, 'two', false, 4]}}]}"),
            "1_1_false_two_4_nil_");
  EXPECT_EQ(game.tick("{forget: [0]}"), "nil_nil_false_two_4_nil_");
  ASSERT_TRUE(game.reload({{"t.json", tree_file("T")}, {"s.lua", task("U", "bb:get('age')") + reader}}));
  EXPECT_EQ(game.tick(), "nil_nil_false_two_4_nil_");
  game.restart();
  EXPECT_EQ(game.tick(), "nil_nil_false_two_4_nil_");
  EXPECT_TRUE(holds(result_of("return bb:entity(1.5, 'hp')"), "bb:entity needs an id, not 1.5"));
}

TEST(ShortCuts, AReadThatGoesIntoACommandKeepsItsValueWhateverLaterArgumentsDo) {
  Game game =
      scripted("T",
               "local function meddle(bb, depth) bb:set('pos', {depth, 0, 0}) "
               "  if depth > 0 then bb:emit('inner', {at = bb:get('pos'), z = meddle(bb, depth - 1)}) end "
               "  pcall(function() bb:emit('lost', {at = bb:get('pos'), z = error('no')}) end) end " +
                   task("T",
                        "bb:emit('outer', {at = bb:get('pos'), who = bb:get('who'), "
                        "  z = meddle(bb, bb:get('depth')), last = bb:entity(bb:get('who'), 'pos')})"));
  const std::string outer = R"(outer{"at":[1,2],"last":{"x":4,"y":5,"z":6},"who":18446744073709551000})";
  for (const int depth : {0, 2, 40}) {
    std::string expected;
    for (int inner = 1; inner <= depth; ++inner)
      expected += R"(inner{"at":[)" + std::to_string(inner) + ",0,0]} ";
    EXPECT_EQ(game.tick("{entities: [{ids: [18446744073709551000], vars: {pos: [{x: 4, y: 5, z: 6}]}}], "
                        "set: [{agent: 1, vars: {pos: [1, 2], who: 18446744073709551000, depth: " +
                        std::to_string(depth) + "}}]}"),
              expected + outer);
  }
}

TEST(ShortCuts, AnIdThatGoesIntoEntityMayNameNobodyOrBeNoId) {
  const std::string read = "return bb:entity(bb:get('who'), 'hp')";
  EXPECT_EQ(result_of(read, "{who: 18446744073709551000}"), "nil");
  EXPECT_TRUE(holds(result_of(read, "{who: [1, 2]}"), "bb:entity needs an id, not table"));
}

TEST(ShortCuts, AScriptsOwnEmitGetsWhatWasRead) {
  EXPECT_EQ(result_of("local own = {bb = {emit = function(_, _, args) return args.at[2] end}} "
                      "return own.bb:emit('e', {at = bb:get('pos')})",
                      "{pos: [1, 2]}"),
            "2");
}

bool borrows_its_list(const std::string& body) {
  NameTable keys;
  return holds(lua::rewrite("brainyard.task('T', function(bb, args, list) " + body + " end)", &keys).code,
               "__by_borrows(");
}

TEST(ShortCuts, OnlyAListThatCannotChangeOrEscapeIsLent) {
  for (const char* body : {"return #list", "return list[list[1]]", "for _, x in ipairs(list) do end"})
    EXPECT_TRUE(borrows_its_list(body)) << body;
  for (const char* body :
       {"return #list, list", "list[1] = 2", "list[1], x = 2, 3", "table.sort(list) return list[1]",
        "local copy = list return #list", "return function() return #list end", "return ipairs(list), #list",
        "local ipairs = keep for _ in ipairs(list) do end", "function list.f() end return #list"}) {
    EXPECT_FALSE(borrows_its_list(body)) << body;
  }
}

TEST(ShortCuts, ALentListHoldsNothingOfTheOneBefore) {
  Game game = scripted("T(list)",
                       "brainyard.task('T', function(bb, _, list) local text = #list .. ':' "
                       "for _, item in ipairs(list) do text = text .. item end "
                       "bb:emit(text .. tostring(list[3])) end)");
  EXPECT_EQ(game.set("{list: [1, 2, 3]}"), "3:1233");
  EXPECT_EQ(game.set("{list: [4]}"), "1:4nil");
  EXPECT_EQ(game.set("{list: [5, 'a', 6]}"), "3:5a66");
  EXPECT_EQ(game.set("{list: []}"), "0:nil");
  EXPECT_EQ(game.tick("{shared: {list: [7, 8]}, set: [{agent: 1, vars: {list: null}}]}"), "2:78nil");
}

TEST(ShortCuts, AFaultMidwayThroughAHotBatchFailsOnlyThatAgent) {
  Game game({{"s.lua", task("T",
                            "if bb:id() % 100 == 0 then bb:memory().x = 1 error('no') end "
                            "return bb:memory().x == nil")},
             {"t.json", tree_file("Sequence[T, done]")}});
  game.tick(spawning(1, 1000, "t"));
  EXPECT_EQ(game.output().command_count(), 990U);
  EXPECT_EQ(game.output().report.faults, 10U);
}

TEST(ShortCuts, AConstantCommandCountsAgainstTheLimitThatScriptsShare) {
  LoadOptions options;
  options.limits.agent_commands = 2;
  Game game({{"s.lua", task("T", "if bb:id() == 2 then bb:emit('a') end return true")},
             {"t.json", tree_file("Sequence[T, b, c]")}},
            options);
  game.tick(spawning(1, 3, "t"));
  EXPECT_EQ(game.output().command_count(), 6U);
  ASSERT_EQ(game.output().report.errors.size(), 1U);
  EXPECT_EQ(game.output().report.errors.front().agent, 2U);
}

}  // namespace
}  // namespace brainyard::test
