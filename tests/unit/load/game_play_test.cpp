// A world that runs under a game file: its commands, its tables, and what it makes of the game's values.
#include <gmock/gmock.h>

#include "core/library/load_library.hpp"
#include "tests/support/game.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

SourceFile game_json(std::string text) { return {"my.game.json", with_double_quotes(std::move(text))}; }

const char* const kCastGame = R"({'commands': {'other': {}, 'Cast': {
  'args': {'spell': 'string', 'target': 'id', 'power': 'float?'}, 'await': true, 'timeout': 2,
  'results': {'hit': 'bool'}}}})";

TEST(DeclaredCommand, SendsTheDeclaredNamesAndOutputsItsResults) {
  Game game = Game::with_agent("Cast{spell: 'cleave', bind: {target: 'victim', power: 'rage'}}(-> hit)",
                               {game_json(kCastGame)});
  EXPECT_EQ(game.set("{victim: 9}"), R"(Cast#1{"spell":"cleave","target":9})");
  game.answer(1, true, "[true]");
  EXPECT_EQ(game.vars(), R"({"hit":true,"victim":9})");
}

TEST(DeclaredCommand, TimesOutAsDeclaredUnlessItsNodeSaysOtherwise) {
  Game declared = Game::with_agent("Selector[Cast{spell: 'a', target: 1}, other]", {game_json(kCastGame)});
  declared.tick();
  EXPECT_EQ(declared.idle(2), "|cancel#1 other");
  Game own = Game::with_agent("Selector[Cast{spell: 'a', target: 1, timeout: 'delay'}, other]",
                              {game_json(kCastGame)});
  EXPECT_EQ(own.set("{delay: 3}"), R"(Cast#1{"spell":"a","target":1})");
  EXPECT_EQ(own.idle(3), "||cancel#1 other");
}

TEST(DeclaredCommand, IsNotSentWithAnArgumentUnsetOrOfTheWrongType) {
  for (const char* tree : {"Cast{spell: 'a', bind: {target: 'victim'}}",
                           "Command{action: 'Cast', params: {spell: 'a'}, bind: {target: 'victim'}}"}) {
    Game game = Game::with_agent(tree, {game_json(kCastGame)});
    EXPECT_EQ(game.tick(), "!script_error");
    EXPECT_THAT(game.error_messages(), testing::HasSubstr("Cast needs the argument 'target'"));
    EXPECT_EQ(game.set("{victim: 'bob'}"), "!script_error");
    EXPECT_THAT(game.error_messages(), testing::HasSubstr("must be id, not \"bob\""));
  }
}

const char* const kTypedGame =
    R"({'vars': {'hp': 'int', 'mood': ['calm', 'brave'], 'threat': 'map', 'kind': 'mobs'},
  'shared': {'night': 'bool'}, 'entities': {'pos': 'vec', 'team': 'int'}, 'events': {'hurt': {'amount': 'float'}},
  'tables': {'mobs': {'file': 'mobs.csv', 'key': 'id', 'columns': {'id': 'int', 'leash': 'float'}}}})";

Files typed_files(const std::string& rows = "7,10") {
  return {game_json(kTypedGame), {"mobs.csv", "id,leash\n" + rows}};
}

TEST(GameValues, OneOfTheWrongTypeIsLeftOutAndTheRestApplies) {
  Game game = Game::with_agent("Runner", typed_files());
  game.set("{hp: 5}");
  EXPECT_EQ(game.set("{hp: 1.5, mood: 'calm', threat: [1]}"), "!bad_value !bad_value");
  EXPECT_EQ(game.vars(), R"({"hp":5,"mood":"calm"})");
  EXPECT_EQ(game.tick("{spawn: [{agent: 2, tree: 't', vars: {hp: 1, mood: 'angry'}}]}"), "2: !bad_value");
  EXPECT_EQ(game.vars(2), R"({"hp":1})");
  game.tick("{columns: [{agents: [1, 2], vars: {hp: ['full', 8], mood: ['brave', null]}}]}");
  EXPECT_EQ(game.error_messages(), "the variable 'hp' must be int, not \"full\"\n");
  EXPECT_EQ(game.vars(1) + game.vars(2), R"({"hp":5,"mood":"brave"}{"hp":8})");
}

TEST(GameValues, SharedVariablesEntitiesAndEventsAreCheckedToo) {
  Game game = Game::with_agent(
      "Command{action: 'see', bind: {night: 'night', pos: 'entity(3).pos', team: 'entity(3).team', "
      "hurt: 'event.hurt'}}",
      typed_files());
  EXPECT_EQ(game.tick("{shared: {night: 1}, entities: [{ids: [3], vars: {pos: [[1]], team: [2]}}],"
                      " events: [{agent: 1, name: 'hurt', data: {amount: 'much'}}]}"),
            R"(0: !bad_value !bad_value; see{"hurt":false,"team":2} !bad_value)");
  EXPECT_EQ(game.event("hurt", "{amount: 2}"), R"(see{"hurt":true,"team":2})");
}

