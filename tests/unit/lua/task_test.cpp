// Tasks, `bb`, and watchers.
#include "tests/support/ticks.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kWalk = R"(
brainyard.task("Walk", {
  run = function(bb, args, target)
    local memory = bb:memory()
    memory.id = memory.id or bb:request("move", { to = target })
    local status, first, second = bb:result(memory.id)
    return status == "running" and "waiting" or status, first, second
  end,
  abort = function(bb) bb:emit("stop", { was = bb:memory().id }) end,
})
)";

TEST(Task, EachStatusHasItsMeaning) {
  const std::pair<const char*, const char*> cases[] = {
      {"true", "call yes|call yes"}, {"'success'", "call yes|call yes"}, {"false", "call no|call no"},
      {"nil", "call no|call no"},    {"'failure'", "call no|call no"},   {"'running'", "call|call"},
      {"'waiting'", "call|"},        {"1", "call yes|call yes"}};
  for (const auto& [status, expected] : cases) {
    EXPECT_EQ(
        scripted("Selector[Sequence[T, yes], no]", task("T", std::string("bb:emit('call') return ") + status))
            .idle(2),
        expected);
  }
}

TEST(Task, AWrongStatusIsBlamedOnTheTask) {
  Game game = scripted("T", "\n\n" + task("T", "return 'SUCCESS'"));
  game.tick();
  EXPECT_TRUE(holds(game.error_messages(), "node 1 (T): s.lua:3: returned \"SUCCESS\", which is no status"));
}

TEST(Task, TakesAnyNumberOfInputsAndOutputs) {
  Game game = scripted("T(a, _, c, d, e -> v, w, _, y, z)", task("T", "return false, select('#', ...), ..."));
  game.set("{a: 1, c: 'c', d: [4], e: true, z: 0}");
  EXPECT_EQ(game.vars(), R"({"a":1,"c":"c","d":[4],"e":true,"v":5,"w":1,"y":"c","z":[4]})");
}

TEST(Task, OutputsWithoutAResultAreUnset) {
  for (const char* body : {"return true", "error('no')"}) {
    Game game = scripted("T(-> a, b, c)", task("T", body));
    game.set("{a: 1, b: 2, c: 3}");
    EXPECT_EQ(game.vars(), "{}");
  }
}

TEST(Task, AwaitsACommandAndGetsTheGamesValues) {
  Game game = scripted("Sequence[Walk(target -> a, b), done(a, b)]", kWalk);
  EXPECT_EQ(game.set("{target: 9}"), R"(move#1{"to":9})");
  EXPECT_EQ(game.idle(2), "|");
  EXPECT_TRUE(game.world().inspect(1)->asleep);
  game.restart();
  EXPECT_EQ(game.answer(1, true, "[7, {k: 'v'}]"), R"(done{"a":7,"b":{"k":"v"}})");
  EXPECT_EQ(game.tick(), R"(move#2{"to":9})");
}

TEST(Task, AbortComesOnceAfterItsCommandIsCancelled) {
  Game game = scripted("Selector[ReactiveSequence[Check{value: 'go'}, Walk], sit]", kWalk);
  EXPECT_EQ(game.set("{go: true}"), "move#1");
  EXPECT_EQ(game.set("{go: false}"), R"(cancel#1 stop{"was":1} sit)");
  EXPECT_EQ(game.tick(), "sit");
  EXPECT_EQ(game.set("{go: true}"), "move#2");
}

TEST(Task, ARequestIsCancelledByHandOrWhenTheNodeEnds) {
  EXPECT_EQ(
      running_task("local id = bb:request('a') bb:cancel(id) bb:cancel(id) bb:emit(bb:result(id))").tick(),
      "a#1 cancel#1 failure");
  EXPECT_EQ(scripted("Sequence[T, after]", task("T", "bb:request('a') return true")).tick(),
            "a#1 cancel#1 after");
  EXPECT_EQ(running_task("bb:request('a') error('no')").tick(), "a#1 cancel#1 !script_error");
}

