// Scripts that keep too much, in the ways that compiled code makes dangerous.
#include "core/compile/script_host.hpp"
#include "core/engine/library.hpp"
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

LoadOptions with_heap_of(std::uint64_t bytes) {
  LoadOptions options;
  options.limits.script_bytes = bytes;
  return options;
}

std::string literal_of(int items) {
  std::string literal = "{";
  for (int item = 0; item < items; ++item) literal += "1,";
  return literal + "}";
}

TEST(ScriptMemory, ACacheForEachAgentIsStoppedAtTheCapInsideABatch) {
  Game game(
      {{"s.lua", "local grids = {} " + task("T",
                                            "local grid = {} for i = 1, 900 do grid[i] = {x = i, y = i} end "
                                            "grids[bb:id()] = grid return true")},
       {"t.json", tree_file("T")}},
      with_heap_of(16 << 20));
  game.tick(spawning(1, 1024, "t"));
  EXPECT_TRUE(holds(game.error_messages(), "s.lua:1: passed the limit script_bytes"));
  // Each time that the cap is reached, one agent faults and the cache is emptied.
  EXPECT_GE(game.output().report.errors.size(), 4U);
  EXPECT_LE(game.output().report.errors.size(), 12U);
  EXPECT_LT(game.world().library()->scripts->memory_bytes(), 17U << 20);
}

TEST(ScriptMemory, WhatTheJitKeepsIsNotHeldAgainstScripts) {
  std::string body = "local sum, dice = 0, bb:random(1000000) ", script, tree = "Sequence[";
  for (int bit = 0; bit < 12; ++bit) {
    body += "if math.floor(dice / " + std::to_string(1 << bit) +
            ") % 2 == 0 then sum = sum + bb:get('a', 1) + bb:random() else sum = sum - bb:get('b', 2) end ";
  }
  for (int number = 0; number < 8; ++number) {
    script += task("T" + std::to_string(number), body + "bb:set('text', tostring(sum)) return true");
    tree += "T" + std::to_string(number) + ", ";
  }
  Game game({{"s.lua", script}, {"t.json", tree_file(tree + "done]")}}, with_heap_of(2 << 20));
  for (int tick = 0; tick < 8; ++tick) {
    game.tick(tick == 0 ? spawning(1, 1000, "t") : "{}");
    ASSERT_EQ(game.error_messages(), "");
  }
}

TEST(ScriptMemory, ATreeThatKeepsFillingTheHeapIsCutShort) {
  Game game({{"s.lua", "local grids = {} " + task("T",
                                                  "local grid = {} for i = 1, 3600 do grid[i] = {i, i} end "
                                                  "grids[bb:id()] = grid bb:emit('cached')")},
             {"t.json", tree_file("T")}},
            with_heap_of(4 << 20));
  game.tick(spawning(1, 1024, "t"));
  EXPECT_LT(game.output().command_count(), 200U);
  EXPECT_GT(game.output().report.agents_cut, 800U);
}

TEST(ScriptMemory, ATaskThatFillsTheHeapDoesSoOnceInATickHoweverManyTreesUseIt) {
  constexpr std::uint64_t kHeap = 4 << 20;
  Files files{{"s.lua", "local kept = {} " +
                            task("T", "while true do kept[#kept + 1] = ('x'):rep(20000) .. #kept end") +
                            task("Sound", "bb:emit('sound')")},
              {"z.json", tree_file("Sound")}};
  std::string spawns = "{agent: 99, tree: 'z'}";
  for (int tree = 0; tree < 20; ++tree) {
    files.push_back({"t" + std::to_string(tree) + ".json", tree_file("T")});
    spawns += ", {agent: " + std::to_string(tree) + ", tree: 't" + std::to_string(tree) + "'}";
  }
  LoadOptions options = with_heap_of(kHeap);
  options.limits.world_work = 2 * kHeap;
  Game game(files, options);
  for (const std::string& changes : {"{spawn: [" + spawns + "]}", std::string("{}")}) {
    game.tick(changes);
    EXPECT_EQ(game.output().report.faults, 20U);
    EXPECT_EQ(game.output().command_count(), 1U);
    EXPECT_GT(game.output().report.work, 2 * kHeap);
    EXPECT_LT(game.output().report.work, 4 * kHeap);
    EXPECT_TRUE(holds(game.error_messages(), "was not run, as it passed the limit script_bytes"));
  }
}

