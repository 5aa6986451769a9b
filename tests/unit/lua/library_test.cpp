// The rewritten language and its library, mostly against plain LuaJIT.
#include <cstdio>
#include <lua.hpp>
#include <memory>
#include <random>
#include <stdexcept>

#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

std::string stock_result_of(const std::string& body) {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
  luaL_openlibs(state.get());
  static_cast<void>(
      luaL_dostring(state.get(), (kJoined + "return joined((function() " + body + " end)())").c_str()));
  std::size_t size = 0;
  const char* text = lua_tolstring(state.get(), -1, &size);
  return {text, size};
}

void expect_as_stock(std::initializer_list<const char*> bodies) {
  for (const char* body : bodies) EXPECT_EQ(result_of(body), stock_result_of(body)) << body;
}

TEST(Rewriting, KeepsTheMeaningOfOperators) {
  expect_as_stock({
      "local a, b = 2, 3 return a^b^a, -a^a, a^-b, (a)^(b), a^b*a, not a^b, '2'^a, 1 .. a^b .. 2",
      "local a, b = 'x', 'y' return a..b..a, a .. 1 + 2, a < b, a..b<b..a, a==b or(a)..b",
      "local function two() return 2, 3 end return two()^two(), two() .. two(), two() < two()",
      "local m = {__pow = function() return 'pow' end, __concat = function(a, b) return type(a) .. type(b) "
      "end, "
      "__lt = function() return true end} local t = setmetatable({}, m) return t^2, 2^t, t .. 1, 'a' .. t, t "
      "< t",
      "local t, k = {}, 'k' t[k], t[k .. k] = 1, 2 t[ [[long]] ] = t[k] return t.k, t.kk, t.long, "
      "({[k]=5}).k",
  });
}

TEST(Rewriting, KeepsTheMeaningOfStatements) {
  expect_as_stock({
      "local n = 0 repeat local m = n n = n + 1 until m >= 3 return n",
      "local n = 0 for i = 1, 5 do if i % 2 == 0 then goto skip end n = n + i ::skip:: end return n",
      "local n = 0 while true do(function() n = n + 1 end)() if n > 2 then break end end return n",
      "local t = {n = 1} function t:add(...) return self.n + select('#', ...), ... end return t:add(nil, "
      "nil)",
      "local goto = 1 --[==[ while ]] do ]==] return goto, 'do -- end \\' ^', [=[a ^ ]] b]=], 0x1p4, 1e+2, "
      ".5",
      "local 速度 = 3 return 速度, 'a\\z\n   b', 'c\\\nd'",
  });
}

TEST(Rewriting, AcceptsWhatOnlyLaterLuasDo) {
  EXPECT_EQ(result_of("; for i = 1, 3 do ; break ; error('not reached') end ;; return 1;"), "1");
}

TEST(Library, StringsBehaveAsInLuaJit) {
  expect_as_stock({
      "local s = 'Hello' return s:sub(2), s:sub(-3, -2), s:upper(), s:lower(), s:reverse(), s:len(), "
      "s:byte(1, -1)",
      "return ('ab'):rep(3), ('ab'):rep(2, '-'), ('ab'):rep(-1), string.rep(1, 2), string.char(72, 105), "
      "('a'):byte(9)",
      "return ('%5d|%-5s|%05.1f|%x|%q|%%|%c|%g|%5.2s|'):format(3, 'a', 2.55, 255, 'a\\n\"', 65, 1e20, 'xyz')",
      "return ('%s %s %d'):format(nil, setmetatable({}, {__tostring = function() return 'own' end}), '7')",
      "return ('a.b'):find('.', 1, true), ('abc'):find('c', -1), ('abc'):find('', 10), "
      "('abc'):find('(b)(c)')",
      "return ('a)b'):find(')'), ('k=v'):match('(%w+)=(%w+)')",
      "local out = '' for k, v in ('a=1, b=2'):gmatch('(%w)=(%d)') do out = out .. v .. k end return out",
      "return ('$a $b'):gsub('%$(%w)', {a = 1}), ('abc'):gsub('%w', '%0%%', 2), ('abc'):gsub('', '-')",
      "return ('a b'):gsub('%w', function(c) return c == 'a' and (c:gsub('a', 'xx')) end)",
      "return tonumber('0x10'), tonumber('z', 36), tonumber('1e1'), tonumber('x'), tonumber({})",
  });
}

