#include <gtest/gtest.h>

#include "core/value/text.hpp"
#include "tests/support/notation.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

Loading load_notation(std::string_view notation) { return load({{"t.json", tree_file(notation)}}); }

TEST(Nested, ANodeKeepsAllThatItsFileSays) {
  const Loading loading =
      load({{"怪物/狼.json",
             "{'root': {'id': '7', '$id': 'u', 'name': 'Calculate', 'desc': '算', 'debug': true,\n"
             "          'args': {'value': '血量 + 1'}, 'output': ['结果']}}"}});
  const NodeSource& node = loading.root("怪物/狼");
  EXPECT_EQ(loading.shape("怪物/狼"), "Calculate{value:'血量 + 1'}(->结果)");
  EXPECT_EQ(to_text(node.id) + node.uuid + node.desc, "7u算");
  EXPECT_TRUE(node.debug);
  EXPECT_EQ(node.position.file, "trees/怪物/狼.json");
  EXPECT_EQ(node.position.column, 10U);
}

TEST(Nested, ANodeWithoutAnIdGoesByItsPlace) {
  const Loading loading = load(
      {rooted("{'name':'Sequence','children':[{'name':'Not','children':[{'name':'Now'}]},{'name':'Now'}]}")});
  EXPECT_EQ(loading.root().children[1].id, Value::integer(4));
}

TEST(Nested, DisabledNodesAreLeftOutUncheckedButARootIsNot) {
  const Loading loading = load({rooted(
      "{'name':'Sequence','disabled':true,'children':[{'name':'Nope','disabled':'TRUE'},{'name':'Now'}]}")});
  EXPECT_EQ(loading.shape(), "Sequence[Now]");
  EXPECT_EQ(loading.problems(), "");
}

TEST(Nested, ValuesTypedAsAnotherKindReadLikeCleanOnes) {
  EXPECT_EQ(load_notation("Wait{time: ' +2.50 ', random: ''}").shape(), "Wait{time:2.5}");
  EXPECT_EQ(load_notation("Command{action: 12, await: 'True', timeout: null}").shape(),
            "Command{action:'12',await:true}");
  EXPECT_EQ(load_notation("Check{value: true}").shape(), "Check{value:'true'}");
  EXPECT_EQ(load_notation("Parallel{policy: 'REQUIREONE'}[Now]").shape(),
            "Parallel{policy:'requireOne'}[Now]");
  EXPECT_EQ(load_notation("Cached{keys: 'hp'}[Now]").shape(), "Cached{keys:['hp']}[Now]");
  EXPECT_EQ(load_notation("Wait{time: 'math.random(3)'}").shape(), "Wait{time:'math.random(3)'}");
  EXPECT_EQ(load({rooted("{'name':' Now ','args':[],'children':{},'input':null,'output':'t '}")}).shape(),
            "Now(->t)");
}

TEST(Nested, OldNamesOfNodesAndArgumentsStillWork) {
  EXPECT_EQ(load_notation("Loop{count: 2}[Log{str: 'hi'}]").shape(), "Repeat{count:2}[Log{message:'hi'}]");
  EXPECT_EQ(load_notation("Listen{builtin: 'afterRunTree'}[Now]").problems(), "");
  EXPECT_EQ(load_notation("Inverter[Now]").root().spec, load_notation("Not[Now]").root().spec);
}

TEST(Nested, EveryProblemIsReportedAtItsPlace) {
  const Loading loading = load({{"t.json",
                                 "{'root': {'id': 1, 'name': 'Sequence', 'children': [\n"
                                 "  {'id': 2, 'name': 'Wiat'},\n"
                                 "  {'id': 3, 'name': 'Wait', 'args': {'tme': 1}},\n"
                                 "  {'id': 4, 'name': 'Repeat', 'args': {'count': 1.5}},\n"
                                 "  {'id': 5, 'name': 'Now', 'args': 3},\n"
                                 "  {'id': 6}, 7]}}"}});
  EXPECT_EQ(
      loading.problems(),
      "trees/t.json:2:3: error: node 2 (Wiat): unknown node 'Wiat'; did you mean 'Wait'?\n"
      "trees/t.json:3:3: error: node 3 (Wait): the argument 'time' is missing, and input 1 names no variable "
      "in its place\n"
      "trees/t.json:3:45: warning: node 3 (Wait): Wait takes no argument 'tme'; did you mean 'time'?\n"
      "trees/t.json:4:3: error: node 4 (Repeat): it needs 1 child, and has 0\n"
      "trees/t.json:4:49: error: node 4 (Repeat): the argument 'count' must be a whole number, not 1.5\n"
      "trees/t.json:5:36: error: node 5 (Now): 'args' must be an object, not 3\n"
      "trees/t.json:6:3: error: node 6: the node has no 'name'\n"
      "trees/t.json:6:14: error: node 7: a node must be an object, not 7");
  EXPECT_EQ(loading.names(), "");
}

