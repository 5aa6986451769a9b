// Scripts under a game file.
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

Game under_game_file(const std::string& body) {
  return Game::with_agent("T", {{"s.lua", task("T", body)},
                                {"g.game.json", R"({
    "commands": {"Cast": {"args": {"spell": "string", "target": "id?"}}, "Rest": {}, "Mark": {"args": {"threat": "map"}}},
    "tables": {"mobs": {"file": "mobs.csv", "key": "id", "columns": {"id": "int", "leash": "float"}},
               "skills": {"file": "skills.csv", "group": "mob", "columns": {"mob": "mobs", "spell": "string"}}}})"},
                                {"mobs.csv", "id,leash\n7,2.5\n"},
                                {"skills.csv", "mob,spell\n7,bite\n7,howl\n"}});
}

TEST(GameFile, ACallOfADeclaredActionIsHeldToItsArguments) {
  EXPECT_EQ(under_game_file("bb:emit('Cast', {spell = 'x'}) bb:emit('Rest')").tick(),
            R"(Cast{"spell":"x"} Rest)");
  EXPECT_EQ(under_game_file("bb:emit('Mark', {threat = {900, 5}})").tick(),
            R"(Mark{"threat":{"1":900,"2":5}})");
  const std::pair<const char*, const char*> wrong[] = {
      {"bb:emit('Cast', nil)", "Cast needs the argument 'spell'"},
      {"bb:request('Ca' .. 'st', {spell = nil})", "Cast needs the argument 'spell'"},
      {"bb:emit('Cast', {spell = bb:id()})", "must be string, not 1"},
      {"bb:emit('Cast', {['spel' .. ''] = 'x'})", "takes no argument 'spel'"}};
  for (const auto& [body, fault] : wrong) {
    Game game = under_game_file(body);
    EXPECT_EQ(game.tick(), "!script_error") << body;
    EXPECT_TRUE(holds(game.error_messages(), fault));
    EXPECT_TRUE(holds(game.error_messages(), "s.lua:1"));
  }
}

TEST(GameFile, ARowIsReadByItsKey) {
  EXPECT_EQ(
      under_game_file("bb:emit('Cast', {spell = bb:row('mobs', 7).leash .. bb:row('skills', 7)[2].spell .. "
                      "#bb:row('skills', 8) .. tostring(bb:row('mobs', 8) or bb:row('mobs', nil))})")
          .tick(),
      R"(Cast{"spell":"2.5howl0nil"})");
  Game game = under_game_file("bb:row('mob' .. '', 7)");
  game.tick();
  EXPECT_TRUE(holds(game.error_messages(), "s.lua:1: no game file declares the table 'mob'"));
}

TEST(GameFile, AnUnknownGlobalIsAWarning) {
  EXPECT_TRUE(holds(load_problems({{"s.lua", task("T", "return dsit")}, {"g.game.json", "{}"}}),
                    "warning: no script defines the global 'dsit'"));
}

TEST(GameFile, UnderRules2AModulesTypesAreOnlyHints) {
  const std::string module =
      "return {name = 'M', args = {{name = 'n', type = 'int'}}, run = function(node, env) "
      "env.bb:emit(type(node.args.n)) return 'SUCCESS' end}";
  EXPECT_EQ(Game::with_agent("M{n: '3'}", {{"m.lua", module}}).tick(), "number");
  EXPECT_EQ(Game::with_agent("M{n: '3'}", {{"m.lua", module}, {"g.game.json", R"({"rules": 2})"}}).tick(),
            "string");
}

}  // namespace
}  // namespace brainyard::test