TEST(Task, ATaskThatAsksForEverKeepsOnlyRecentAnswers) {
  LoadOptions options;
  options.limits.agent_commands = 80;
  Game game = running_task("bb:request('a') return 'waiting'", options);
  game.tick();
  for (CommandId id = 1; id < 200; ++id) ASSERT_EQ(game.answer(id), "a#" + std::to_string(id + 1));
}

TEST(Task, WaitingEndsOnlyForAResultOrAnEvent) {
  Game game = scripted("Parallel[T, Busy]",
                       task("T", "bb:emit('call') return 'waiting'") + task("Busy", "return 'running'"));
  EXPECT_EQ(game.idle(3), "call||");
  EXPECT_EQ(game.event("poke"), "call");
  EXPECT_EQ(game.idle(2), "|");
}

TEST(Task, MemoryIsForOneRunOfOneNodeForOneAgent) {
  Game game({{"s.lua", task("T",
                            "local m = bb:memory() m.n = (m.n or 0) + bb:id() bb:emit('n' .. m.n) "
                            "return m.n >= 2 or 'running'")},
             {"t.json", tree_file("Sequence[T, T]")}});
  EXPECT_EQ(game.tick(spawning(1, 2, "t")), "n1; 2: n2 n2");
  EXPECT_EQ(game.idle(3), "n2 n1; 2: n2 n2|n2; 2: n2 n2|n1; 2: n2 n2");
}

TEST(Task, KeepsItsMemoryAndRunsNewCodeAfterAReload) {
  const auto counting = [](const std::string& word) {
    return task("T",
                "local m = bb:memory() m.n = (m.n or 0) + 1 bb:emit('" + word + "' .. m.n) return 'running'");
  };
  Game game = scripted("T", counting("old"));
  EXPECT_EQ(game.idle(2), "old1|old2");
  ASSERT_TRUE(game.reload({{"s.lua", counting("new")}, {"t.json", tree_file("T")}}));
  EXPECT_EQ(game.tick(), "new3");
}

TEST(Task, EachCallIsAStepOfTheAgent) {
  LoadOptions options;
  options.limits.agent_steps = 2;
  const std::string script = task("T", "bb:emit('t') return true");
  EXPECT_EQ(scripted("Sequence[T, T]", script, options).tick(), "t t");
  EXPECT_EQ(scripted("Sequence[T, T, T]", script, options).tick(), "t t !budget_exceeded");
}

TEST(Task, AFaultInEveryAgentIsCountedButNotListed) {
  Game game({{"s.lua", task("T", "print('noise') error('no')")}, {"t.json", tree_file("T")}});
  game.tick(spawning(1, 300, "t"));
  EXPECT_EQ(game.output().report.errors.size(), 100U);
  EXPECT_EQ(game.output().report.errors_left_out, 200U);
  EXPECT_EQ(game.output().report.log.size(), 100U);
}

TEST(Task, CompiledCallsKeepAgentsAndTypesApart) {
  Game game(
      {{"s.lua", task("T", "bb:set('b', bb:get('a', 'none')) bb:emit('e', {v = bb:get('b'), id = bb:id()})")},
       {"t.json", tree_file("T")}});
  const std::string kinds[] = {
      "1.5", "true", "false", R"("text")", "[1,[2]]", R"({"k":"v"})", "9007199254740993", "null"};
  game.tick(spawning(1, 400, "t"));
  for (std::size_t round = 0; round < 4; ++round) {
    const auto kind_of = [&](std::size_t agent) {
      return kinds[(agent / (round + 1) + round) % std::size(kinds)];
    };
    std::string sets;
    for (std::size_t agent = 1; agent <= 400; ++agent) {
      sets += (agent == 1 ? "{agent: " : ",{agent: ") + std::to_string(agent) +
              ", vars: {a: " + kind_of(agent) + "}}";
    }
    game.tick("{set: [" + sets + "]}");
    ASSERT_EQ(game.output().command_count(), 400U);
    for (const auto& [agent, outcome] : outcome_by_agent(game.output())) {
      const std::string value = kind_of(agent) == "null" ? R"("none")" : kind_of(agent);
      ASSERT_EQ(outcome, R"(e{"id":)" + std::to_string(agent) + R"(,"v":)" + value + "}");
    }
  }
}

