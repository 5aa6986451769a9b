#include <gtest/gtest.h>

#include "core/export/node_listing.hpp"
#include "core/game/game_file.hpp"
#include "core/nodes/built_in.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

Files with_setting(std::string entries, std::string_view notation,
                   std::string path = "../node-config.b3-setting") {
  return {{std::move(path), std::move(entries)}, {"t.json", tree_file(notation)}};
}

TEST(GameLeaves, ADeclaredCommandNeedsNoFlag) {
  const Loading loading = load(
      with_setting("[{'name':'走','type':'Action "
                   "(Server)','command':'await','args':[{'name':'速度','type':'float','default':2}]},"
                   " {'name':'Hit','type':'Action','command':'send','args':[['power','int','How hard']]},"
                   " {'name':'Sees','type':'Condition','command':'await'}]",
                   "Sequence[Hit{power: '5'}(enemy), Sees]"));
  EXPECT_EQ(loading.shape(), "Sequence[GameSend:Hit{power:5}(enemy->), GameCommand:Sees]");
  EXPECT_EQ(loading.loaded.game_nodes.size(), 3U);
}

TEST(GameLeaves, ADeclaredCommandIsCheckedAgainstItsEntry) {
  const std::string setting =
      "[{'name':'Hit','type':'Action','command':'send','input':['at?'],'args':[{'name':'power','type':'int'},"
      "{'name':'x','type':'int','oneof':'at'},{'name':'hand','type':'enum?','options':[{'source':[{'value':'"
      "left'}]}]}]}]";
  EXPECT_EQ(load(with_setting(setting, "Hit{hand: 'third'}(place)")).messages(),
            "error: the argument 'power' is missing\nerror: the argument 'hand' must be one of 'left', not "
            "'third'");
  EXPECT_EQ(load(with_setting(setting, "Hti")).messages(), "error: unknown node 'Hti'; did you mean 'Hit'?");
}

TEST(GameLeaves, ADeclaredDefaultMustFitItsType) {
  const auto with_default = [](const std::string& value) {
    return load(with_setting(
        "[{'name':'Go','command':'send','args':[{'name':'v','type':'int','default':" + value + "}]}]", "Go"));
  };
  EXPECT_EQ(with_default("'3'").shape(), "GameSend:Go{v:3}");
  EXPECT_EQ(with_default("'n/a'").messages(),
            "error: the declared default of 'v' must be a whole number, not 'n/a'");
}

TEST(GameLeaves, AWrongCommandEntryIsAnError) {
  EXPECT_EQ(
      load(with_setting("[{'name':'A','command':'wait'},\n{'name':'B','type':'Decorator','command':'send'}]",
                        "Now"))
          .problems(),
      "node-config.b3-setting:1:24: error: the 'command' of 'A' must be 'send' or 'await', not 'wait'\n"
      "node-config.b3-setting:2:42: error: 'B' takes children, so it cannot be a command");
}

TEST(GameLeaves, OnlyAConditionWithoutOutputsReadsAVariable) {
  const Files files = with_setting(
      "{'type':'node_config','list':[{'name':'Near','type':'Condition'},{'name':'Find','type':'Condition','"
      "output':['who']}]}",
      "Sequence[Near, Near(-> x), Find, Other{a: 1}]", "node-config.json");
  EXPECT_EQ(load_with_commands(files).shape(),
            "Sequence[GameCondition:Near, GameCommand:Near(->x), GameCommand:Find, GameCommand:Other{a:1}]");
  EXPECT_EQ(load_with_commands(files).problems(), "");
  EXPECT_EQ(load(files).diagnostics.size(), 4U);
}

TEST(GameLeaves, AConditionThatReadsAVariableWarnsOfItsArguments) {
  const Files files =
      with_setting("[{'name':'Near','type':'Condition','args':[['range','int','']]}]", "Near{range: 2}");
  EXPECT_EQ(load_with_commands(files).messages(),
            "warning: it only reads the variable 'Near', so its arguments and inputs go unused");
}

TEST(GameLeaves, AnEditorsOutdatedEntryIsNeverAnError) {
  const Loading loading = load_with_commands(with_setting(
      "[{'name':'Hit','type':'Action','args':[{'name':'a','type':'int'},{'name':'b','type':'int'}]},"
      " {'name':'Repeat','type':'Action','children':0,'args':[{'name':'n','type':'int','default':1}]}]",
      "Repeat{count: 2}[Hit{a: 'x'}]", "node-config.json"));
  EXPECT_EQ(loading.shape(), "Repeat{count:2}[GameCommand:Hit{a:'x'}]");
  EXPECT_EQ(
      loading.messages(),
      "warning: the argument 'b' is missing\nwarning: the argument 'a' must be a whole number, not 'x'");
}

