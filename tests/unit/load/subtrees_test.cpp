#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/load/survey.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

SourceFile including(std::string_view path, std::string file = "t.json") {
  return rooted(fmt::format("{{'name':'Sequence','children':[{{'name':'Stale','path':'{}'}}]}}", path),
                std::move(file));
}

SourceFile leaf_file(std::string file) { return rooted("{'name':'Now'}", std::move(file)); }

SourceFile tower(std::size_t levels) {
  std::string root;
  for (std::size_t level = 1; level < levels; ++level) root += "{'name':'Sequence','children':[";
  root += "{'name':'Now'}";
  for (std::size_t level = 1; level < levels; ++level) root += "]}";
  return rooted(root);
}

TEST(Subtrees, APathIsReplacedByThatFilesRoot) {
  for (const char* path :
       {"lib/问候.json", "lib/问候", "./lib//问候.json", "lib\\\\问候.json", "../trees/lib/问候.json"}) {
    EXPECT_EQ(load({including(path), leaf_file("lib/问候.json")}).shape(), "Sequence[Now]") << path;
  }
}

TEST(Subtrees, APathStartsFromTheWorkspace) {
  EXPECT_EQ(load({{"../a.b3-workspace", ""}, including("trees/s.json"), leaf_file("s.json")}).shape(),
            "Sequence[Now]");
  EXPECT_EQ(load({{"ai/a.b3-workspace", ""},
                  including("s.json", "ai/x/t.json"),
                  leaf_file("ai/s.json"),
                  rooted("{'name':'Runner'}", "s.json")})
                .shape("ai/x/t"),
            "Sequence[Now]");
}

TEST(Subtrees, PathsSurviveMountingTheFolderUnderAnotherName) {
  EXPECT_EQ(Loading{.folder = "live"}
                .load({{"../a.b3-workspace", ""}, including("trees/s.json"), leaf_file("s.json")})
                .shape(),
            "Sequence[Now]");
}

TEST(Subtrees, AMissingFileSuggestsTheRightPath) {
  EXPECT_EQ(load({including("lib/Gaurd.json"), leaf_file("lib/guard.json")}).messages(),
            "error: no tree lies at 'lib/Gaurd.json', counted from the trees folder; did you mean "
            "'lib/guard.json'?");
  EXPECT_EQ(
      load({{"../a.b3-workspace", ""}, including("s.json", "monsters/t.json"), leaf_file("monsters/s.json")})
          .messages(),
      "error: no tree lies at 's.json', counted from the workspace's folder; did you mean "
      "'trees/monsters/s.json'?");
}

TEST(Subtrees, AnEditorsBuildRunsWithoutItsSources) {
  EXPECT_EQ(load({rooted("{'name':'Selector','path':'t.json','children':[{'name':'Sequence','path':'gone."
                         "json','children':[{'name':'Now'}]}]}")})
                .shape(),
            "Selector[Sequence[Now]]");
}

TEST(Subtrees, AFaultInOneIsReportedOnceAndStopsAllItsUsers) {
  for (const SourceFile& broken : {rooted("{'name':'Wait'}", "s.json"), SourceFile{"s.json", "{"}}) {
    const Loading loading =
        load({including("s.json", "a.json"), including("s.json", "b.json"), broken, leaf_file("z.json")});
    ASSERT_EQ(loading.diagnostics.size(), 1U) << loading.problems();
    EXPECT_EQ(loading.diagnostics[0].position.file, "trees/s.json");
    EXPECT_EQ(loading.names(), "z");
  }
}

TEST(Subtrees, OverridesApplyInnermostFirstAndOnlyToThatUse) {
  const Loading loading = load(
      {{"t.json",
        "{'overrides':{'w':{'args':{'time':3}},'n':{'disabled':false},'c':{'args':{'timeout':null}}},'root':{"
        "'path':'mid.json'}}"},
       {"mid.json",
        "{'$override':{'w':{'args':{'time':2,'random':1}},'c':{'input':['b']}},'root':{'path':'s.json'}}"},
       rooted("{'name':'Sequence','children':[{'uuid':'w','name':'Wait','args':{'time':1}},{'uuid':'n','name'"
              ":'Now','disabled':true},"
              "{'$id':'c','name':'Command','args':{'action':'x','timeout':5},'input':['a']}]}",
              "s.json")});
  EXPECT_EQ(loading.shape("s"), "Sequence[Wait{time:1}, Command{action:'x',timeout:5}(a->)]");
  EXPECT_EQ(loading.shape("mid"), "Sequence[Wait{random:1,time:2}, Command{action:'x',timeout:5}(b->)]");
  EXPECT_EQ(loading.shape("t"), "Sequence[Wait{random:1,time:3}, Now, Command{action:'x'}(b->)]");
}

TEST(Subtrees, ABadOverrideIsBlamedOnTheFileThatHasIt) {
  EXPECT_EQ(load({{"t.json", "{'overrides':{'w':{'args':{'time':[]}}},'root':{'path':'s.json'}}"},
                  rooted("{'uuid':'w','name':'Wait','args':{'time':1}}", "s.json")})
                .problems(),
            "trees/t.json:1:35: error: node 1 (Wait): the argument 'time' must be a number, not []");
}

