#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/export/convert.hpp"
#include "core/nodes/built_in.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kTaskTree =
    "{'id':'top','type':'selector','name':'Brain','children':["
    " {'type':'condition','evaluator':'inRange','isTrue':false},"
    " {'type':'decorator_cooldown','args':{'cooldownKey':'k','duration':2},'children':[{'type':'action','"
    "task':'hit','args':{'power':1}}]},"
    " {'type':'parallel','children':[{'type':'event_condition','eventType':'hurt'}]},"
    " {'type':'decorator_repeat','times':'2','child':{'type':'Wait','args':{'time':1}}}]}";

constexpr const char* kClassicProject =
    "{'name':'p','data':{'custom_nodes':[{'name':'Near','category':'condition'}],'trees':["
    " {'id':'1','title':'逃/跑','root':'a','nodes':{'a':{'name':'Wait','properties':{'milliseconds':500}}}},"
    " {'id':'2','title':'Main','root':'a','nodes':{'a':{'name':'Priority','children':['b','c']},'b':{'name':'"
    "Near'},"
    "  "
    "'c':{'name':'MemSequence','children':['d','e']},'d':{'name':'1','category':'tree'},'e':{'name':'Main'}}}"
    "]}}";

SourceFile classic(std::string_view nodes, std::string_view more = "") {
  return {"t.json", fmt::format("{{'title':'x','root':'a',{}'nodes':{{{}}}}}", more, nodes)};
}

Files converted(const char* path, const char* text, const ConvertOptions& options, Diagnostics& diagnostics) {
  return convert_to_nested({path, with_double_quotes(text)}, {built_in_specs()}, options, diagnostics);
}

TEST(TaskDialect, EachTypeBecomesItsBuiltInNode) {
  const std::string expected =
      "Selector[Not[GameCondition:inRange], Cooldown{duration:2,key:'k'}[GameCommand:hit{power:1}], "
      "Parallel{policy:'requireAll'}[Event{all:true,name:'hurt',variable:'event.hurt'}], "
      "Repeat{count:2}[Wait{time:1}]]";
  EXPECT_EQ(load_with_commands({{"t.json", kTaskTree}}).shape(), expected);
  EXPECT_EQ(load_with_commands({rooted(kTaskTree)}).shape(), expected);
  EXPECT_EQ(load_with_commands({rooted(kTaskTree)}).problems(), "");
}

TEST(TaskDialect, ASubtreeIsACallOnlyIfItPassesSomething) {
  const SourceFile callee{"s.json", "{'input':['x'],'root':{'type':'Now'}}"};
  EXPECT_EQ(load({{"t.json", "{'type':'subtree','path':'s'}"}, callee}).shape(), "Now");
  EXPECT_EQ(load({{"t.json", "{'type':'subtree','args':{'path':'s.json'},'input':['a']}"}, callee}).shape(),
            "Subtree{path:'s.json'}(a->)[Now]");
}

TEST(TaskDialect, SlipsAreErrorsEvenWhereUnknownLeavesAreCommands) {
  EXPECT_EQ(
      load_with_commands({{"t.json",
                           "{'type':'sequence','children':[{'type':'acton','task':'x'},\n{'type':'action'},\n"
                           "{'type':'condition','evaluator':'x','isTrue':'maybe'}]}"}})
          .messages(),
      "error: unknown type 'acton'; did you mean 'action'?\nerror: the node needs 'task'\n"
      "error: 'isTrue' must be true or false, not 'maybe'");
}

TEST(TaskDialect, MessagesUseTheDialectsOwnWords) {
  EXPECT_EQ(load({{"t.json", "{'type':'decorator_repeat','times':2.5,'child':{'type':'event_condition'}}"}})
                .messages(),
            "error: the argument 'times' must be a whole number, not 2.5\nerror: the node needs 'eventType'");
}

