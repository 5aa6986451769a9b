// The calls that take a game's own arrays, and the handlers that get many commands at once.
#include <malloc.h>

#include <array>

#include "clients/cpp/tests/unit/project.hpp"

namespace brainyard::game {
namespace {

enum class Mood : std::uint8_t { kBrave, kCalm, kUnknown };
constexpr std::array<std::string_view, 2> kMoodNames = {"brave", "calm"};

struct Vec3 {
  float x, y, z;
};

struct Mob {
  AgentId id;
  Vec3 pos;
  std::int16_t hp;
  Mood mood;
  bool hidden;
  std::string title;
};

class BulkTest : public GameTest {
 protected:
  BulkTest() {
    write_tree("talk", R"({"name": "Sequence", "children": [
        {"name": "Event", "args": {"name": "hit"}, "output": ["hit"]},
        {"name": "Command", "args": {"action": "ask", "await": true}, "input": ["hit"], "output": ["took"]},
        {"name": "Command", "args": {"action": "tell"}, "input": ["took"]}]})");
    write_tree(
        "look",
        R"json({"name": "Command", "args": {"action": "see", "bind": {"x": "entity(9).x or 0"}}})json");
  }

  World with_agents(const char* tree, EngineOptions options = {}) {
    World world = engine(std::move(options)).create_world();
    for (const AgentId agent : {AgentId{1}, UINT64_MAX}) world.spawn(agent, tree);
    return world;
  }

  // What the two agents echo, in the order of their spawning.
  static std::string echoes(World& world) {
    std::string text;
    world.on("echo", [&](const Command& command) { text += to_string(command.args["x"]) + ";"; });
    world.step(world.time() + 1);
    return text;
  }

  const std::vector<Mob> mobs_ = {{UINT64_MAX, {1, 2.5, 3}, -7, Mood::kCalm, false, "chief"},
                                  {1, {4, 5, 6}, 90, Mood::kBrave, true, "狼"}};
  const bulk::Ids ids_{mobs_, &Mob::id};
};

TEST_F(BulkTest, ColumnsComeFromAnArrayOfStructsOrFromArrays) {
  using bulk::Column;
  const std::vector<double> xs = {0.1, 2}, ys = {3, 4};
  const std::vector<Value> anything = {Value::list({"a"}), nullptr};
  const bulk::Array positions(mobs_, &Mob::pos);
  const std::pair<Column, std::string> cases[] = {
      {{"x", {mobs_, &Mob::hp}}, "90;-7;"},
      {{"x", ids_}, "1;18446744073709551615;"},
      {{"x", {mobs_, &Mob::hidden}}, "true;false;"},
      {{"x", {mobs_, &Mob::title}}, R"("狼";"chief";)"},
      {{"x", xs}, "2;0.1;"},
      {{"x", anything}, R"(null;["a"];)"},
      {Column::points<float, 3>("x", positions), "[4,5,6];[1,2.5,3];"},
      {Column::points<float, 2>("x", positions).as_xyz(), R"({"x":4,"y":5};{"x":1,"y":2.5};)"},
      {Column::points("x", xs, ys).unset_where({mobs_, &Mob::hidden}), "null;[0.1,3];"},
      {Column::texts("x", kMoodNames, {mobs_, &Mob::mood}), R"("brave";"calm";)"},
  };
  World world = with_agents("echo");
  for (const auto& [column, echoed] : cases) {
    world.set_many(ids_, {column});
    EXPECT_EQ(echoes(world), echoed);
  }
}

TEST_F(BulkTest, ARefusedCallChangesNothing) {
  using bulk::Column;
  const std::vector<float> two = {1, 2}, three = {1, 2, 3};
  const std::vector<double> doubles = {1, 2};
  const std::vector<Mood> moods = {Mood::kBrave, Mood::kUnknown};
  const std::vector<std::string_view> texts = {"a", "\xFF"};
  World world = with_agents("echo");
  world.set(1, "x", 5);
  for (const Column& bad :
       {Column("y", three), Column("x", two), Column("\xFF", two), Column("y", texts),
        Column("y", two).as_xyz(), Column("y", two).unset_where(two), Column::points("y", two, doubles),
        Column::texts("y", kMoodNames, moods), Column::texts("y", kMoodNames, two)}) {
    EXPECT_THROW(world.set_many(ids_, {{"x", two}, bad}), std::invalid_argument);
  }
  EXPECT_THROW(world.result_many(ids_, ids_, moods, {{"", three}}), std::invalid_argument);
  constexpr std::size_t kTooMany = (48 << 20) / 12 + 1;
  EXPECT_THROW(world.set_many({&mobs_[0].id, kTooMany, 0}, {{"x", bulk::Array(two.data(), kTooMany, 0)}}),
               std::invalid_argument);
  EXPECT_EQ(echoes(world), "5;null;");
}

TEST_F(BulkTest, TheLaterOfSetAndSetManyWins) {
  World world = with_agents("echo");
  const bulk::Column hps("x", {mobs_, &Mob::hp});
  world.set(1, "x", 5);
  world.set_many(ids_, {hps});
  world.set(UINT64_MAX, "x", 6);
  EXPECT_EQ(echoes(world), "90;6;");
  world.set_many(ids_, {hps});
  EXPECT_EQ(echoes(world), "90;-7;");
  world.set(UINT64_MAX, "x", 6);
  EXPECT_EQ(echoes(world), "90;6;");
}