TEST(GameValues, WhatIsUndeclaredAppliesAndIsCounted) {
  Game game = Game::with_agent("Runner", typed_files());
  EXPECT_EQ(game.tick("{set: [{agent: 1, vars: {fresh: 1, kind: 99}}], events: [{agent: 1, name: 'boo'}]}"),
            "");
  const TickReport& report = game.output().report;
  EXPECT_EQ(std::tuple(report.undeclared_keys, report.undeclared_events, report.unknown_rows),
            std::tuple(1, 1, 1));
  EXPECT_EQ(report.first_undeclared, "the game file does not declare the variable \"fresh\"");
  EXPECT_EQ(game.vars(), R"({"fresh":1,"kind":99})");
  game.tick();
  EXPECT_EQ(report.undeclared_keys + report.first_undeclared.size(), 0);
}

TEST(GameValues, AMapThatLuaWritesWithKeysFromOneStaysAMap) {
  Files files = typed_files();
  files.push_back(
      {"t.lua", "brainyard.task('Hate', function(bb) bb:set('threat', {900, 5}) return true end)"});
  Game game = Game::with_agent("Hate", files);
  game.tick();
  EXPECT_EQ(game.vars(), R"({"threat":{"1":900,"2":5}})");
}

TEST(TableRows, AreReadByKeyAndByGroup) {
  const Files files{game_json(R"({'tables': {
    'mobs': {'file': 'data/mobs.csv', 'key': 'id', 'columns': {'id': 'string', 'leash': 'float'}},
    'skills': {'file': 'Skills.csv', 'group': 'mob', 'columns': {'mob': 'mobs', 'spell': 'string'}}}})"),
                    {"data/mobs.csv", "id,leash\nwolf,26\n7,9\n"},
                    {"skills.CSV", "mob,spell\nwolf,howl\nwolf,bite\n"}};
  Game game = Game::with_agent(
      "Command{action: 'me', bind: {leash: 'mobs[kind].leash', count: '#skills[kind]', "
      "last: 'skills[kind][1].spell', wolf: 'mobs.wolf.leash + #skills.wolf'}}",
      files);
  EXPECT_EQ(game.tick(), R"(me{"count":0,"wolf":28})");
  EXPECT_EQ(game.set("{kind: 'wolf'}"), R"(me{"count":2,"last":"bite","leash":26,"wolf":28})");
  EXPECT_EQ(game.set("{kind: '7'}"), R"(me{"count":0,"leash":9,"wolf":28})");
}

TEST(TableRows, AnEditReachesAnAgentThatWaitsOnIt) {
  for (const char* tree : {"Selector[Guard{value: 'mobs[kind].leash > 5'}[chase!], evade]",
                           "Selector[Cached[Check{value: 'mobs[kind].leash > 5'}], evade]"}) {
    Game game = Game::with_agent(tree, typed_files());
    game.set("{kind: 7}");
    EXPECT_EQ(game.idle(3), "||");
    Files edited = typed_files("7,4");
    edited.push_back({"t.json", tree_file(tree)});
    ASSERT_TRUE(game.reload(edited));
    EXPECT_THAT(game.tick(), testing::EndsWith("evade"));
  }
}

TEST(FullWidthDigits, ThatStartATokenAreDigits) {
  Game game = Game::with_agent("Command{action: 'x', bind: {a: '２０ + １.５ + 1０', b: '２号'}}");
  EXPECT_EQ(game.set("{'２号': 1}"), R"(x{"a":31.5,"b":1})");
}

TEST(Extensions, MatchInAnyCaseButSuchAFileWithErrorsIsOnlySkipped) {
  const SourceFile good{"wolf.JSON", tree_file("Runner")}, old{"t.json", tree_file("Runner")};
  const auto trees_of = [](const Files& files) { return tree_names(*library_of(files)); };
  EXPECT_THAT(trees_of({good, {"wolf.test.JSON", "{"}}), testing::ElementsAre("wolf"));
  const Files mixed{good, old, {"bat.Json", tree_file("Wiat")}, {"notes.JSON", "{"}};
  EXPECT_THAT(trees_of(mixed), testing::ElementsAre("t", "wolf"));
  EXPECT_THAT(load_problems(mixed),
              testing::HasSubstr("skipped, as the file has an error: unknown node \"Wiat\""));
  const auto twice = library_of({old, {"t.JSON", tree_file("Now")}});
  EXPECT_THAT(tree_names(*twice), testing::ElementsAre("t"));
  EXPECT_THROW(library_of({good, {"t.json", "{"}}), std::runtime_error);
}

}  // namespace
}  // namespace brainyard::test