TEST(TaskDialect, ANestedNodeMayCarryItsCategory) {
  EXPECT_EQ(load({rooted("{'name':'Sequence','type':'Composite'}")}).shape(), "Sequence");
}

TEST(ClassicDialect, NamesKeepTheirClassicMeaning) {
  EXPECT_EQ(
      load(
          {classic("'a':{'name':'Sequence','children':['b','d']},'b':{'name':'RepeatUntilSuccess','child':'c'"
                   ",'properties':{'maxLoop':3}},"
                   "'c':{'name':'Log','properties':{'info':'hi'}},'d':{'name':'MemPriority','children':[]}")})
          .shape(),
      "ReactiveSequence[LoopUntilSuccess{maxLoop:3}[Log{message:'hi'}], Selector]");
}

TEST(ClassicDialect, AProjectsTreesGoByTitleAndUseEachOtherById) {
  const Loading loading = load_with_commands({{"p.b3", kClassicProject}});
  EXPECT_EQ(loading.names(), "p/Main, p/逃/跑");
  EXPECT_EQ(
      loading.shape("p/Main"),
      "ReactiveSelector[GameCondition:Near, Sequence[WaitMilliseconds{milliseconds:500}, GameCommand:Main]]");
}

TEST(ClassicDialect, ASubtreeMayHaveBeenExportedOnItsOwn) {
  EXPECT_EQ(load({classic("'a':{'name':'abc','category':'tree'}"),
                  {"s.json", "{'id':'abc','root':'r','nodes':{'r':{'name':'Runner'}}}"}})
                .shape(),
            "Runner");
  EXPECT_EQ(load_with_commands({classic("'a':{'name':'abc','category':'tree'}")}).messages(),
            "error: no tree has this node's name as its id");
}

TEST(ClassicDialect, RepeatedTitlesAreNumberedAndEmptyTreesSkipped) {
  const Loading loading = load({{"p.json",
                                 "{'trees':[{'title':'A','root':'r','nodes':{'r':{'name':'Runner'}}},\n"
                                 "{'title':'A','root':'r','nodes':{'r':{'name':'Failer'}}},\n{'title':'B','"
                                 "root':null,'nodes':{}}]}"}});
  EXPECT_EQ(loading.shape("p/A (2)"), "JustFailure");
  EXPECT_EQ(loading.messages(),
            "warning: an earlier tree has the title 'A', so this one is named 'p/A (2)'\n"
            "warning: skipped: the tree 'p/B' has nothing on its root");
}

TEST(ClassicDialect, AnotherBuiltInIsMeantOnlyWhereItsUseFits) {
  EXPECT_EQ(
      load_with_commands(
          {classic(
              "'a':{'name':'Parallel','children':['b','c','d','e']},'b':{'name':'Clear'},"
              "'c':{'name':'Check','properties':{'value':'x'}},'d':{'name':'Check','properties':{'door':1}},"
              "'e':{'name':'Random','properties':{'min':1,'max':2}}")})
          .shape(),
      "Parallel[GameCommand:Clear, Check{value:'x'}, GameCommand:Check{door:1}, "
      "GameCommand:Random{max:2,min:1}]");
}

TEST(ClassicDialect, ATaskThatReplacesANodeGetsItsPropertiesUntranslated) {
  Loading loading{.scripted = {{.name = "Log", .open_args = true, .scripted = true}}};
  EXPECT_EQ(loading.load({classic("'a':{'name':'Log','properties':{'info':'hi'}}")}).shape(),
            "Log{info:'hi'}");
}

TEST(ClassicDialect, ALooseBranchIsOneWarningAndIsNotChecked) {
  EXPECT_EQ(
      load({classic("'a':{'name':'Runner'},'b':{'name':'Nope','child':'c'},'c':{'name':'Nope'}")}).problems(),
      "trees/t.json:1:60: warning: node b (Nope): unreachable: it is not connected to the root");
}

