// The names in a script's text.
#include "core/lua/rewrite.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

std::string mentions_in(const std::string& source) {
  constexpr const char* kKinds[] = {"reads", "writes", "entity", "command", "takes", "sends", "table"};
  std::string text;
  for (const ScriptMention& mention : lua::rewrite(source).mentions) {
    text += (text.empty() ? "" : ", ") + std::string(kKinds[static_cast<int>(mention.kind)]) + " ";
    text += !mention.name.empty() ? mention.name : "?" + mention.node_argument;
    if (mention.has_literal_args) text += "/";
    for (const std::string& argument : mention.arguments) text += argument + ";";
  }
  return text;
}

TEST(Mentions, ListEachLiteralAndComputedName) {
  EXPECT_EQ(
      mentions_in("bb:set('a', bb:get('b')) bb:entity(1, 'c') bb:events 'd' bb:send(1, 'e') bb:row('f', 1) "
                  "bb.setLocal(bb, 'g', 1) brainyard.watch('h', print) bb:set(args.key, 1) bb:get('i' .. 1)"),
      "reads b, writes a, entity c, takes d, sends e, table f, writes g, reads h, writes ?key, reads ?");
  EXPECT_EQ(mentions_in(
                "bb:emit('a') bb:request('b', {y = {z = 1}, x = 2}) bb:emit('c', t) bb:emit('d', {[k] = 1})"),
            "command a/, command b/y;x;, command c, command d");
  EXPECT_EQ(mentions_in("env.owner.a = env.vars.b env:set_var('c', env:get_var('d')) env.vars[k] = 1"),
            "writes a, reads b, reads d, writes c, writes ?");
}

TEST(Mentions, AnotherObjectsMethodNamesNothingForSure) {
  EXPECT_EQ(mentions_in("cache:set('a', 1) cache.get('b')"), "writes ?");
}

TEST(Mentions, HaveTheirLineAndColumn) {
  const Position position = lua::rewrite("\r\nlocal é = bb:get('hp')").mentions.at(0).position;
  EXPECT_EQ(std::pair(position.line, position.column), std::pair(2U, 18U));
}

TEST(UnknownNames, AreNotesWithoutAGameFile) {
  const std::string script =
      "dist = 1\n" + task("T", "return dsit, math.flor(1), bb:gte('hp'), Later, string.own");
  const Files files{{"a.lua", script}, {"b.lua", "Later = 1 function string.own() end"}};
  const std::string problems = all_diagnostics(files);
  EXPECT_TRUE(holds(problems, "a.lua:2:52: note: no script defines the global 'dsit', so it is nil"));
  EXPECT_TRUE(holds(problems, "'dist'?"));
  EXPECT_TRUE(holds(problems, "'math.floor'?"));
  EXPECT_TRUE(holds(problems, "bb has no method 'gte'"));
  EXPECT_FALSE(holds(problems, "Later") || holds(problems, "own"));
}

TEST(UnknownNames, ALibraryThatNothingRequiresDrawsNoWarning) {
  Files files{{"lib/old.lua", "local n = 0 return function(bb) n = n + io.read() end"}, {"s.lua", ""}};
  EXPECT_EQ(all_diagnostics(files), "");
  files[1].bytes = "require 'old'";
  EXPECT_TRUE(holds(all_diagnostics(files), "the file-level local 'n'"));
  EXPECT_TRUE(holds(all_diagnostics(files), "the global 'io'"));
}

// The events that the task in a.lua counts as taking, or "any".
std::string events_taken(const std::string& body, const std::string& other = "") {
  const Files files{
      {"a.lua", task("T", body)}, {"b.lua", other + task("U", "bb:events('b')")}, {"lib/m.lua", ""}};
  for (const NodeSpec& spec : load_library(project_of(files), {}).nodes) {
    if (spec.name != "T") continue;
    const ScriptEvents& events = spec.script_events.value();
    std::string names = events.wakes_on_any ? "wakes " : "";
    for (const std::string& name : events.taken) names += name;
    return events.takes_any ? "any" : names;
  }
  return "no task";
}

TEST(ScriptEvents, AFileThatStandsAloneTakesOnlyItsOwn) {
  EXPECT_EQ(events_taken("local events = bb:events('a') return #events > 0"), "a");
  EXPECT_EQ(events_taken("return 'waiting'"), "wakes ");
}

TEST(ScriptEvents, AFileThatCouldBeGivenAnothersFunctionTakesItsEventsToo) {
  EXPECT_EQ(events_taken("require 'm'"), "b");
  EXPECT_EQ(events_taken("TaskRegistry.get('U')(bb)"), "b");
  EXPECT_EQ(events_taken("", "local s = string function s.helper() end "), "b");
}

TEST(ScriptEvents, AnyOtherWayToTheMethodTakesEveryName) {
  for (const char* body : {"bb:events(args.name)", "local f = bb.events f(bb, 'a')", "bb['events'](bb, 'a')",
                           "bb[args.method](bb, 'a')", "local me = bb me:events('a')",
                           "pcall(bb.events, bb, 'a')", "local run = load run(args.code)"}) {
    EXPECT_EQ(events_taken(body), "any") << body;
  }
}

}  // namespace
}  // namespace brainyard::test