TEST(Bb, GetFallsBackToTheWorldAndThenTheDefault) {
  Game game = running_task(
      "bb:emit('e', {a = bb:get('a', 0), b = bb:get('b', 0), c = bb:get('c', 0), "
      "d = bb:get('made' .. 'Up'), f = bb:get('f', 0)})");
  EXPECT_EQ(game.tick("{shared: {a: 1, b: 2, madeUp: 4}, set: [{agent: 1, vars: {a: 9, f: false}}]}"),
            R"(e{"a":9,"b":2,"c":0,"d":4,"f":false})");
}

TEST(Bb, TablesAreCopiedInAndOut) {
  Game game = running_task(
      "local t = {1, 2} bb:set('list', t) t[1] = 9 bb:get('list')[2] = 9 "
      "bb:set('map', {[1] = 'a', [3] = 'c', k = {}}) bb:set('键', '值') bb:set('gone', nil) "
      "bb:set('long', {1, 2, 3, 4, 5, 6, 7, 8, 9}) bb:set('long', bb:get('long'))");
  game.set("{gone: 1}");
  EXPECT_EQ(game.vars(),
            R"({"list":[1,2],"long":[1,2,3,4,5,6,7,8,9],"map":{"1":"a","3":"c","k":[]},"键":"值"})");
  EXPECT_EQ(result_of("bb:set('n', 0/0) bb:set('i', -math.huge) return bb:get('n'), bb:get('i')"),
            "nan,-inf");
}

TEST(Bb, WhatCannotBeStoredIsAnErrorWithItsCauseAndLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"bb:set('f', print)", "the value is a function"},
      {"bb:emit('e', {a = {b = print}})", "args.a.b is a function"},
      {"local t = {} t.t = t bb:set('t', t)", "the value holds itself"},
      {"bb:set('t', {[1.5] = 1})", "the value has a key that is neither"},
      {"bb:set('t', {[1] = 1, ['1'] = 2})", "the value has the key 1 both"},
      {"bb.get('hp')", "bb:get needs a string as its key"},
      {"bb:emit(nil)", "bb:emit needs a string as its action"},
      {"bb:emit('e', 5)", "bb:emit needs a table"},
      {"bb:result(nil)", "bb:result needs an id"},
      {"bb:send('everyone', 'e')", "bb:send needs an id"},
      {"return bb.hp", "bb has no method 'hp'"},
  };
  for (const auto& [body, cause] : cases)
    EXPECT_TRUE(holds(result_of(std::string("\n") + body), std::string("s.lua:2: ") + cause));
  Game game = running_task("bb:memory().f = print return 'running'");
  EXPECT_EQ(game.tick(), "!script_error");
  EXPECT_TRUE(holds(game.error_messages(), "the node's memory.f is a function"));
}

TEST(Bb, ValuesNestUpToTheLimit) {
  const std::string nest =
      "local t = {} for i = 2, bb:get('depth') do t = {t} end bb:set('t', t) bb:emit('e', {t = t}) return "
      "'ok'";
  EXPECT_EQ(result_of(nest, "{depth: 32}"), "ok");
  EXPECT_TRUE(holds(result_of(nest, "{depth: 33}"), "nested more than 32 deep"));
}

TEST(Bb, ACommandThatCannotBeSentEndsTheCall) {
  for (const char* value : {"0/0", "math.huge", "'\\xff'", "{0/0}"}) {
    Game game = running_task(std::string("bb:emit('before')\npcall(bb.emit, bb, 'bad', {x = ") + value +
                             "}) bb:emit('after')");
    EXPECT_EQ(game.tick(), "before !script_error");
    EXPECT_TRUE(holds(game.error_messages(), "s.lua:2"));
  }
  LoadOptions options;
  options.limits.agent_commands = 2;
  EXPECT_EQ(running_task("while true do bb:emit('e') end", options).tick(), "e e !limit");
}