TEST(Subtrees, ACallKnowsItsCalleesParameters) {
  for (const char* path : {"'args':{'path':'s.json'}", "'path':'s.json'"}) {
    const Loading loading =
        load({rooted(fmt::format("{{'name':'Subtree',{},'input':['hp','spare'],'output':['more']}}", path)),
              {"s.json", "{'input':['x'],'output':[{'name':'y'}],'root':{'name':'Now'}}"}});
    EXPECT_EQ(loading.shape(), "Subtree{path:'s.json'}(hp->more)[Now]");
    EXPECT_EQ(loading.root().callee_input.at(0) + loading.root().callee_output.at(0), "xy");
    EXPECT_EQ(loading.messages(), "warning: the tree 's' has no input 2, so 'spare' is ignored");
  }
}

TEST(Subtrees, ACycleIsShownOnce) {
  const Loading loading =
      load({including("b.json", "a.json"), rooted("{'name':'Subtree','args':{'path':'a'}}", "b.json"),
            including("b.json", "0.json")});
  EXPECT_EQ(loading.problems(),
            "trees/a.json:1:40: error: node 2 (Stale): the subtrees make a cycle: a -> b -> a");
  EXPECT_EQ(loading.names(), "");
  EXPECT_EQ(load({rooted("{'path':'t.json'}")}).messages(), "error: the subtrees make a cycle: t -> t");
}

TEST(Subtrees, ADisabledReferenceMakesNoCycle) {
  EXPECT_EQ(load({rooted("{'name':'Sequence','children':[{'path':'b','disabled':true}]}", "a.json"),
                  including("a", "b.json")})
                .shape("b"),
            "Sequence[Sequence]");
}

TEST(Subtrees, AToolCanAskWhichFilesATreeUses) {
  Files files{including("b", "a.json"), including("c", "b.json"), {"c.json", "{"}, leaf_file("d.json")};
  for (SourceFile& file : files) file.bytes = with_double_quotes(file.bytes);
  const std::vector<std::string> start{"a.json"};
  EXPECT_EQ(files_used_by(start, project_of(files), {}),
            (std::vector<std::string>{"a.json", "c.json", "b.json", "a.json"}));
}

TEST(TreeLimits, LevelsAreAllowedUpToTheLimit) {
  EXPECT_EQ(load({tower(200)}).problems(), "");
  EXPECT_EQ(load({tower(201)}).messages(),
            "error: the tree goes past the limit of 200 levels here, counted across subtrees");
  EXPECT_EQ(load({tower(200), including("t", "u.json")}).names(), "t");
  EXPECT_EQ(load({tower(50000)}).diagnostics.size(), 1U);
}

TEST(TreeLimits, NoSettingLetsATreeOverflowTheStack) {
  Loading loading;
  loading.options.limits.tree_levels = loading.options.limits.value_depth = UINT64_MAX;
  EXPECT_EQ(loading.load({tower(1000)}).problems(), "");
  EXPECT_EQ(loading.load({tower(1001)}).messages(),
            "error: the tree goes past the limit of 1000 levels here, counted across subtrees");
  EXPECT_TRUE(has_errors(loading.load({tower(50000)}).diagnostics));
}

TEST(TreeLimits, ALongChainOfFilesIsRefusedOnce) {
  for (const bool closed : {false, true}) {
    Files files{closed ? rooted("{'path':'0'}", "1000.json") : leaf_file("1000.json")};
    for (int file = 0; file < 1000; ++file)
      files.push_back(rooted(fmt::format("{{'path':'{}'}}", file + 1), fmt::format("{}.json", file)));
    EXPECT_EQ(load(files).messages(),
              "error: the tree goes past the limit of 200 levels here, counted across subtrees");
  }
}

TEST(TreeLimits, FilesThatDoubleAtEachStepStopAtTheFirstThatIsTooLarge) {
  for (const char* overrides : {"{}", "{'x':{'debug':true}}"}) {
    Files files{leaf_file("0.json")};
    for (int file = 1; file <= 64; ++file) {
      files.push_back(
          {fmt::format("{}.json", file), fmt::format("{{'overrides':{1},'root':{{'name':'Sequence','children'"
                                                     ":[{{'path':'{0}'}},{{'path':'{0}'}}]}}}}",
                                                     file - 1, overrides)});
    }
    Loading loading;
    loading.options.limits.tree_nodes = 255;
    loading.load(files);
    EXPECT_EQ(loading.names(), "0, 1, 2, 3, 4, 5, 6, 7");
    EXPECT_EQ(loading.messages(),
              "error: the tree goes past the limit of 255 nodes here, with its subtrees in place");
    EXPECT_EQ(loading.diagnostics.at(0).position.file, "trees/8.json");
  }
}

}  // namespace
}  // namespace brainyard::test
