// Searches where a position or a radius is not what it should be.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/game.hpp"

namespace brainyard::test {
namespace {

// Agents 1 and 2 search, and each works out its own position, which lets that be infinite or NaN. Entity 9 is
// at [1, 0].
std::string searches_with(std::string_view position, std::string_view radius) {
  const std::string searcher = fmt::format(
      "Sequence[Calculate{{value: \"self() == 1 ? ({}) : [0, 0]\"}}(-> pos), Wait{{time: 1}},"
      " Command{{action: 'x', bind: {{v: 'near({})'}}}}, Runner]",
      position, radius);
  Game game(Files{{"t.json", tree_file(searcher)},
                  {"my.game.json", R"({"space": {"position": "pos", "agents": []}})"}});
  const std::string first = game.tick(
      "{spawn: [{agent: 1, tree: 't'}, {agent: 2, tree: 't'}], entities: [{ids: [9], vars: {pos: [[1, "
      "0]]}}]}");
  return first + game.tick();
}

TEST(BadPositions, OneThatIsMissingNotFiniteOrNoPointFindsNothingAndIsNotFound) {
  EXPECT_EQ(searches_with("[0, 2]", "math.huge"), R"(x{"v":[2,9]}; 2: x{"v":[9,1]})");
  for (const char* const position : {"nil", "[0 / 0, 0]", "[1 / 0, 0]", "[0, 0, -1 / 0]", "'here'", "5",
                                     "[1]", "[1, 2, 3, 4]", "['a', 'b']", "{x = 1}"})
    EXPECT_EQ(searches_with(position, "math.huge"), R"(x{"v":[]}; 2: x{"v":[9]})") << position;
}

TEST(BadPositions, ARadiusThatIsNegativeOrNanFindsNothingEvenOnTheSamePoint) {
  EXPECT_EQ(searches_with("[0, 0]", "0"), R"(x{"v":[2]}; 2: x{"v":[1]})");
  for (const char* const radius : {"-0.5", "-math.huge", "0 / 0"})
    EXPECT_EQ(searches_with("[0, 0]", radius), R"(x{"v":[]}; 2: x{"v":[]})") << radius;
}

}  // namespace
}  // namespace brainyard::test
