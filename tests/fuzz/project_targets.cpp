// Tree files, game files, tables, scripts and scenarios: each is loaded, and run if it loads.
#include <algorithm>

#include "core/engine/library.hpp"
#include "core/engine/snapshot.hpp"
#include "core/export/convert.hpp"
#include "core/game/game_file.hpp"
#include "core/nodes/built_in.hpp"
#include "core/value/text.hpp"
#include "server/scenario/play.hpp"
#include "server/scenario/scenario.hpp"
#include "tests/fuzz/examples.hpp"
#include "tests/fuzz/player.hpp"

namespace brainyard::fuzz {
namespace {

// An input is the file t.json, then any more files, each after a line "--- PATH". A second t.json is a
// reload.
constexpr std::string_view kNextFile = "\n--- ";

std::shared_ptr<const Library> load_checked(const ProjectFiles& files) {
  const LoadResult loaded = load_library(files, small_options());
  expect(has_errors(loaded.diagnostics) == !loaded.library, "files either load or get an error");
  return loaded.library;
}

void run_and_reload(const std::shared_ptr<const Library>& library,
                    const std::shared_ptr<const Library>& next) {
  World world(library, 1);
  std::vector<std::string> trees = tree_names(*library);
  trees.resize(std::min<std::size_t>(trees.size(), 4));
  spawn_on(world, trees);
  play_ticks(world, 2);

  RestoredWorld restored = restore_world(save_world(world), library);
  expect(restored.world.has_value(), "a saved world can be restored", restored.error);
  if (next && world.adopt(next)) restored.world->adopt(next);
  const std::string undisturbed = play_ticks(world, 4);
  // A script may keep state of its own, which no snapshot holds.
  if (script_memory_bytes(*library) > 0) return;
  const std::string resumed = play_ticks(*restored.world, 4);
  expect(resumed == undisturbed, "a restored world carries on as the saved one does", undisturbed + resumed);
}

void fuzz_trees(std::string_view input) {
  ProjectFiles files{{{"t.json", std::string(take_until(input, kNextFile))}}};
  std::optional<std::string> reloaded;
  while (!input.empty()) {
    const std::string path(take_until(input, "\n"));
    const std::string bytes(take_until(input, kNextFile));
    const auto has_path = [&](const SourceFile& file) { return file.path == path; };
    if (path == "t.json") reloaded = bytes;
    if (std::none_of(files.trees.begin(), files.trees.end(), has_path)) files.trees.push_back({path, bytes});
  }
  const std::shared_ptr<const Library> library = load_checked(files);
  if (!library) return;

  Diagnostics diagnostics;
  convert_to_nested(files.trees.front(), {built_in_specs()}, {.limits = small_options().limits}, diagnostics);
  if (reloaded) files.trees.front().bytes = *reloaded;
  run_and_reload(library, reloaded ? load_checked(files) : nullptr);
}

std::string further_file(std::string_view path, std::string_view bytes) {
  return std::string(kNextFile).append(path).append("\n").append(bytes);
}

Seeds tree_seeds() {
  Seeds seeds = manual_blocks("json");
  const std::vector<SourceFile> files = checkout_files("trees", ".json");
  for (const SourceFile& file : files) {
    if (file.path.ends_with(scenario::kFileSuffix)) continue;
    std::string& seed = seeds.emplace_back(file.bytes);
    for (const SourceFile& used : files) {
      const bool is_used = seed.find('"' + used.path + '"') != std::string::npos;
      if (is_used) seed += further_file(used.path, used.bytes);
    }
  }
  for (const NodeSpec* spec : built_in_specs()) {
    if (!spec->hidden) seeds.push_back(tree_around(*spec) + further_file("t.json", tree_around(*spec)));
  }
  seeds.emplace_back(
      R"({"data":{"custom_nodes":[{"name":"Near","category":"condition"}],"trees":[)"
      R"({"id":"1","title":"rest","root":"a","nodes":{"a":{"name":"Wait","properties":{"milliseconds":500}}}},)"
      R"({"id":"2","title":"main","root":"a","nodes":{"a":{"name":"Priority","children":["b","c"]},)"
      R"("b":{"name":"Near"},"c":{"name":"Limiter","child":"d","properties":{"maxLoop":2}},)"
      R"("d":{"name":"1","category":"tree"}}}]}})");
  seeds.push_back(R"({"root":{"name":"Go","args":{"speed":1},"input":["hp"]}})" +
                  further_file("game.b3-setting",
                               R"([{"name":"Go","type":"Action","command":"await",)"
                               R"("input":["a"],"args":[{"name":"speed","type":"int?"}]}])"));
  seeds.push_back(R"({"root":{"name":"Policy","args":{"model":"m.model.json","inputs":["hp"]},)"
                  R"("children":[{"name":"a"},{"name":"b"}]}})" +
                  further_file("m.model.json",
                               R"({"mean":[1],"scale":[2],"layers":[)"
                               R"({"weights":[[1],[-1]],"bias":[0,1],"activation":"relu"}]})"));
  return seeds;
}

constexpr std::string_view kSeedGame = R"({"rules": 2,
"vars": {"hp": "int", "pos": "vec", "kind": "mobs", "mood": ["brave", "calm"], "threat": "map"},
"shared": {"night": "bool"}, "entities": {"pos": "vec"}, "events": {"hit": {"from": "id"}},
"commands": {"Cast": {"args": {"spell": "string", "at": "id?"}, "await": true, "timeout": 2, "results": {"hit": "bool"}}},
"tables": {
  "mobs": {"file": "mobs.csv", "key": "id", "columns": {"id": "id", "name": "string", "leash": "float?", "boss": "bool?"}},
  "skills": {"file": "skills.csv", "group": "mob", "columns": {"mob": "mobs", "spell": "string"}}}})";
