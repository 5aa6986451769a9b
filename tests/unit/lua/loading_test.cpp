// Script files: their encodings, their errors and warnings, and what they can define.
#include "core/lua/rewrite.hpp"
#include "tests/support/ticks.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

TEST(Loading, SyntaxThatLuaJitLacksSaysWhatToWrite) {
  const std::pair<const char*, const char*> cases[] = {
      {"local x = 7 // 2", "s.lua:1:13: error: LuaJIT has no '//' operator; write math.floor(a / b)"},
      {"f(a & b)", "bit.band"},
      {"x = {a | b}", "bit.bor"},
      {"x = ~a", "bit.bnot"},
      {"if a << 1 then end", "bit.lshift"},
      {"if a != b then end", "a ~= b"},
      {"x += 1", "a = a + b"},
      {"local x <const> = 1", "write a plain local"},
      {"local _ENV = {}", "no _ENV"},
      {"for i = 1, 2 do continue end", "goto next"},
      {"x = 1ULL", "brainyard.id"},
  };
  for (const auto& [source, advice] : cases) EXPECT_TRUE(holds(problems_of(source), advice));
}

TEST(Loading, ErrorsHaveTheirFileAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"if x then\n\nprint('狼')",
       "scripts/s.lua:3:11: error: expected 'end' to close the 'if' on line 1, but the file ends"},
      {"x = 1\ny = 'open", "s.lua:2:5: error: this string is not closed"},
      {"--[[ open", "s.lua:1:1: error: this long comment is never closed"},
      {"end, function()", "s.lua:1:1: error: expected the end of the file"},
      {"\n\ngoto nowhere", "s.lua:3:1: error: undefined label 'nowhere'"},
      {"\nlocal t\nprint(t.x)", "s.lua:3:1: error: attempt to index local 't'"},
      {"\nerror('no place', 0)", "s.lua:2:1: error: no place"},
      {"local __by_step = print", "reserved"},
      {"\x1bLJ\x02", "bytecode"},
  };
  for (const auto& [source, message] : cases) EXPECT_TRUE(holds(problems_of(source), message));
  EXPECT_TRUE(holds(problems_of("x = " + std::string(100000, '(')), "nested too deeply"));
}

TEST(Loading, ALongPathIsNamedInFull) {
  const std::string path = std::string(70, 'd') + "/狼 one.lua";
  EXPECT_TRUE(
      holds(load_problems({{path, "\nlocal x = nil + 1"}}), "scripts/" + path + ":2:1: error: attempt"));
  EXPECT_TRUE(holds(load_problems({{path, "\ngoto nowhere"}}), "scripts/" + path + ":2:1: error: undefined"));
}

TEST(Loading, EveryCutOfAScriptIsRewrittenOrRefused) {
  const std::string source =
      "local t = {[1] = 0x1p-2, 'a\\z b\\'', [==[x]==]} --[[c]] ::l:: for i = 1, #t do end";
  for (std::size_t size = 0; size <= source.size(); ++size) {
    const lua::Rewritten cut = lua::rewrite(source.substr(0, size));
    EXPECT_NE(cut.code.empty(), cut.diagnostics.empty()) << size;
  }
  EXPECT_FALSE(lua::rewrite(source).code.empty());
}

TEST(Loading, AnyOrdinaryEncodingReadsLikeACleanFile) {
  const std::string clean =
      "-- one\nbrainyard.task('T', function(bb)\n  bb:emit([[a\nb]])\n  error('here')\nend) -- end";
  const auto with_line_ends = [&](const std::string& end) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? end : std::string(1, c);
    return text;
  };
  std::string utf16 = "\xFF\xFE";
  for (const char c : with_line_ends("\r\n")) utf16 += {c, '\0'};
  for (const std::string& bytes : {clean, "\xEF\xBB\xBF" + clean, with_line_ends("\r\n"),
                                   with_line_ends("\r"), utf16, "#!/usr/bin/env lua " + clean}) {
    Game game = scripted("T", bytes);
    EXPECT_EQ(game.tick(), "a\nb !script_error");
    EXPECT_TRUE(holds(game.error_messages(), "tree t, node 1 (T): s.lua:5: here"));
  }
}

TEST(Loading, UnicodeSpacesAreSpacesExceptInStrings) {
  EXPECT_EQ(running_task("local\u00A0n\u3000=\u200B1\u00A0bb:emit('a\u00A0b' .. n)").tick(), "a\u00A0b1");
}

TEST(Loading, FilesRunInNameOrderAndLibOnlyWhenRequired) {
  Game game = Game::with_agent(
      "T", {{"b.lua", "Order = Order .. 'b' .. require('pack.tool').name require 'pack/tool'\n" +
                          task("T", "bb:emit(Order .. require('late'))")},
            {"a.lua", "Order = 'a'"},
            {"lib/pack/tool.lua", "Order = Order .. '!' return {name = ...}"},
            {"lib/late/init.lua", "return ' late'"},
            {"lib/unused.lua", "error('must not run')"},
            {".types/stub.lua", "error('must not run')"}});
  EXPECT_EQ(game.tick(), "abpack.tool late");
}

TEST(Loading, RequireExplainsWhatWentWrong) {
  EXPECT_TRUE(holds(problems_of("\nrequire 'a.b'"),
                    "s.lua:2:1: error: module 'a.b' not found: there is no lib/a/b.lua"));
  EXPECT_TRUE(
      holds(load_problems({{"s.lua", "require 'a'"}, {"lib/a.lua", "require 'a'"}}), "requires itself"));
  EXPECT_TRUE(holds(load_problems({{"s.lua", "require 'a'"}, {"lib/a.lua", "\nerror('x')"}}),
                    "lib/a.lua:2:1: error: x"));
}