TEST(GameLeaves, DeclaredDefaultsFillBuiltInNodesToo) {
  EXPECT_EQ(
      load(with_setting(
               "[{'name':'Wait','type':'Action','args':[{'name':'time','type':'float','default':2.5}]}]",
               "Sequence[Wait, Wait{time: 1}]"))
          .shape(),
      "Sequence[Wait{time:2.5}, Wait{time:1}]");
}

TEST(GameLeaves, TheClosestSettingFileCounts) {
  const auto entry = [](const char* speed) {
    return std::string("[{'name':'Go','command':'send','args':[{'name':'v','type':'int','default':") + speed +
           "}]}]";
  };
  const Loading loading = load({{"../a.b3-setting", entry("1")},
                                {"a.b3-setting", entry("2")},
                                {"sea/a.b3-setting", entry("3")},
                                rooted("{'name':'Go'}"),
                                rooted("{'name':'Go'}", "sea/fish.json")});
  EXPECT_EQ(loading.shape() + loading.shape("sea/fish"), "GameSend:Go{v:2}GameSend:Go{v:3}");
}

TEST(GameLeaves, ANodeThatRunsChildrenCannotBeACommand) {
  const std::string setting =
      "[{'name':'GetHp','type':'Action'},{'name':'Foreach','type':'Action'},{'name':'Is','type':'Condition','"
      "children':1}]";
  EXPECT_EQ(load_with_commands(with_setting(setting, "GetHp[Now]")).shape(), "GameCommand:GetHp");
  for (const char* tree : {"Foreach[Now]", "Is[Now]", "Undeclared[Now]"}) {
    EXPECT_NE(load_with_commands(with_setting(setting, tree)).messages().find("cannot be a command"),
              std::string::npos)
        << tree;
  }
}

TEST(GameLeaves, NoFileMayNameAHiddenNode) {
  EXPECT_TRUE(has_errors(load({rooted("{'name':'GameSend'}")}).diagnostics));
}

TEST(NodeListing, TheEditorsSettingReadsBackAsTheSameDeclarations) {
  std::vector<NodeSpec> specs;
  for (const NodeSpec* spec : built_in_specs()) specs.push_back(*spec);
  const std::vector<ListedNode> nodes = list_nodes(specs, {}, GameFile());
  Diagnostics diagnostics;
  Reporter reporter(diagnostics);
  const std::vector<Declaration> read = read_declarations(
      *parse_json(to_pretty_json(to_editor_setting(nodes)), "f", diagnostics), "f", reporter);
  EXPECT_TRUE(diagnostics.empty());
  for (const ListedNode& node : nodes) {
    const auto entry = std::find_if(
        read.begin(), read.end(), [&](const Declaration& each) { return each.spec.name == node.spec.name; });
    ASSERT_NE(entry, read.end()) << node.spec.name;
    EXPECT_EQ(entry->spec.input, node.spec.input);
    ASSERT_EQ(entry->spec.args.size(), node.spec.args.size());
    for (std::size_t arg = 0; arg < node.spec.args.size(); ++arg) {
      // A number may be an expression, and the editors take both only as JSON.
      ArgSpec expected = node.spec.args[arg];
      if (expected.type == ArgType::kInt || expected.type == ArgType::kFloat) expected.type = ArgType::kJson;
      EXPECT_EQ(describe_arg_type(entry->spec.args[arg]), describe_arg_type(expected));
      EXPECT_EQ(entry->spec.args[arg].fallback, node.spec.args[arg].fallback);
      EXPECT_EQ(entry->spec.args[arg].options, node.spec.args[arg].options);
    }
  }
}

TEST(NodeListing, ATeamsWordsStayTextInTheReference) {
  const std::vector<ListedNode> nodes{
      {{.name = "X", .doc = "<script> `a < b`", .args = {{.name = "a", .doc = "one|two\nthree"}}}}};
  const std::string page = to_node_reference(nodes);
  EXPECT_NE(page.find("&lt;script> `a < b`"), std::string::npos);
  EXPECT_NE(page.find("| one\\|two three |"), std::string::npos);
}

TEST(UnknownLeaves, ASlipInAKnownNameIsWarnedOf) {
  for (const std::string name : {"CHECK", "Check.", "Ｃｈｅｃｋ"}) {
    const std::string messages = load_with_commands({rooted("{'name':'" + name + "'}")}).messages();
    EXPECT_NE(messages.find("did you mean 'Check'?"), std::string::npos) << messages;
  }
  EXPECT_EQ(load_with_commands({rooted("{'name':'Chuck'}")}).messages(), "");
}

}  // namespace
}  // namespace brainyard::test
