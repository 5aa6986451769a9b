#include <gmock/gmock.h>

#include "core/engine/library.hpp"
#include "core/game/read_game_file.hpp"
#include "core/library/load_library.hpp"
#include "tests/unit/load/loading.hpp"

namespace brainyard::test {
namespace {

LoadResult load_with_game(std::string game, std::string path = "my.game.json") {
  return load_library(project_of({{std::move(path), with_double_quotes(std::move(game))}}), {});
}

std::string game_file_error(std::string game) {
  const LoadResult result = load_with_game(std::move(game));
  return result.diagnostics.empty() ? "" : to_string(result.diagnostics.front());
}

TEST(GameFile, KeepsDeclarationsInOrderWithTheirPlaces) {
  const LoadResult result = load_with_game(R"({'rules': 2, // The better ones.
    'vars': {'hp': 'int', 'mood': ['brave', 'calm'], 'path': 'vec[]'},
    'commands': {'Cast': {'args': {'spell': 'string', 'at': 'id?'}, 'await': true, 'timeout': 15}},
    'space': {'position': 'pos'}})");
  ASSERT_TRUE(result.library);
  const GameFile& game = *result.library->game;
  EXPECT_EQ(result.library->rules, 2);
  EXPECT_THAT(game.vars->names(), testing::ElementsAre("hp", "mood", "path"));
  EXPECT_EQ(game.vars->find("mood")->position.line, 2);
  EXPECT_EQ(to_string(game.vars->find("path")->type), "vec[]");
  EXPECT_TRUE(game.commands->find("Cast")->args.find("at")->type.optional);
  EXPECT_EQ(game.commands->find("Cast")->timeout, 15);
  EXPECT_EQ(game.space->position_key, "pos");
  EXPECT_FALSE(game.events);
}

TEST(GameFile, ATypoIsNamedWithItsPlaceAndTheNearestName) {
  using testing::HasSubstr;
  EXPECT_THAT(game_file_error("{'vars': {'hp': 'itn'}}"),
              HasSubstr("my.game.json:1:17: error: there is no type 'itn'. Did you mean 'int'?"));
  EXPECT_THAT(game_file_error("{'comands': {}}"), HasSubstr("Did you mean 'commands'?"));
  EXPECT_THAT(game_file_error("{'vars': {'a': 'int', 'a': 'id'}}"), HasSubstr("'a' is given twice"));
  EXPECT_THAT(game_file_error("{'rules': 3}"), HasSubstr("from 1 to 2"));
  EXPECT_THAT(game_file_error("{'commands': {'Go': {'timeout': 1}}}"), HasSubstr("needs \"await\""));
  for (const std::string file :
       {"../t.csv", "a/../../t.csv", R"(..\\t.csv)", "/t.csv", R"(\\t.csv)", "C:t.csv", "..", "a/.."}) {
    EXPECT_THAT(
        game_file_error("{'tables': {'t': {'file': '" + file + "', 'key': 'k', 'columns': {'k': 'int'}}}}"),
        HasSubstr("a file under the trees folder"))
        << file;
  }
  EXPECT_THAT(game_file_error("{'tables': {'t': {'file': 't.csv', 'key': 'k', 'columns': {'k': 't'}}}}"),
              HasSubstr("defined by itself"));
}

TEST(GameFile, AFileOfThatNameThatHoldsSomethingElseIsWhatItWas) {
  const LoadResult tree = load_with_game("{'root': {'name': 'Runner'}}");
  EXPECT_THAT(tree_names(*tree.library), testing::ElementsAre("my.game"));
  EXPECT_FALSE(tree.library->game);
  EXPECT_FALSE(load_with_game("{'title': 'Wolves'}").library->game);
}

TEST(GameFile, AProjectHasOneAtMost) {
  const LoadResult result = load_library(project_of({{"a.game.json", "{}"}, {"b.game.json", "{}"}}), {});
  ASSERT_EQ(result.diagnostics.size(), 1);
  EXPECT_THAT(result.diagnostics[0].message, testing::HasSubstr("one game file"));
}

}  // namespace
}  // namespace brainyard::test