TEST(Nested, AnotherErrorDoesNotHideABadExpression) {
  const Loading loading = load_notation("Sequence[Nope, Check{value: 'hp >'}]");
  ASSERT_EQ(loading.diagnostics.size(), 2U);
  EXPECT_TRUE(loading.diagnostics[1].message.starts_with("in 'hp >': "));
}

TEST(Nested, OnlyALikelyNameIsSuggested) {
  for (const char* slip : {"Sequnce", "SEQUENCE", "Equence", "Dequence"}) {
    EXPECT_TRUE(load_notation(slip).messages().ends_with("did you mean 'Sequence'?")) << slip;
  }
  for (const char* other : {"Negate[a]", "RANDOM[a]"}) {
    EXPECT_EQ(load_notation(other).messages().find("did you mean"), std::string::npos) << other;
  }
}

TEST(Nested, AProblemStaysOnOneLineWhateverTheNameHolds) {
  const std::string line = load({rooted(R"({'name':'a\n\u001b[2Jb'})")}).problems();
  EXPECT_TRUE(
      line.starts_with(R"(trees/t.json:1:9: error: node 1 (a\x0a\x1b[2Jb): unknown node 'a\x0a\x1b[2Jb';)"))
      << line;
}

TEST(Nested, AnInputMayStandInForAnArgument) { EXPECT_EQ(load_notation("Wait(pause)").problems(), ""); }

TEST(Nested, AMissingInputIsAnErrorAndASpareOneAWarning) {
  EXPECT_TRUE(load_notation("IsNull(_)").messages().starts_with("error: input 1 ("));
  const Loading spare = load_notation("IsNull(a, b)");
  EXPECT_EQ(spare.messages(), "warning: IsNull has no input 2, so 'b' is ignored");
  EXPECT_EQ(spare.shape(), "IsNull(a->)");
}

TEST(Nested, ChildrenThatNeverRunAreDroppedUnchecked) {
  const Loading loading = load_notation("Not[Now[Nope], Nope]");
  EXPECT_EQ(loading.messages(),
            "warning: it takes 1 child, so the rest never run\nwarning: it is a leaf, so the nodes under it "
            "never run");
  EXPECT_EQ(loading.root().children.size(), 1U);
}

TEST(Nested, AMisspeltFieldIsNotIgnoredInSilence) {
  EXPECT_EQ(load({rooted("{'name':'Sequence','childern':[],'uuid':'a','color':1,'data':2}")}).messages(),
            "warning: the field 'childern' is ignored; did you mean 'children'?");
}

TEST(Nested, AnArgumentMayNotBeDeeperThanAValue) {
  const auto nested = [](std::size_t depth) {
    return load({rooted("{'name':'Let','output':['x'],'args':{'value':" + std::string(depth, '[') +
                        std::string(depth, ']') + "}}")})
        .messages();
  };
  EXPECT_EQ(nested(32), "");
  EXPECT_EQ(nested(33), "error: the argument 'value' is nested past the limit of 32 levels");
}

TEST(Project, OtherJsonIsSkippedWithAWarningUnlessItIsOurOwn) {
  const Loading loading = load({{"package.json", "{'name':'x','type':'module'}"},
                                {"list.json", "[1]"},
                                {"lint.json", "{'root':true}"},
                                {"a.test.json", "{'steps':[]}"},
                                {"a.model.json", "{}"},
                                {"tree.schema.json", "{'type':'object'}"}});
  EXPECT_EQ(loading.diagnostics.size(), 3U);
  EXPECT_FALSE(has_errors(loading.diagnostics));
  EXPECT_EQ(loading.names(), "");
}

TEST(Project, TwoFilesMayNotGiveOneName) {
  EXPECT_EQ(load({rooted("{'name':'Now'}", "t.json"), rooted("{'name':'Now'}", "t.b3")}).problems(),
            "trees/t.json:1:9: error: trees/t.b3 also has a tree named 't'; rename one of them");
}

TEST(Project, AFileIsRefusedOneBytePastTheLimit) {
  const SourceFile file = rooted("{'name':'Now'}");
  Loading loading;
  loading.options.limits.file_bytes = file.bytes.size();
  EXPECT_EQ(loading.load({file}).messages(), "");
  --loading.options.limits.file_bytes;
  EXPECT_EQ(loading.load({file}).messages(), "error: the file is larger than the limit of 22 bytes");
}