constexpr std::string_view kSeedMobs = "id,name,leash,boss\n7,wolf,2.5,TRUE\n8,\"bear, old\",,no\n";
constexpr std::string_view kSeedSkills = "mob,spell\n7,bite\n7,howl\n";
constexpr std::string_view kSeedTree =
    R"({"root":{"name":"Sequence","children":[{"name":"Check","args":{"value":"mobs[7].leash > 1"}},)"
    R"({"name":"Cast","args":{"bind":{"spell":"skills[7][0].spell"}}}]}})";

// An input is a game file, then more files as for the trees.
void fuzz_game(std::string_view input) {
  ProjectFiles files{{{"g.game.json", std::string(take_until(input, kNextFile))}}};
  while (!input.empty()) {
    const std::string path(take_until(input, "\n"));
    const std::string bytes(take_until(input, kNextFile));
    const auto has_path = [&](const SourceFile& file) { return file.path == path; };
    if (std::none_of(files.trees.begin(), files.trees.end(), has_path)) files.trees.push_back({path, bytes});
  }
  const std::shared_ptr<const Library> library = load_checked(files);
  if (library && !library->programs.empty()) run_and_reload(library, library);
}

Seeds game_seeds() {
  Seeds seeds{std::string(kSeedGame) + further_file("mobs.csv", kSeedMobs) +
              further_file("skills.csv", kSeedSkills) + further_file("t.json", kSeedTree)};
  for (const SourceFile& file : checkout_files("trees", ".game.json")) seeds.push_back(file.bytes);
  return seeds;
}

// As JSON, or nothing if the table is refused.
std::optional<std::string> rows_of(std::string table) {
  const std::shared_ptr<const Library> library = load_checked({{{"g.game.json", std::string(kSeedGame)},
                                                                {"mobs.csv", std::move(table)},
                                                                {"skills.csv", "mob,spell\n"}}});
  if (!library || !library->game) return std::nullopt;
  return to_json(library->game->tables.find("mobs")->rows);
}

// An input is the file of the table `mobs`.
void fuzz_table(std::string_view input) {
  const std::optional<std::string> rows = rows_of(std::string(input));
  const bool is_plain =
      std::all_of(input.begin(), input.end(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
  if (!rows || !is_plain) return;
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : input) saved += c == '\n' ? std::string_view("\r\n") : std::string_view(&c, 1);
  expect(rows_of(saved) == rows, "a table with a byte-order mark and CRLF reads like a clean one", *rows);
}

Seeds table_seeds() {
  return {std::string(kSeedMobs), "Monsters\n\nNotes;Boss;Leash;Name;ID\nx;true;2,5;wolf;7.0\n;;;;\n",
          "id\tname\tleash\tboss\r\n18446744073709551615\t\"a \"\"b\"\"\nc\"\t1e3\t\r\n"};
}

// The first load tells which nodes the script defines, and the second gives each a tree.
void fuzz_scripts(std::string_view input) {
  ProjectFiles files{{}, {{"s.lua", std::string(input)}}};
  const LoadResult alone = load_library(files, small_options());
  if (!alone.library) return;
  for (const NodeSpec& spec : alone.nodes) {
    if (spec.scripted)
      files.trees.push_back({std::to_string(files.trees.size()) + ".json", tree_around(spec)});
  }
  files.trees.push_back({"idle.json", R"({"root":{"name":"Runner"}})"});
  if (const auto library = load_checked(files)) run_and_reload(library, nullptr);
}

void fuzz_scenario(std::string_view input) {
  const std::string tree(take_until(input, "\n"));
  Diagnostics diagnostics;
  for (scenario::Scenario& one :
       scenario::read_scenarios(input, "t.test.json", tree, small_options().limits, diagnostics)) {
    expect(!has_errors(diagnostics), "a file with an error gives no scenario");
    for (scenario::Step& step : one.steps) step.ticks = std::min<std::uint64_t>(step.ticks, 4);
    one.seeds = std::min<std::uint64_t>(one.seeds, 2);
    scenario::play(one, example_library(), only_workspace(), [](const std::string&) {});
  }
}

// The first line names the tree that the file lies beside.
Seeds scenario_seeds() {
  Seeds seeds;
  for (const SourceFile& file : checkout_files("trees", scenario::kFileSuffix)) {
    seeds.push_back(scenario::without_suffix(file.path) + "\n" + file.bytes);
  }
  return seeds;
}

}  // namespace

std::vector<Target> project_targets() {
  return {{"trees", fuzz_trees, tree_seeds, 40},
          {"game", fuzz_game, game_seeds, 25},
          {"table", fuzz_table, table_seeds, 40},
          {"scripts", fuzz_scripts, script_seeds, 15},
          {"scenario", fuzz_scenario, scenario_seeds, 25}};
}

}  // namespace brainyard::fuzz
