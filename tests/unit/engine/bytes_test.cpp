#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "core/engine/snapshot.hpp"
#include "core/engine/world_bytes.hpp"
#include "tests/unit/engine/crowd.hpp"

namespace brainyard::test {
namespace {

std::string with_text(std::size_t size) { return "{items: [], text: '" + std::string(size, 'x') + "'}"; }

void expect_count_to_be_exact(const World& world) {
  EXPECT_EQ(world.state().stored_bytes, static_cast<std::int64_t>(count_stored_bytes(world.state())));
}

TEST(WorldBytes, GrowthPastTheLimitIsAFaultAndMemoryGoesBackAfterwards) {
  constexpr std::uint64_t kLimit = 1 << 20;
  Crowd crowd({{"t.json", tree_file("Push(items, text)")}}, {.world_bytes = kLimit});
  const std::uint64_t empty = crowd.world.memory_bytes();
  crowd.spawn("t", 100, with_text(1000));
  EXPECT_EQ(crowd.tick().faults, 0U);
  for (int tick = 0; tick < 20; ++tick) crowd.tick();
  EXPECT_EQ(crowd.output.report.faults, 100U);
  EXPECT_EQ(crowd.errors_with("world_bytes (1048576)"), 100U);
  EXPECT_EQ(crowd.output.report.errors.at(0).code, ErrorCode::kLimit);
  EXPECT_LE(count_stored_bytes(crowd.world.state()), kLimit);
  EXPECT_GT(count_stored_bytes(crowd.world.state()), kLimit - 2000);

  for (AgentId agent = 1; agent <= 100; ++agent) crowd.input.despawn.push_back(agent);
  crowd.tick();
  EXPECT_EQ(crowd.world.memory_bytes(), empty);
}

TEST(WorldBytes, ARestoredWorldRefusesTheSameWrites) {
  const Files files{{"t.json", tree_file("Push(items, text)")}};
  Crowd crowd(files, {.world_bytes = 1 << 20}), restored(files);
  crowd.spawn("t", 100, with_text(1000));
  for (int tick = 0; tick < 12; ++tick) {
    crowd.tick();
    if (tick > 0) {
      EXPECT_TRUE(save_world(restored.world) == save_world(crowd.world)) << tick;
    }
    restored.world = restore_world(save_world(crowd.world), crowd.world.library()).world.value();
    restored.tick();
  }
  EXPECT_GT(crowd.output.report.faults, 0U);
}

TEST(WorldBytes, WithNoRoomAWorldCanChangeAndShrinkButNotGrow) {
  Game game = Game::with_agent("Check{value: 'name'}");
  game.set("{name: 'first'}");
  game.world().set_memory_room(0);
  EXPECT_EQ(game.set("{name: 'other', hp: null}"), "");
  EXPECT_EQ(game.set("{name: 'a longer one'}"), "!limit");
  EXPECT_EQ(game.output().report.faults, 0U) << "the game's own write is no fault of the brain";
  game.tick("{spawn: [{agent: 2, tree: 't'}], shared: {a: 1}, entities: [{ids: [1], vars: {hp: [1]}}]}");
  EXPECT_EQ(game.output().report.errors.size(), 3U);
  EXPECT_EQ(game.world().agent_count(), 1U);
  EXPECT_EQ(game.set("{name: 'x'}"), "");
}

TEST(WorldBytes, AJobThatNeedsMoreThanItsPartGetsWhatOthersLeave) {
  Crowd crowd(
      {{"a.json", tree_file("Repeat{count: 7}[Push(items, text)]")}, {"b.json", tree_file("Wait{time: 9}")}},
      {.world_bytes = 16 << 20});
  crowd.spawn("a", 100, with_text(8000));
  crowd.spawn("b", 17000);
  EXPECT_EQ(crowd.tick().faults, 0U);
}

TEST(WorldBytes, TheRunningCountFollowsEveryKindOfChange) {
  const Files files{
      {"t.json",
       tree_file("Scope{vars: {own: [1]}}[Sequence[Push(own, name), Calculate{value: 'name'}(-> group.name), "
                 "SendEvent{name: 'e', to: 'world'}, walk!(name), Event{name: 'e'}]]")},
      {"u.json", tree_file("rest!")}};
  Game game(files);
  const auto change = [&game](const std::string& changes) {
    SCOPED_TRACE(changes);
    game.tick(changes);
    EXPECT_EQ(game.error_messages(), "");
    expect_count_to_be_exact(game.world());
  };
  change(
      "{spawn: [{agent: 1, tree: 't', group: 'g', vars: {name: 'one', odd: [1, 'a']}}, "
      "{agent: 2, tree: 't', vars: {name: 'two'}}], shared: {s: 'text'}}");
  change(
      "{entities: [{ids: [1, 2], vars: {at: [[1, 2], 3]}}], columns: [{agents: [1, 2], vars: {name: ['x', "
      "[4]]}}]}");
  change("{results: [{agent: 1, id: 1, status: 'success', values: ['done']}], forget: [1]}");
  change(
      "{events: [{name: 'e', data: 'all'}, {name: 'unheard', data: [1]}, {agent: 2, name: 'e', data: "
      "'you'}]}");
  change("{spawn: [{agent: 3, brain: '" + *game.world().export_brain(1) + "'}]}");
  change("{control: [{agent: 1, tree: 'u'}, {agent: 2, reset: true}], shared: {s: null}}");
  change("{despawn: [1, 2, 3], forget: [2]}");
  EXPECT_EQ(game.world().state().stored_bytes, 0);
}

TEST(WorldBytes, AnEventsDataCountsWhereverItEndsUpAndIsRefusedPastTheBlackboardsLimit) {
  Game game(
      {{"t.json", tree_file("Sequence[Event{name: 'hit'}(-> blow), block{bind: {n: 'blow.n'}}(text)]")}},
      {.limits = {.blackboard_bytes = 200}});
  const auto hit = [](int agent, int n) {
    return fmt::format("{{agent: {}, name: 'hit', data: {{by: 18446744073709551615, n: {}}}}}", agent, n);
  };
  game.tick("{spawn: [{agent: 1, tree: 't'}, {agent: 2, tree: 't', vars: {text: '" + std::string(180, 'x') +
            "'}}]}");
  game.tick("{events: [" + hit(1, 5) + ", " + hit(2, 6) + ", " + hit(1, 7) + "]}");
  EXPECT_EQ(game.world().inspect(1)->vars.field("blow"), value_of("{by: 18446744073709551615, n: 5}"));
  EXPECT_TRUE(game.world().inspect(2)->vars.field("blow").is_null());
  EXPECT_NE(game.error_messages().find("'blow' would take the blackboard past"), std::string::npos);
  expect_count_to_be_exact(game.world());
  game.tick("{events: [{agent: 2, name: 'other'}]}");
  EXPECT_EQ(game.world().inspect(1)->vars.field("blow").field("n"), Value::number(7));
  expect_count_to_be_exact(game.world());
}

TEST(Costs, PushMovesAListOnlyWhenItHasDoubled) {
  Game game = Game::with_agent("Push(items, item)");
  game.set("{items: [], item: 7}");
  const Chunk& chunk = *game.world().state().index.find(1).chunk;
  const Value& items = chunk.vars[game.world().state().find_slot("items")][0];
  int moves = 0;
  for (int tick = 1; tick < 1000; ++tick) {
    const std::uint64_t before = items.bits();
    game.tick();
    moves += items.bits() != before;
  }
  EXPECT_EQ(items.as_list().size(), 1000U);
  EXPECT_LE(moves, 10);
}

TEST(Costs, PushLeavesOtherHoldersOfTheListAlone) {
  Game game = Game::with_agent(
      "Sequence[Push(a, one), Push(a, one), Push(a, one), Calculate{value: 'a'}(-> b), Push(a, a)]");
  game.set("{a: [], one: 1}");
  EXPECT_EQ(game.vars(), R"({"a":[1,1,1,[1,1,1]],"b":[1,1,1],"one":1})");
}

TEST(Costs, KeysOfATreeThatNothingRunsTakeNoMemory) {
  std::string unused = "Check{value: 'key'}";
  for (int key = 0; key < 2000; ++key) unused += ", Check{value: 'key" + std::to_string(key) + "'}";
  const auto bytes_beside = [](const std::string& other) {
    Game game = Game::with_agent("Sequence[Calculate{value: 'hp + 1'}(-> more), say(more)]",
                                 {{"a.json", tree_file("Sequence[" + other + "]")}});
    EXPECT_EQ(game.set("{hp: 1}"), R"(say{"more":2})");
    EXPECT_EQ(game.vars(), R"({"hp":1,"more":2})");
    return game.world().memory_bytes();
  };
  EXPECT_LE(bytes_beside(unused), bytes_beside("rest"));
}

}  // namespace
}  // namespace brainyard::test