TEST_F(BulkTest, RowsDoNotReachTheNextHolderOfAnId) {
  World world = with_agents("look");
  const std::array<EntityId, 1> nine = {9};
  world.set_entities(nine, {{"x", nine}});
  EXPECT_EQ(step(world).at(0), R"(1 see {"x":9})");
  world.set_entities(nine, {{"x", nine}});
  world.forget(9);
  world.set_many(ids_, {{"x", ids_}});
  world.emit_many("hit", ids_);
  world.despawn(1);
  world.spawn(1, "echo");
  EXPECT_THAT(step(world), testing::UnorderedElementsAre("1 echo {}", R"(18446744073709551615 see {"x":0})"));
}

TEST_F(BulkTest, EventsKeepTheirOrderAmongSingleOnesAndResultsAnswerCommands) {
  World world = with_agents("talk", {.max_events = 5});
  world.emit_to(1, "hit", "first");
  EXPECT_TRUE(world.emit_many(
      "hit", ids_,
      {{"amount", {mobs_, &Mob::hp}}, bulk::Column("from", ids_).unset_where({mobs_, &Mob::hidden})}));
  world.emit_to(UINT64_MAX, "hit", "last");
  EXPECT_FALSE(world.emit_many("hit", ids_));
  Lines heard;
  world.on_many("ask", [&](const bulk::Commands& asks) {
    for (std::size_t row = 0; row < asks.size(); ++row) heard.push_back(to_string(asks["hit"].value(row)));
    const std::vector<char> successes(asks.size(), 1);
    world.result_many(asks.agents, asks.ids, successes, {{"", asks.agents}});
  });
  step(world);
  EXPECT_EQ(step(world).at(0), R"(1 tell {"took":1})");
  step(world);
  EXPECT_EQ(heard, (Lines{R"("first")", R"({"amount":-7,"from":18446744073709551615})", R"({"amount":90})",
                          R"("last")"}));
}

TEST_F(BulkTest, ArgumentsAreReadByKindAndDespawnedAgentsAreLeftOut) {
  World world = engine().create_world();
  const std::vector<Value> values = {2.5,
                                     UINT64_MAX,
                                     "calm",
                                     true,
                                     Value::list({1, 2}),
                                     Value::list({3, 4}),
                                     Value::list({5, 6}),
                                     Value::map({{"x", 1}, {"y", 2}, {"z", 3}}),
                                     Value::map({{"x", 7}, {"y", 8}, {"facing", 0}})};
  for (std::size_t at = 0; at < values.size(); ++at) world.spawn(at, "echo", {.vars = {{"x", values[at]}}});
  Lines lines;
  world.on_many("echo", [&](const bulk::Commands& commands) {
    const bulk::Argument x = commands["x"];
    for (std::size_t row = 0; row < commands.size(); ++row) {
      const auto [east, north, up] = x.point(row);
      EXPECT_TRUE(commands["absent"].value(row).is_null());
      EXPECT_EQ(x.value(row).type(), values[commands.agents[row]].type());
      lines.push_back(to_string(
          Value::list({x.number(row) > 2, x.id(row) % 10, x.text(row), x.boolean(row), east, north, up})));
    }
  });
  world.tick(1);
  world.despawn(5);
  world.poll();
  EXPECT_EQ(lines, (Lines{R"([true,0,"",false,0,0,0])", R"([true,5,"",false,0,0,0])",
                          R"([false,0,"calm",false,0,0,0])", R"([false,0,"",true,0,0,0])",
                          R"([false,0,"",false,1,2,0])", R"([false,0,"",false,5,6,0])",
                          R"([false,0,"",false,1,2,3])", R"([false,0,"",false,7,8,0])"}));
}

TEST_F(BulkTest, APositionThatAHandlerKeepsDoesNotChange) {
  World world = with_agents("echo");
  world.set_many(ids_, {bulk::Column::points<float, 2>("x", bulk::Array(mobs_, &Mob::pos))});
  std::vector<Value> kept;
  world.on("echo", [&](const Command& command) { kept.push_back(command.args["x"]); });
  world.step(1);
  EXPECT_EQ(to_string(Value::list(kept)), "[[4,5],[1,2.5]]");
}

TEST_F(BulkTest, RowsDoNotPileUpWhileNoTickGoes) {
  World world = with_agents("echo");
  std::vector<AgentId> ids(1000, 1);
  const std::size_t before = mallinfo2().uordblks;
  for (std::int64_t frame = 0; frame < 100; ++frame) {
    const std::vector<std::int64_t> frames(ids.size(), frame);
    ids[0] = frame == 3 ? UINT64_MAX : 1;
    world.set_many(ids, {{"x", frames}});
  }
  EXPECT_LT(mallinfo2().uordblks, before + 400000);
  EXPECT_EQ(echoes(world), "99;3;");
}

}  // namespace
}  // namespace brainyard::game