TEST(Library, CompiledSlicesEqualInterpretedOnes) {
  const std::string body =
      "local out = {} for round = 1, 3 do for i = -8, 12 do for j = -8, 12 do "
      "out[#out + 1] = ('abcdef'):sub(i, j) .. (('abcdef'):byte(j) or '-') end end end "
      "return table.concat(out, ' ')";
  EXPECT_EQ(result_of(body), stock_result_of("jit.off() " + body));
}

TEST(Library, RandomPatternsMatchAsInLuaJit) {
  constexpr const char* kPieces[] = {
      "a", "b", ".",  "%a",   "%d",  "%S", "%p", "[ab]", "[^a]", "[a-c1]", "[]]",    "*",     "+", "-", "?",
      "(", ")", "()", "(a*)", "(.)", "^",  "$",  "%1",   "%(",   "%b()",   "%f[%w]", "[%d-]", "%", "["};
  std::mt19937 random(1);
  std::string cases;
  for (int i = 0; i < 1500; ++i) {
    std::string subject;
    std::string pattern;
    for (auto size = random() % 9; size > 0; --size) subject += "aaabb1 ()]"[random() % 10];
    for (auto size = random() % 5 + 1; size > 0; --size) pattern += kPieces[random() % std::size(kPieces)];
    cases.append("{'").append(subject).append("','").append(pattern).append("'},");
  }
  const std::string body =
      "local out = {} local function try(ok, ...) return ok and joined(...) or 'error' end "
      "local function swap(s, p) return s:gsub(p, joined), s:gsub(p, '<%1>') end "
      "local function all(s, p) local t = '' for a, b in s:gmatch(p) do t = t .. joined(a, b) end "
      "return t end for i, c in ipairs{" +
      cases +
      "} do local s, p = c[1], c[2] "
      "out[i] = joined(s, p, try(pcall(s.find, s, p)), try(pcall(s.match, s, p, 2)), "
      "try(pcall(swap, s, p)), try(pcall(all, s, p))) end return table.concat(out, '\\n')";
  EXPECT_EQ(result_of(body), stock_result_of(body));
}

TEST(Library, TablesAndMathBehaveAsInLuaJit) {
  expect_as_stock({
      "local t = {1, 2} table.insert(t, 3) table.insert(t, 1, 0) return table.remove(t, 2), table.remove(t), "
      "unpack(t)",
      "return table.concat({1, 'a', 2.5}, '-'), table.concat({1, 2, 3}, '', 2), table.maxn({[7] = 1}), "
      "unpack({1}, 0, 4)",
      "local t = {5, 2, 9, 1, 7} table.sort(t) local s = table.concat(t) table.sort(t, function(a, b) return "
      "a > b end) "
      "return s, unpack(t)",
      "return unpack(table.move({1, 2, 3}, 1, 3, 2))",
      "return table.foreach({a = 1}, function(k, v) return k .. v end), table.foreachi({4}, math.max)",
      "return math.min(3), math.min(3, '2'), math.max(1, 3, 2), math.max(1, 2, 3, 9, 4), math.fmod(-7, 3), "
      "math.pow(2, 10), math.atan(1), bit.bxor(5, 3), math.modf(-2.5)",
      "return pcall(error, 'x', 0), select(2, pcall(error, {})) ~= nil, xpcall(error, string.upper, 'y', 0)",
  });
}

TEST(Library, SortIsStableAndSurvivesABadComparison) {
  EXPECT_EQ(result_of("local t = {'b1', 'a1', 'b2', 'a2', 'b3', 'a3'} "
                      "table.sort(t, function(a, b) return a:byte() < b:byte() end) return table.concat(t)"),
            "a1a2a3b1b2b3");
  EXPECT_EQ(result_of("local t = {3, 1, 2, 5, 4} table.sort(t, function() return true end) table.sort(t) "
                      "return unpack(t)"),
            "1,2,3,4,5");
}

TEST(Library, HasWhatLua53ScriptsExpect) {
  EXPECT_EQ(
      result_of(
          "local t = table.pack(1, nil) return t.n, math.type(1), math.type(1.5), math.type('1'), "
          "math.tointeger(2.5), math.maxinteger, math.atan(1, 0) * 2 == math.pi, table.unpack(t, 1, t.n)"),
      "2,integer,float,nil,nil,9007199254740992,true,1,nil");
  EXPECT_EQ(
      result_of("local s, out = 'a狼😀', '' for at, code in utf8.codes(s) do out = out .. at .. ':' .. code "
                ".. ' ' end "
                "return out, utf8.len(s), utf8.char(97, 0x72FC, 0x1F600) == s, utf8.offset(s, 3), "
                "utf8.offset(s, -1), utf8.offset(s, 0, 3), utf8.offset(s, 5), s:match(utf8.charpattern, 2), "
                "utf8.codepoint(s, 2), utf8.len('a\\xff')"),
      "1:97 2:29436 5:128512 ,3,true,5,5,2,nil,狼,29436,nil,2");
  EXPECT_EQ(
      result_of(
          "for k in pairs(setmetatable({}, {__pairs = function() return ipairs{7} end})) do return k end"),
      "1");
}