TEST(Bb, ArgumentsGoOutSortedWhateverTheirNames) {
  EXPECT_EQ(running_task("bb:emit('e', {h = 1, g = 1, f = 1, e = 1, d = 1, c = 1, b = 1, a = 'x'})").tick(),
            R"(e{"a":"x","b":1,"c":1,"d":1,"e":1,"f":1,"g":1,"h":1})");
  EXPECT_EQ(
      running_task("bb:emit('e' .. 1, {z = 1, ['n' .. 1] = 2, [10] = 3, [9] = 4}) bb:emit('f', {})").tick(),
      R"(e1{"9":4,"10":3,"n1":2,"z":1} f)");
  EXPECT_EQ(running_task("pcall(bb.emit, bb, 'e', {a = 1, b = 2, c = print}) bb:emit('f')").tick(), "f");
}

TEST(Bb, ArgumentsAreTheSameWrittenInTheCallOrNot) {
  for (const std::string table : {"{z = 1, a = 'x', m = {1, 2}, gone = nil, a = false,}",
                                  "{b = {c = 1}, a = 2}", "{b = 1, 'first'}", "{a = 1, z = print}", "{}"}) {
    const std::string outcome =
        running_task("local t = " + table + " bb:request('e', t) return 'waiting'").tick();
    EXPECT_EQ(running_task("bb:request('e', " + table + ") return 'waiting'").tick(), outcome);
    EXPECT_EQ(
        running_task("load(\"local bb = ... bb:request('e', " + table + ")\")(bb) return 'waiting'").tick(),
        outcome);
  }
}

TEST(Bb, CommandsKeepTheirOrderWhicheverWayTheyGo) {
  EXPECT_EQ(running_task("bb:emit('a') local id = bb:request('b') bb:emit('c') bb:cancel(id) bb:emit('d') "
                         "bb:emit('e', {x = 1}) bb:emit('f') error('no')")
                .tick(),
            R"(a b#1 c cancel#1 d e{"x":1} f !script_error)");
  Game game = scripted("ReactiveSelector[Sequence[Check{value: 'go'}, T], walk!]",
                       task("T", "bb:emit('a') bb:emit('b') return true"));
  EXPECT_EQ(game.tick(), "walk#1");
  EXPECT_EQ(game.set("{go: true}"), "cancel#1 a b");
  Game crowd({{"s.lua", task("T", "for i = 1, 1024 do bb:emit('a') end")}, {"t.json", tree_file("T")}});
  crowd.tick(spawning(1, 3, "t"));
  EXPECT_EQ(crowd.output().command_count(), 3072U);
}

TEST(Bb, ScopesHideAndHoldKeys) {
  Game game = scripted(
      "Sequence[Scope{vars: {a: 1}}[Sequence[Write, Show]], Show]",
      task("Write", "bb:set('a', bb:get('a') + 1) bb:setLocal('b', 3) bb:set('c', 4) return true") +
          task("Show", "bb:emit('e', {a = bb:get('a'), b = bb:get('b'), c = bb:get('c')}) return true"));
  EXPECT_EQ(game.set("{a: 9}"), R"(e{"a":2,"b":3,"c":4} e{"a":9,"c":4})");
}

TEST(Bb, ReadsEntities) {
  Game game = running_task(
      "bb:emit('e', {hp = bb:entity(9, 'hp'), no = bb:entity(8, 'hp'), none = bb:entity(nil, 'hp'), "
      "big = bb:entity(brainyard.id('18446744073709551615'), 'hp')})");
  EXPECT_EQ(game.tick("{entities: [{ids: [9, 18446744073709551615], vars: {hp: [80, 5]}}]}"),
            R"(e{"big":5,"hp":80})");
}

TEST(Bb, TakesEveryEventOfAName) {
  Game game = running_task("for _, data in ipairs(bb:events('hit')) do bb:emit('hit', data) end");
  EXPECT_EQ(game.tick("{events: [{agent: 1, name: 'hit', data: {n: 1}}, {agent: 1, name: 'other'}, "
                      "{agent: 1, name: 'hit'}, {agent: 1, name: 'hit', data: {n: 3}}]}"),
            R"(hit{"n":1} hit hit{"n":3})");
  EXPECT_EQ(game.tick(), "");
}

