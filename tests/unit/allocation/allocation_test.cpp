// A program of its own, since it replaces operator new.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "base/files/files.hpp"
#include "tests/bench/common/hunt.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"
#include "tests/unit/allocation/allocations.hpp"

namespace {
std::size_t refused_from = SIZE_MAX;  // In bytes.
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (bytes >= refused_from) throw std::bad_alloc();
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace brainyard::test {
namespace {

constexpr const char* kVariedTree = R"(Parallel[
  AlwaysRunning[ReactiveSelector[
    Sequence[Check{value: 'hp < 20 and distance(pos, entity(9).pos) < 50'}, flee!(hp, pos), Wait{time: 2}],
    Sequence[Event{name: 'hit'}(-> by), Cooldown{duration: 3}[block{params: {with: 'shield'}}(by)]],
    Timeout{time: 2}[graze!{bind: {left: 'hp * 2'}, restartOnChange: true}]]],
  StateMachine{initial: 'a'}[
    State{state: 'a'}[Transition{to: 'b', after: 2}, OnExit[leave], Scope{vars: {n: 1}}[Repeat{count: 2}[count(n)]]],
    State{state: 'b'}[Transition{to: 'a', when: 'hp > 40'}, UtilitySelector{scores: ['hp', '30'], reactive: true}[x!, y!]]],
  AlwaysRunning[RandomSelector[Sequence[Calculate{value: 'hp + 1'}(-> group.focus), SendEvent{name: 'hit'}], Cached[Check{value: 'hp'}]]]
])";

TEST(Allocation, ASteadyTickOfNativeNodesMakesNone) {
  constexpr AgentId kAgents = 50;
  constexpr int kWarmTicks = 300, kCountedTicks = 100;
  World world(library_of({{"t.json", tree_file(kVariedTree)}}), 1);
  Workspace workspace;
  TickOutput output;
  TickInput input;
  const InputName tree = input.names.intern("t"), red = input.names.intern("red");
  input.entities.push_back({{9}, {{input.names.intern("pos"), {value_of("[1, 2]")}}}});
  input.assignments.push_back({input.names.intern("pos"), value_of("[3, 4]")});
  ColumnBlock& perception = input.columns.emplace_back();
  perception.columns.push_back({input.names.intern("hp"), std::vector<Value>(kAgents)});
  for (AgentId agent = 0; agent < kAgents; ++agent) {
    input.spawn.push_back({agent, tree, {0, 1}, red});
    perception.ids.push_back(agent);
  }
  // A burst gives every queue and buffer its full size.
  input.events.assign(300, {.name = input.names.intern("hit"), .data = Value::string("wolf")});
  input.results.reserve(10 * kAgents);

  std::size_t counted = 0, commands = 0;
  for (int tick = 1; tick <= kWarmTicks + kCountedTicks; ++tick) {
    input.time = tick * Micros{1000000};
    for (AgentId agent = 0; agent < kAgents; ++agent) {
      perception.columns[0].values[agent] =
          Value::integer(static_cast<std::int64_t>(agent * 7 + tick * 12) % 60);
    }
    const std::size_t before = allocations;
    world.tick(input, output, workspace);
    if (tick == 1) {
      ASSERT_GT(allocations, before) << "the counter is not counting";
    }
    if (tick > kWarmTicks) {
      counted += allocations - before;
      commands += output.command_count();
    }
    ASSERT_TRUE(output.report.errors.empty()) << output.report.errors[0].message;
    input.spawn.clear();
    input.events.resize(1);
    input.results.clear();
    for (const CommandBatch& batch : output.batches) {
      for (const Command& command : batch.commands) {
        if (batch.id_of(command) % 2 == 1)
          input.results.push_back({command.agent, batch.id_of(command), true});
      }
    }
  }
  EXPECT_GT(commands, kAgents * kCountedTicks);
  EXPECT_EQ(counted, 0U);
}

// Counts the allocations of the last ticks, in which agents are sent real data in no order.
std::size_t allocations_in_hunt(const std::string& tree) {
  constexpr std::size_t kAgents = 1500;
  constexpr TickNumber kWarmTicks = 60, kCountedTicks = 20;
  const auto text_of = [](const std::string& path) { return read_file(path, 1 << 20).bytes; };
  World world(library_of({{tree + ".json", text_of("trees/hunt/" + tree + ".json")},
                          {"hunt.lua", text_of("scripts/hunt.lua")}}),
              1);
  Workspace workspace;
  TickOutput output;
  world.tick(bench::hunt_spawn_input(kAgents, tree), output, workspace);
  std::size_t counted = 0;
  for (TickNumber tick = 1; tick <= kWarmTicks + kCountedTicks; ++tick) {
    const TickInput input = bench::hunt_input(kAgents, tick);
    const std::size_t before = allocations;
    world.tick(input, output, workspace);
    if (tick > kWarmTicks) counted += allocations - before;
    EXPECT_GT(output.command_count(), kAgents / 2);
    EXPECT_TRUE(output.report.errors.empty());
  }
  return counted;
}

TEST(Allocation, ASteadyTickOfHuntMakesNone) { EXPECT_EQ(allocations_in_hunt("hunt"), 0U); }

TEST(Allocation, ASteadyTickOfHuntInLuaMakesNoneInTheEngine) {
  EXPECT_EQ(allocations_in_hunt("hunt-lua"), 0U);
}

TEST(Allocation, AFailureUnderAScriptLeavesTheTickAsAnExceptionAndTheScriptsStillRun) {
  const auto library = library_of({{"t.json", tree_file("T")},
                                   {"s.lua",
                                    "brainyard.task('T', function(bb) local t = {} "
                                    "for i = 1, bb:get('items') do t[i] = i end pcall(bb.set, bb, 'list', t) "
                                    "bb:emit('stored') end)"}});
  const auto commands_with = [&](const std::string& items) {
    World world(library, 1);
    Workspace workspace;
    TickOutput output;
    world.tick(
        tick_input_of(value_of("{time: 1, spawn: [{agent: 1, tree: 't', vars: {items: " + items + "}}]}")),
        output, workspace);
    return outcome_text(output);
  };
  refused_from = 1 << 20;
  EXPECT_THROW(commands_with("100000"), std::bad_alloc);
  refused_from = SIZE_MAX;
  EXPECT_EQ(commands_with("100000"), "stored");
}

}  // namespace
}  // namespace brainyard::test
