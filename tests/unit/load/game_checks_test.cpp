// What loading says about names and types.
#include <gmock/gmock.h>

#include "core/library/load_library.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

const char* const kCheckedGame = R"({'rules': 2,
  'vars': {'hp': 'int', 'pos': 'vec', 'target': 'id', 'kind': 'mobs', 'mood': ['brave', 'calm'], 'leash': 'float',
           'name': 'string', 'friends': 'id[]', 'group.focus': 'id'},
  'shared': {'night': 'bool'},
  'entities': {'pos': 'vec', 'hp': 'int'},
  'events': {'damaged': {'from': 'id', 'amount': 'float'}},
  'commands': {'Evade': {},
               'Cast': {'args': {'spell': 'string', 'at': 'id?', 'how': ['fast', 'slow', null]}, 'await': true,
                        'results': {'hit': 'bool'}}},
  'tables': {'mobs': {'file': 'mobs.csv', 'key': 'id', 'columns': {'id': 'string', 'leash': 'float'}},
             'skills': {'file': 'skills.csv', 'group': 'mob', 'columns': {'mob': 'mobs', 'spell': 'string'}}}})";

// "severity: message" for each problem, with single quotes.
std::string findings(std::string_view tree, Files files = {}, bool with_game = true) {
  files.push_back({"t.json", tree_file(tree)});
  if (with_game) {
    files.push_back({"my.game.json", with_double_quotes(kCheckedGame)});
    files.push_back({"mobs.csv", "id,leash\nwolf,1\nbat,1\n"});
    files.push_back({"skills.csv", "mob,spell\nwolf,bite\n"});
  }
  return Loading{.diagnostics = load_library(project_of(files), {}).diagnostics}.messages();
}

std::string check_findings(std::string_view expression) {
  return findings("Check{value: \"" + std::string(expression) + "\"}");
}

TEST(GameChecks, RightExpressionsGetNoComplaint) {
  for (const char* expression :
       {"hp < leash and not night", "distance(pos, entity(target).pos) > mobs[kind].leash",
        "pos.x + pos[1] > 0", "mood == 'calm' or kind ~= 'wolf'", "#skills[kind] > #skills.bat",
        "skills[kind][0].spell .. hp == name", "entity(friends[0]).hp < entity(group.focus).hp",
        "event.damaged", "(night and 1 or 2) * '3' > 0", "target ~= nil", "(hp or 0) > math.max(1, leash)"}) {
    EXPECT_EQ(check_findings(expression), "") << expression;
  }
}

TEST(GameChecks, AnUndeclaredNameIsAnErrorWithTheNearestName) {
  const std::pair<const char*, const char*> cases[] = {
      {"hp > leahs",
       "the variable 'leahs' is not in the game file's 'vars', and nothing writes it; did you mean 'leash'?"},
      {"entity(target).position",
       "the entity fact 'position' is not in the game file's 'entities'; did you mean 'pos'?"},
      {"event.damagde",
       "the event 'damagde' is not in the game file's 'events', and nothing sends it; did you mean "
       "'damaged'?"},
      {"mobs[kind].leahs", "the table 'mobs' has no column 'leahs'; did you mean 'leash'?"},
      {"skills[kind][0].spel", "the table 'skills' has no column 'spel'; did you mean 'spell'?"},
      {"mobs.wofl.leash", "the table 'mobs' has no row 'wofl'; did you mean 'wolf'?"},
      {"kind == 'wofl'", "the table 'mobs' has no row 'wofl'; did you mean 'wolf'?"},
      {"'clam' == mood", "'clam' is not one of 'brave', 'calm'; did you mean 'calm'?"},
  };
  for (const auto& [expression, message] : cases)
    EXPECT_EQ(check_findings(expression), "error: " + std::string(message));
}

TEST(GameChecks, AnOperandThatCanNeverBeRightIsAnError) {
  for (const char* expression :
       {"pos * 2", "mood > 3", "mood + 1", "#hp", "hp.x", "hp[0]", "distance(pos, target)", "entity(pos).hp",
        "night .. 'a'", "hp == 'full'", "mobs[hp]", "skills[kind].spell"}) {
    EXPECT_THAT(check_findings(expression), testing::StartsWith("error: ")) << expression;
  }
  EXPECT_EQ(check_findings("name + 1"), "warning: `name` is a string, but `+` needs a number");
}