TEST(Bb, SendsEventsAndSharesGroupKeys) {
  Game game({{"s.lua", task("T", R"(
    if bb:tick() == 1 and bb:id() == 1 then
      bb:send(3, "e", "direct") bb:send("group", "e", "group") bb:send("world", "e", "world")
      bb:set("group.plan", "plan")
    end
    for _, word in ipairs(bb:id() > 1 and bb:events("e") or {}) do bb:emit(word) end
    if bb:get("group.plan") then bb:emit(bb:get("group.plan")) end)")},
             {"t.json", tree_file("T")}});
  EXPECT_EQ(game.tick("{spawn: [{agent: 1, tree: 't', group: 'g'}, {agent: 2, tree: 't', group: 'g'}, "
                      "{agent: 3, tree: 't'}]}"),
            "");
  EXPECT_EQ(game.tick(), "plan; 2: group world plan; 3: direct world");
}

TEST(Bb, LogAndPrintReachTheLog) {
  Game game = running_task("bb:log('hp', 5, {}) print(nil)");
  game.tick();
  EXPECT_TRUE(holds(game.log(), "hp 5 table"));
  EXPECT_TRUE(holds(game.log(), "(T): nil"));
  EXPECT_TRUE(holds(problems_of("print('hello')"), R"(warning: printed while loading: "hello")"));
}

constexpr const char* kWatchHp =
    "brainyard.watch('hp', function(bb, new, old) bb:emit('saw', {new = new, old = old}) end)\n";

TEST(Watch, RunsBeforeTheTreeWhenTheValueDiffers) {
  Game game = scripted("act", kWatchHp);
  EXPECT_EQ(game.tick(), "act");
  EXPECT_EQ(game.set("{hp: 5}"), R"(saw{"new":5} act)");
  EXPECT_EQ(game.set("{hp: 5}"), "act");
  EXPECT_EQ(game.set("{hp: [1]}"), R"(saw{"new":[1],"old":5} act)");
  EXPECT_EQ(game.set("{hp: [1]}"), "act");
  EXPECT_EQ(game.set("{hp: null}"), R"(saw{"old":[1]} act)");
}

TEST(Watch, WakesASleeperAndRemembersAcrossReloadsAndRestarts) {
  Game game = scripted("walk!", kWatchHp);
  EXPECT_EQ(game.idle(2), "walk#1|");
  EXPECT_EQ(game.set("{hp: 5}"), R"(saw{"new":5})");
  game.restart();
  ASSERT_TRUE(game.reload(
      {{"s.lua", std::string("brainyard.watch('mp', print)") + kWatchHp}, {"t.json", tree_file("walk!")}}));
  EXPECT_EQ(game.tick(), "");
  EXPECT_EQ(game.set("{hp: 4}"), R"(saw{"new":4,"old":5})");
}

TEST(Watch, HearsOfATasksWritesOnceNextTick) {
  Game game = scripted("T", kWatchHp + task("T",
                                            "if #bb:events('poke') > 0 then bb:set('hp', 2, true) "
                                            "else bb:set('hp', 1) bb:set('hp', 2) end return 'waiting'"));
  EXPECT_EQ(game.idle(3), R"(|saw{"new":2}|)");
  EXPECT_EQ(game.event("poke"), "");
  EXPECT_EQ(game.idle(2), R"(saw{"new":2,"old":2}|)");
}

TEST(Watch, AFaultStopsNeitherOtherWatchersNorTheTree) {
  Game game = scripted("act", std::string("brainyard.watch('hp', function() error('no') end)") + kWatchHp);
  EXPECT_EQ(game.set("{hp: 5}"), R"(saw{"new":5} act !script_error)");
  EXPECT_EQ(game.tick(), "act");
}

}  // namespace
}  // namespace brainyard::test