TEST(ScriptMemory, ATaskThatFillsTheHeapInCallsThatFailOtherwiseIsStoppedToo) {
  constexpr std::uint64_t kHeap = 4 << 20;
  Files files{
      {"s.lua", "local kept = {} " + task("T",
                                          "kept[#kept + 1] = ('x'):rep(1000) .. #kept "
                                          "for i = 1, 300 do kept[#kept + 1] = {i} end error('no')")}};
  std::string spawns;
  for (int tree = 0; tree < 600; ++tree) {
    files.push_back({"t" + std::to_string(tree) + ".json", tree_file("T")});
    spawns += (tree == 0 ? "{agent: " : ", {agent: ") + std::to_string(tree) + ", tree: 't" +
              std::to_string(tree) + "'}";
  }
  LoadOptions options = with_heap_of(kHeap);
  options.limits.world_work = kHeap;
  Game game(files, options);
  game.tick("{spawn: [" + spawns + "]}");
  EXPECT_GT(game.output().report.work, kHeap);
  EXPECT_LT(game.output().report.work, 4 * kHeap);
}

TEST(ScriptMemory, ATaskThatOnlyTakesTheLastOfTheHeapGoesOnRunning) {
  LoadOptions options = with_heap_of(4 << 20);
  options.limits.world_work = 8 << 20;
  const std::string keep = "for i = 1, bb:get('pieces') do kept[#kept + 1] = ('x'):rep(20000) .. #kept end ";
  Game game({{"s.lua", "local kept = {} " + task("Much", keep) + task("Little", keep + "bb:emit('done')")},
             {"a.json", tree_file("Much")},
             {"b.json", tree_file("Little")},
             {"c.json", tree_file("Little")}},
            options);
  game.tick(
      "{spawn: [{agent: 1, tree: 'a', vars: {pieces: 170}}, {agent: 2, tree: 'b', vars: {pieces: 60}},"
      "{agent: 3, tree: 'c', vars: {pieces: 1}}]}");
  EXPECT_EQ(game.output().report.faults, 1U);
  EXPECT_EQ(game.output().command_count(), 1U);
}

TEST(ScriptMemory, ALiteralIsChargedByItsSize) {
  const std::string keep =
      "local kept = {} for i = 1, bb:get('copies') do kept[i] = " + literal_of(65536) + " end return #kept";
  EXPECT_EQ(result_of(keep, "{copies: 50}"), "50");
  EXPECT_TRUE(holds(result_of(keep, "{copies: 1e9}"), "passed the limit script_steps"));
}

TEST(ScriptMemory, AFileMayHoldMoreDataThanACallCouldBuild) {
  LoadOptions options;
  options.limits.script_steps = 1000;
  EXPECT_EQ(
      scripted("T", "local data = " + literal_of(9000) + task("T", "bb:emit('n' .. #data)"), options).tick(),
      "n9000");
}

// These tables reach the allocator's own limit before the runtime next checks the cap.
TEST(ScriptMemory, ACallThatIsRefusedMemoryFailsAlone) {
  Game game(
      {{"s.lua",
        task("T",
             "bb:emit('began') if bb:id() == 2 then local kept = {} "
             "local function fill(...) for i = 1, 1e6 do kept[i] = {{...}, {...}, {...}, {...}} end end "
             "pcall(fill, unpack({}, 1, 7900)) end bb:emit('fine')")},
       {"t.json", tree_file("T")}},
      with_heap_of(2 << 20));
  EXPECT_EQ(game.tick(spawning(1, 3, "t")), "began fine; 2: began !budget_exceeded; 3: began fine");
  EXPECT_EQ(game.tick(), "began fine; 2: began !budget_exceeded; 3: began fine");
  EXPECT_TRUE(holds(game.error_messages(), "passed the limit script_bytes"));
  EXPECT_LT(game.world().library()->scripts->memory_bytes(), 2U << 20);
}

}  // namespace
}  // namespace brainyard::test