TEST(Project, PathsAreShownAsTheUserWouldTypeThem) {
  EXPECT_EQ(shown_path(".", "a.json"), "a.json");
  EXPECT_EQ(shown_path(".", "../a.b3-setting"), "../a.b3-setting");
  EXPECT_EQ(shown_path("ai/trees/", "../a.b3-setting"), "ai/a.b3-setting");
  EXPECT_EQ(shown_path("..", "../a.b3-setting"), "../../a.b3-setting");
}

TEST(ScriptTrees, ATableMayBeAFileOrABareNodeOfEitherDialect) {
  Loading loading{.script_trees = {{"a", value_of("{root: {name: 'Now'}}")},
                                   {"b", value_of("{name: 'Sequence', args: [], children: [{path: 'a'}]}")},
                                   {"c", value_of("{type: 'sequence', children: {}}")},
                                   {"d", value_of("{}"), {"scripts/x.lua", 4}}}};
  loading.load({rooted("{'path':'b.json'}")});
  EXPECT_EQ(loading.shape(), "Sequence[Now]");
  EXPECT_EQ(loading.shape("c"), "Sequence");
  EXPECT_EQ(loading.problems(),
            "scripts/x.lua:4:1: error: the tree 'd' needs a 'root' node, or must itself be a node with a "
            "'name' or 'type'");
}

TEST(ScriptedNodes, ATaskReplacesABuiltInAndGetsEveryArgument) {
  Loading loading{
      .scripted = {{.name = "Wait", .open_args = true, .scripted = true},
                   {.name = "Hit", .args = {{.name = "power", .type = ArgType::kInt}}, .scripted = true}}};
  EXPECT_EQ(loading.load({{"t.json", tree_file("Sequence[Wait{frames: 3}, Hit{power: '5', x: 1}]")}}).shape(),
            "Sequence[Wait{frames:3}, Hit{power:5,x:1}]");
  EXPECT_EQ(loading.messages(), "warning: Hit takes no argument 'x'");
  EXPECT_EQ(loading.load({{"t.json", tree_file("Hit{power: '1.5'}")}}).messages(),
            "error: the argument 'power' must be a whole number, not '1.5'");
}

TEST(Lint, ABranchAfterANodeThatNeverGivesWayIsUnreachable) {
  EXPECT_EQ(load_notation("Selector[Sequence[a, Wait{time: 1}], b, c]").messages(),
            "warning: unreachable: node 2 (Sequence) before it never fails");
  EXPECT_EQ(load_notation("Sequence[Not[a], b]").messages(),
            "warning: unreachable: node 2 (Not) before it never succeeds");
  EXPECT_EQ(load_notation("Sequence[Repeater[a!], b]").messages(),
            "warning: unreachable: node 2 (Repeater) before it never succeeds");
  EXPECT_TRUE(
      load_notation("Repeat{count: -1}[a]").messages().starts_with("warning: unreachable: the Repeat"));
  EXPECT_EQ(load_notation("IfElse[Check{value: true}, a, b]").messages(),
            "warning: unreachable: node 2 (Check) before it never fails");
}

TEST(Lint, SoundTreesGetNoWarning) {
  for (const char* tree :
       {"Selector[Cooldown{duration: 1}[a], b!, AlwaysFail[c], d]", "Repeater[Sequence[a, Wait{time: 1}]]",
        "Sequence[Repeat{count: 2}[a], Repeat(n)[a], RepeatUntilFailure[a!], b]",
        "Selector[Timeout{time: 1}[Runner], a]"}) {
    EXPECT_EQ(load_notation(tree).problems(), "") << tree;
  }
}

TEST(Lint, ALoopThatCanNeverEndIsAWarning) {
  for (const char* tree : {"Repeater{maxLoop: -1}[a]", "Repeater[Check{value: 'x'}]",
                           "RetryUntilSuccess[AlwaysFail[a!]]", "LoopUntilFailure[a]"}) {
    EXPECT_TRUE(load_notation(tree).messages().starts_with("warning: this loop can never end")) << tree;
  }
}

TEST(Lint, IdsMustDifferWithinAFileOnly) {
  EXPECT_EQ(load({rooted("{'id':1,'name':'Sequence','children':[{'id':2,'path':'s.json'},{'name':'Now'},\n{'"
                         "id':'2','name':'Now'},{'id':3,'name':'Now'}]}"),
                  rooted("{'id':1,'name':'Now'}", "s.json")})
                .problems(),
            "trees/t.json:2:1: warning: node 2 (Now): duplicate id: the node at line 1 has it too");
}

}  // namespace
}  // namespace brainyard::test