TEST(Loading, ABadDefinitionIsRefusedWhereItStands) {
  const std::pair<const char*, const char*> cases[] = {
      {"brainyard.task(print)", "needs a name"},
      {"brainyard.task('', print)", "needs a name"},
      {"brainyard.task('T', {})", "'run' must be a function"},
      {"brainyard.task('T', {run = print, abrot = print})", "no field \"abrot\""},
      {"brainyard.task('T', {run = print, args = {speed = 3}})", "args must be a list"},
      {"brainyard.task('T', {run = print, args = {{name = 'a', type = 'flaot'}}})", "has the type \"flaot\""},
      {"brainyard.task('T', {run = print, input = 'target'})", "'input' must be a list"},
      {"brainyard.task('T', {run = print, type = 'composite'})", "use brainyard.node"},
      {"brainyard.task('T', print) brainyard.task('T', print)", "'T' is already defined at scripts/s.lua:2"},
      {"brainyard.watch('hp')", "then a function"},
      {"brainyard.tree('x', {name = print})", "is a function"},
  };
  for (const auto& [source, message] : cases) {
    const std::string problems = problems_of(std::string("\n") + source);
    EXPECT_TRUE(holds(problems, "s.lua:2:1: error: "));
    EXPECT_TRUE(holds(problems, message));
  }
}

TEST(Loading, DeclaredArgumentsAreCheckedAndFilledIn) {
  const std::string script =
      "brainyard.task('T', {args = {{name = 'speed', type = 'float', default = 3}, "
      "{name = 'far', type = 'float', default = math.huge}}, "
      "run = function(bb, args) bb:emit(args.speed .. ' ' .. args.far) end})";
  EXPECT_EQ(scripted("T", script).tick(), "3 inf");
  EXPECT_TRUE(holds(load_problems({{"s.lua", script}, {"t.json", tree_file("T{speed: true}")}}),
                    "error: node 1 (T)"));
}

TEST(Loading, WarnsOfStateThatOutlivesACall) {
  for (const char* write : {"count = count + 1", "seen[bb:id()] = true", "args.n = 1",
                            "table.insert(seen, 1)", "local alias = seen.inner alias.x = 1", "Config.x = 1",
                            "local a = args a.list[1] = 2", "local function f() count = 1 end"}) {
    EXPECT_TRUE(
        holds(problems_of("local count, seen = 0, {}\n" + task("T", write)), "warning: this writes to"))
        << write;
  }
  EXPECT_TRUE(holds(problems_of("local n = 0\nlocal function bump() n = n + 1 end\n" + task("T", "bump()")),
                    "s.lua:2:23: warning: this writes to the file-level local 'n'"));
  EXPECT_TRUE(holds(problems_of("local function make() local n = 0 return function(bb) n = n + 1 end end "
                                "brainyard.task('T', make())"),
                    "warning"));
}

TEST(Loading, DoesNotWarnOfLocalsOrOfWorkDoneAtLoad) {
  EXPECT_EQ(
      problems_of("local list, count = {}, 0 local function add(x) list[#list + 1] = x end add(1) count = 2 "
                  "function Tally(bb, totals) totals.n = 1 end\n" +
                  task("T",
                       "local count, m = count, bb:memory() count = 1 m.x = list[1] args = nil "
                       "local t = {} table.sort(t, function() count = 2 end)")),
      "");
}

TEST(Loading, ATreeCanBeALuaTable) {
  Game game({{"s.lua", task("Say", "bb:emit(args.what) return true") + R"(
    brainyard.tree("nested", { root = { name = "Sequence", args = {}, children = {
      { name = "Say", args = { what = "a" } }, { name = "Command", args = { action = "b", params = {} } } } } })
    brainyard.tree("task", { type = "selector", children = { { type = "action", task = "Say", args = { what = "c" } } } })
  )"}});
  EXPECT_EQ(game.tick("{spawn: [{agent: 1, tree: 'nested'}, {agent: 2, tree: 'task'}]}"), "a b; 2: c");
  EXPECT_TRUE(holds(problems_of("\nbrainyard.tree('x', {root = {name = 'Sequnce'}})"),
                    "s.lua:2:1: error: node 1 (Sequnce)"));
}

TEST(Loading, ATaskReplacesABuiltInOfItsName) {
  EXPECT_EQ(scripted("Wait", task("Wait", "bb:emit('mine')")).tick(), "mine");
}

TEST(Loading, EachWorkerHasAVmThatGivesTheSameResults) {
  LoadOptions options;
  options.workers = 2;
  const auto library =
      library_of({{"s.lua", "local drawn = math.random()\n" + task("T", "bb:set('drawn', drawn)")},
                  {"t.json", tree_file("T")}},
                 options);
  std::vector<Value> vars;
  for (const std::size_t index : {0U, 1U}) {
    World world(library, 1);
    Workspace workspace(index);
    TickOutput output;
    world.tick(tick_input_of(value_of("{time: 1, spawn: [{agent: 1, tree: 't'}]}")), output, workspace);
    vars.push_back(world.inspect(1)->vars);
  }
  EXPECT_TRUE(vars[0].field("drawn").is_number());
  EXPECT_TRUE(vars[0] == vars[1]);
}

TEST(Loading, AScriptThatFailsIsBlamedForTheNodesThatItWouldDefine) {
  EXPECT_TRUE(holds(load_problems({{"t.json", tree_file("X")}, {"s.lua", task("X", "return 3 // 2")}}),
                    "unknown node \"X\", unless a script that did not load defines it"));
}

}  // namespace
}  // namespace brainyard::test