TEST(Library, ClocksGiveGameTime) {
  Game game =
      running_task("bb:emit('at', {clock = os.clock(), time = os.time(), now = bb:now(), tick = bb:tick()})");
  EXPECT_EQ(game.tick("{time: 12.5}"), R"(at{"clock":12.5,"now":12.5,"tick":1,"time":12})");
}

TEST(Library, ItsErrorsNameTheScriptsLine) {
  EXPECT_TRUE(holds(result_of("\n\nreturn ('x'):rep({})"), "s.lua:3: bad argument #2 to 'rep'"));
  EXPECT_TRUE(holds(result_of("\nreturn table.concat({{}})"), "s.lua:2: invalid value (table) at index 1"));
  EXPECT_TRUE(holds(result_of("\nreturn select(2, pcall(pairs))"), "s.lua:2: bad argument #1 to 'pairs'"));
}

TEST(Library, LoadCompilesTextInAGivenEnvironment) {
  EXPECT_EQ(result_of("local env = {x = 2} load('y = x ^ 3', 'name', 't', env)() return env.y, load('1 +')"),
            "8,nil,(load):1: expected an expression, but found '1'");
}

std::string project_file(const char* path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path, "rb"), std::fclose);
  if (!file) throw std::runtime_error("run the tests from the project's root");
  std::string text;
  for (int c = 0; (c = std::fgetc(file.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

TEST(Examples, TheManualsScriptsRunAsPrinted) {
  const std::string manual = project_file("docs/reference/lua.md");
  std::string script;
  for (std::size_t at = 0; (at = manual.find("```lua\n", at)) != std::string::npos;) {
    at += 7;
    script += manual.substr(at, manual.find("```", at) - at);
  }
  EXPECT_EQ(problems_of(script), "");
  Game game = scripted("Sequence[Retry{times: 2}[Loot(chest -> gold)], spend(gold)]", script);
  EXPECT_EQ(game.set("{chest: 4, hp: 9}"), R"(open#1{"chest":4,"quietly":false})");
  EXPECT_EQ(game.answer(1, false), R"(open#2{"chest":4,"quietly":false})");
  EXPECT_EQ(game.answer(2, true, "[30]"), R"(spend{"gold":30})");
  EXPECT_EQ(game.tick("{control: [{agent: 1, tree: 'coward'}]}"), "flee");
  EXPECT_EQ(game.set("{hp: 8}"), "flinch flee");
}

TEST(Examples, AMonsterWalksUpAndAttacks) {
  Game game =
      scripted("Sequence[GetHp(-> left), MoveToTarget(target), Attack{damage: 15}(target), report(left)]",
               project_file("scripts/monster.lua"));
  EXPECT_EQ(game.set("{hp: 40}"), "");
  EXPECT_EQ(game.set("{target: 9}"), R"(move_to#1{"speed":3,"target":9})");
  EXPECT_EQ(game.answer(1), R"(attack{"damage":15,"target":9} report{"left":40})");
}

TEST(Examples, VectorsWorkOnListsAndMaps) {
  const std::string source = project_file("scripts/lib/vector.lua");
  Game game = Game::with_agent(
      "T", {{"lib/vector.lua", source}, {"s.lua", "local v = require 'vector'\n" + task("T", R"(
    bb:emit("v", { add = v.add({1, 2}, {x = 1, y = 1, z = 1}), sub = v.sub({x = 1, y = 2}, {1, 1}),
      cross = v.cross({1, 0}, {0, 1}), far = v.distance({0, 0}, {3, 4}), unit = v.normalize({0, 5}),
      zero = v.normalize({0, 0}), step = v.towards({0, 0}, {0, 4}, 1), past = v.towards({0, 0}, {0, 4}, 9),
      turned = v.rotate(v.scale({1, 0}, 2), math.pi / 2)[2], right = v.angle({1, 0}, {0, 2}) == math.pi / 2 }))")}});
  EXPECT_EQ(game.tick(), R"(v{"add":[2,3,1],"cross":[0,0,1],"far":5,"past":[0,4],"right":true,"step":[0,1],)"
                         R"("sub":{"x":0,"y":1},"turned":2,"unit":[0,1],"zero":[0,0]})");
}

}  // namespace
}  // namespace brainyard::test