TEST(ClassicDialect, BrokenLinksAreErrors) {
  EXPECT_EQ(load({classic("'b':{'name':'Runner'}")}).messages(),
            "error: the root 'a' is not among the tree's nodes");
  EXPECT_EQ(load({classic("'a':{'name':'Inverter','child':'x'}")}).messages(),
            "error: the child 'x' is not among the tree's nodes");
  EXPECT_EQ(load({classic("'a':{'name':'Inverter','child':'a'}")}).messages(),
            "error: the child 'a' is this node or one above it, which makes a cycle");
}

TEST(ClassicDialect, SharedNodesAndLongChainsAreBounded) {
  const auto chain = [](int length, int parents) {
    std::string nodes = "'a':{'name':'Inverter','child':0}";
    for (int node = 0; node < length; ++node) {
      nodes += fmt::format(",'{}':{{'name':'Sequence','children':[{}{}]}}", node, node + 1,
                           parents == 2 ? fmt::format(",{}", node + 1) : "");
    }
    return classic(nodes + fmt::format(",'{}':{{'name':'Succeeder'}}", length));
  };
  Loading loading;
  loading.options.limits.tree_nodes = 1000;
  EXPECT_EQ(loading.load({chain(1, 2)}).shape(), "Not[ReactiveSequence[JustSuccess, JustSuccess]]");
  EXPECT_TRUE(has_errors(loading.load({chain(64, 2)}).diagnostics));
  EXPECT_EQ(loading.load({chain(2000, 1)}).messages(),
            "error: the tree goes past the limit of 200 levels here, counted across subtrees");
}

TEST(Convert, EveryTreeLoadsAsItDidBefore) {
  Diagnostics diagnostics;
  const ConvertOptions as_files{.subtrees = Subtrees::kAsFiles};
  EXPECT_EQ(load_with_commands(converted("old/t.json", kTaskTree, as_files, diagnostics)).shape(),
            load_with_commands({{"t.json", kTaskTree}}).shape());
  const Loading project = load_with_commands(converted("p.b3", kClassicProject, as_files, diagnostics));
  EXPECT_EQ(project.names(), "p/Main, p/逃_跑");
  EXPECT_EQ(project.shape("p/Main"), load_with_commands({{"p.b3", kClassicProject}}).shape("p/Main"));
  EXPECT_EQ(project.problems(), "");
  EXPECT_TRUE(diagnostics.empty());
}

TEST(Convert, OneTreeTakesItsSubtreesInAndNamesItsConditions) {
  Diagnostics diagnostics;
  EXPECT_EQ(
      load_with_commands(converted("p.b3", kClassicProject, {}, diagnostics)).shape("p/Main"),
      "ReactiveSelector[GameCommand:Near, Sequence[WaitMilliseconds{milliseconds:500}, GameCommand:Main]]");
  EXPECT_TRUE(diagnostics.at(0).message.ends_with(": Near"));
}

TEST(Convert, ACycleOrAnUnknownTitleIsAnError) {
  Diagnostics diagnostics;
  EXPECT_TRUE(converted("p.b3", kClassicProject, {.title = "Mian"}, diagnostics).empty());
  EXPECT_TRUE(
      converted("t.json", "{'id':'x','root':'a','nodes':{'a':{'name':'x'}}}", {}, diagnostics).empty());
  EXPECT_EQ(diagnostics.size(), 2U);
}

TEST(Convert, ANestedFileKeepsFieldsThatOnlyItsEditorKnows) {
  Diagnostics diagnostics;
  EXPECT_EQ(
      converted("t.json", "{'group':['a'],'root':{'name':'X',}}", {}, diagnostics).at(0).bytes,
      with_double_quotes(
          "{\n  'name': 't',\n  'group': ['a'],\n  'root': {\n    'id': 1,\n    'name': 'X'\n  }\n}\n"));
}

}  // namespace
}  // namespace brainyard::test