TEST(GameChecks, NodesAreHeldToTheGameFile) {
  const std::pair<const char*, const char*> cases[] = {
      {"Evdae", "did you mean 'Evade'?"},
      {"Command{action: 'Evdae'}",
       "the action 'Evdae' is not in the game file's 'commands'; did you mean 'Evade'?"},
      {"Cast{spel: 'a'}", "Cast takes no argument 'spel'; did you mean 'spell'?"},
      {"Cast{bind: {spel: 'name'}}", "Cast takes no argument 'spel'; did you mean 'spell'?"},
      {"Cast", "Cast needs the argument 'spell'"},
      {"Cast{spell: 'a'}(target)", "Cast takes no argument 'target'"},
      {"Cast{spell: 'a'}(-> a, b)", "nothing fills 'b'"},
      {"Cast{spell: 'a', bind: {at: 'pos'}}", "the argument 'at' of Cast must be id"},
      {"Cast{spell: 'a', bind: {how: \"night ? 'fast' : 'solw'\"}}", "did you mean 'slow'?"},
      {"Command{action: 'Cast', params: {spell: 1}}", "must be string, not 1"},
      {"WaitForEvent{event: 'damagde'}", "did you mean 'damaged'?"},
      {"SendEvent{name: 'damagde'}", "nothing uses it; did you mean 'damaged'?"},
      {"Sequence[Event{name: 'damaged'}(-> blow), Check{value: 'blow.amuont'}]", "has no field 'amuont'"},
      {"Sequence[Calculate{value: 'skills[kind]'}(-> all), ForEach(all -> one)[Check{value: 'one.spel'}]]",
       "has no column 'spel'"},
      {"Sequence[Cast{spell: 'a'}(-> hit), Check{value: 'hit > 1'}]", "`hit` is a boolean"},
      {"Let{value: 'clam'}(-> mood)", "did you mean 'calm'?"},
      {"Calculate{value: 'pos'}(-> hp)", "the variable 'hp' must be int"},
      {"Let{value: 1}(-> mobs)", "'mobs' is a table"},
      {"Wait{time: 'pos'}", "'time' needs a number"},
      {"ForEach(hp -> one)[Evade]", "input 1 needs a list"},
      {"NotNull(tagret)", "did you mean 'target'?"},
  };
  for (const auto& [tree, message] : cases)
    EXPECT_THAT(findings(tree), testing::AllOf(testing::StartsWith("error: "), testing::HasSubstr(message)))
        << tree;
}

TEST(GameChecks, WhatTreesWriteOrSendNeedsNoDeclaration) {
  EXPECT_EQ(findings("Sequence[Let{value: 1}(-> count), Check{value: 'count > 0'}, SendEvent{name: 'rally'},"
                     " Event{name: 'rally'}, Listen{event: 'treeInterrupted'}[Evade],"
                     " Scope{vars: {hp: 'full'}}[Check{value: \"hp == 'full'\"}]]"),
            "");
  EXPECT_EQ(findings("Let{value: 1}(-> tagret)"),
            "warning: the variable 'tagret' is not in the game file's 'vars', and nothing uses it; did you "
            "mean 'target'?");
}

TEST(GameChecks, ACallIsHeldToItsTreesParameters) {
  const Files callee{{"cast.json", with_double_quotes("{'input': ['spell'], 'root': {'name': 'Command', "
                                                      "'args': {'action': 'Cast'}, 'input': ['spell']}}")}};
  const char* const typo = "Subtree{path: 'cast.json', vars: {spel: 'a'}}";
  const std::string message = "the tree 'cast.json' has no parameter 'spel'; did you mean 'spell'?";
  EXPECT_THAT(findings(typo, callee), testing::HasSubstr("warning: " + message));
  EXPECT_EQ(findings(typo, callee, false), "note: " + message);
  const char* const surplus = "Subtree{path: 'cast.json'}(name, hp)";
  EXPECT_THAT(findings(surplus, callee), testing::StartsWith("error: the tree 'cast' has no input 2"));
  EXPECT_THAT(findings(surplus, callee, false), testing::StartsWith("warning: "));
}

std::string script_findings(std::string_view body, std::string_view tree = "Act") {
  return findings(tree,
                  {{"t.lua", "brainyard.task('Act', function(bb, args) " + std::string(body) + " end)"}});
}

TEST(GameChecks, AScriptsLiteralsAreCheckedToo) {
  EXPECT_EQ(script_findings("bb:set('n', bb:get('hp')) bb:emit('Cast', {spell = 'a'}) bb:row('mobs', 'wolf')",
                            "Sequence[Act, NotNull(n)]"),
            "");
  const std::pair<const char*, const char*> cases[] = {
      {"bb:get('leahs')", "did you mean 'leash'?"},
      {"bb:entity(1, 'psO')", "the entity fact 'psO'"},
      {"bb:events('damagde')", "did you mean 'damaged'?"},
      {"bb:emit('Evdae')", "did you mean 'Evade'?"},
      {"bb:request('Cast', {spel = 'a'})", "did you mean 'spell'?"},
      {"bb:request('Cast')", "Cast needs the argument 'spell'"},
      {"bb:row('mbos', 1)", "did you mean 'mobs'?"},
      {"bb:gte('hp')", "gte"},
      {"return dsit", "dsit"},
  };
  for (const auto& [body, message] : cases)
    EXPECT_THAT(script_findings(body), testing::HasSubstr(message)) << body;
  EXPECT_THAT(script_findings("bb:emit(args.action)", "Act{action: 'Evdae'}"),
              testing::AllOf(testing::StartsWith("warning: "), testing::HasSubstr("did you mean 'Evade'?")));
}

TEST(GameChecks, AScriptThatComputesAKeyMayWriteAny) {
  EXPECT_THAT(script_findings("bb:set('slot' .. bb:tick(), 1)", "NotNull(slot1)"),
              testing::StartsWith("warning: "));
}

TEST(GameChecks, WithoutAGameFileALikelyTypoIsOnlyANote) {
  EXPECT_EQ(
      findings("Sequence[Check{value: 'leash > 0'}, NotNull(leash), Check{value: 'pos * leahs'}]", {}, false),
      "note: the variable 'leahs' is used only here; did you mean 'leash'?");
  EXPECT_EQ(
      findings("Check{value: 'hp + mp + skill1 + skill2 + target + targets + to_x + to_y + posX + posY'}", {},
               false),
      "");
}

}  // namespace
}  // namespace brainyard::test
