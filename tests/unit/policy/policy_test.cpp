#include <gtest/gtest.h>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

constexpr std::string_view kTwoWays = "Policy{model: 'net', inputs: ['x', 'y']}[left, right]";
constexpr std::string_view kLargerInput = R"({"layers": [{"weights": [[1, 0], [0, 1]]}]})";

Files model(std::string_view json) { return {{"net.model.json", std::string(json)}}; }

Files project(std::string_view notation, std::string_view json) {
  return {{"t.json", tree_file(notation)}, model(json).front()};
}

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST(Policy, RunsTheChildWithTheHighestOutputAndTheFirstOfEquals) {
  Game game = Game::with_agent(kTwoWays, model(kLargerInput));
  EXPECT_EQ(game.set("{x: 1, y: 2}"), "right");
  EXPECT_EQ(game.set("{x: 3}"), "left");
  EXPECT_EQ(game.set("{y: 3}"), "left");
}

TEST(Policy, HiddenLayersComputeExclusiveOrOfBooleans) {
  Game game = Game::with_agent(kTwoWays, model(R"({"layers": [
      {"weights": [[1, 1], [1, 1]], "bias": [0, -1], "activation": "relu"},
      {"weights": [[1, -2]], "bias": [-0.5]}]})"));
  EXPECT_EQ(game.set("{x: false, y: false}"), "left");
  EXPECT_EQ(game.set("{x: true}"), "right");
  EXPECT_EQ(game.set("{y: true}"), "left");
  EXPECT_EQ(game.set("{x: false}"), "right");
}

TEST(Policy, InputsAreStandardisedAndOneSigmoidOutputTurnsAtAHalf) {
  Game game = Game::with_agent(kTwoWays, model(R"({"mean": [100, 0], "scale": [10, 1],
      "layers": [{"weights": [[1, -1]], "activation": "sigmoid"}]})"));
  EXPECT_EQ(game.set("{x: 119, y: 2}"), "left");
  EXPECT_EQ(game.set("{x: 121}"), "right");
}

TEST(Policy, TheChoiceStandsWhileTheChildRunsAndItsFailureIsFinal) {
  Game game =
      Game::with_agent("Selector[Policy{model: 'net.model.json', inputs: ['x', '0']}[left!, right], sulk]",
                       model(kLargerInput));
  EXPECT_EQ(game.set("{x: 1}"), "left#1");
  EXPECT_EQ(game.set("{x: -1}"), "");
  EXPECT_EQ(game.answer(1, false), "sulk");
  EXPECT_EQ(game.tick(), "right");
}

TEST(Policy, SeveralNodesMayUseOneModel) {
  Game game = Game::with_agent(
      "Sequence[Policy{model: 'net', inputs: ['x', '0']}[a, b], Policy{model: './net.model', inputs: ['0', "
      "'x']}[c, d]]",
      model(kLargerInput));
  EXPECT_EQ(game.set("{x: 1}"), "a d");
}

TEST(Policy, AnInputThatIsNoNumberOrAnOutputThatOverflowsIsAFault) {
  Game game = Game::with_agent(kTwoWays, model(R"({"layers": [{"weights": [[1e300, 0], [0, 1]]}]})"));
  EXPECT_EQ(game.set("{x: 1}"), "!script_error");
  EXPECT_PRED2(mentions, game.error_messages(), "the input 'y' is unset");
  EXPECT_EQ(game.set("{x: 1e300, y: 0}"), "!script_error");
  EXPECT_PRED2(mentions, game.error_messages(), "an output of the model is not finite");
}

TEST(Policy, NewWeightsAreANewVersionAndLeaveARunningChildAlone) {
  constexpr std::string_view kTree = "Policy{model: 'net', inputs: ['1', '0']}[left!, right]";
  Game game = Game::with_agent(kTree, model(kLargerInput));
  EXPECT_EQ(game.tick(), "left#1");
  const std::string before = game.output().version;
  ASSERT_TRUE(game.reload(project(kTree, R"({"layers": [{"weights": [[0, 1], [1, 0]]}]})")));
  EXPECT_EQ(game.tick(), "");
  EXPECT_NE(game.output().version, before);
  EXPECT_EQ(game.answer(1), "");
  EXPECT_EQ(game.tick(), "right");
}

TEST(Policy, ReadsAModelAsEditorsSaveItWithNoWarning) {
  EXPECT_EQ(load_problems(
                project(kTwoWays, "\xEF\xBB\xBF// v2\r\n{\"layers\": [{\"weights\": [[\"1\", 0],],},]}\r\n")),
            "");
}

TEST(Policy, AModelThatDoesNotFitIsRefusedWithItsPlace) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"{\n\"layers\": [}", "trees/net.model.json:2:"},
      {R"({"layer": []})", "a model has no field 'layer'. Did you mean 'layers'?"},
      {R"({"layers": []})", "'layers' must be a list of 1 to 8 layers"},
      {R"({"layers": [{"weights": [1, 2]}]})", "'weights' must be 1 to 256 rows"},
      {R"({"layers": [{"weights": [[1, null]]}]})", "net.model.json:1:30: expected a finite number"},
      {R"({"layers": [{"weights": [[1, 2]]}, {"weights": [[1, 2]]}]})",
       "has 2 weights, but its layer has 1 inputs"},
      {R"({"layers": [{"weights": [[1, 2]], "bias": [1, 2]}]})", "'bias' must be a list of 1 numbers"},
      {R"({"layers": [{"weights": [[1, 2]], "activation": "gelu"}]})", "'activation' must be"},
      {R"({"layers": [{"weights": [[1, 2]]}], "scale": [1, 0]})", "'scale' holds 0"},
      {R"({"layers": [{"weights": [[1, 2, 3]]}]})", "'inputs' has 2 entries, but net.model.json takes 3"},
      {R"({"layers": [{"weights": [[1, 2], [1, 2], [1, 2]]}]})",
       "chooses among 3 children, but the node has 2"}};
  for (const auto& [json, message] : cases)
    EXPECT_PRED2(mentions, load_problems(project(kTwoWays, json)), message);
  EXPECT_PRED2(mentions, load_problems(project("Policy{model: 'nte', inputs: ['x']}[a, b]", kLargerInput)),
               "did you mean 'net.model.json'?");
}

TEST(Policy, ALayerMayHave256UnitsAndNoMore) {
  const auto with_units = [](int count) {
    std::string rows = "[1, 0]", weights = "1";
    for (int unit = 1; unit < count; ++unit) {
      rows += ", [1, 0]";
      weights += ", 1";
    }
    return R"({"layers": [{"weights": [)" + rows + R"(], "activation": "tanh"}, {"weights": [[)" + weights +
           "]]}]}";
  };
  EXPECT_EQ(Game::with_agent(kTwoWays, model(with_units(256))).set("{x: 1, y: 0}"), "right");
  EXPECT_PRED2(mentions, load_problems(project(kTwoWays, with_units(257))), "1 to 256 rows");
}

}  // namespace
}  // namespace brainyard::test
