#include "tests/fuzz/player.hpp"

#include <algorithm>

#include "proto/codec.hpp"
#include "proto/frame_reader.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/notation.hpp"
#include "tests/support/ticks.hpp"
#include "tools/swarm/frames.hpp"

namespace brainyard::fuzz {
namespace {

constexpr Micros kPlayedTick = 700000;

TickInput changes_for(TickNumber tick) {
  static const Value changes = test::value_of(R"([
    {set: [{agent: 1, vars: {hp: 10, dist: 1}}], events: [{name: 'hit', data: {source: 9, amount: 5}}]},
    {shared: {hp: 90, max_hp: 100, dist: 6, target: 9, pos: [1, 2], home: [0, 0], hit: 'x'},
     entities: [{ids: [9], vars: {hp: [50], pos: [[2, 2]]}}]},
    {set: [{agent: 2, vars: {hp: 0, target: 18446744073709551615}}]},
    {events: [{group: 'red', name: 'hit'}], control: [{agent: 2, reset: true}]},
    {forget: [9], set: [{agent: 1, vars: {hp: 'full', dist: null}}]}])");
  const Value& chosen = changes.as_list()[tick % changes.as_list().size()];
  return test::tick_input_of(chosen.with_field(Value::string("time"), Value::integer(0)));
}

}  // namespace

Workspace& only_workspace() {
  static Workspace workspace;
  return workspace;
}

void spawn_on(World& world, const std::vector<std::string>& trees) {
  TickInput input = changes_for(1);
  for (const std::string& tree : trees) {
    const InputName name = input.names.intern(tree);
    input.spawn.push_back(
        {.agent = input.spawn.size() + 1, .tree = name, .group = input.names.intern("red")});
    input.spawn.push_back({.agent = input.spawn.size() + 1, .tree = name});
  }
  tick_and_encode(world, input);
}

std::string play_ticks(World& world, int ticks) {
  std::string outcomes;
  for (; ticks > 0; --ticks) {
    const TickNumber tick = world.tick_number() + 1;
    TickInput input = changes_for(tick);
    input.time = std::min(world.time() + kPlayedTick, kLatestTime);
    for (const AgentSummary& agent : world.list()) {
      for (const AwaitedCommand& command : agent.awaiting) {
        if ((agent.id + tick) % 2 == 0) continue;
        input.results.push_back({agent.id, command.id, tick % 3 != 0, Value::list({Value::integer(9)})});
      }
    }
    outcomes += test::outcome_text(tick_and_encode(world, input)) + '\n';
  }
  expect(world.inspect(1).has_value() == world.has_agent(1), "an agent can be inspected");
  return outcomes;
}

TickOutput tick_and_encode(World& world, TickInput& input) {
  input.time = std::max(input.time, world.time());
  TickOutput output;
  world.tick(input, output, only_workspace());

  const Encoding encoding = output.tick % 2 == 0 ? Encoding::kJson : Encoding::kProtobuf;
  std::string bytes;
  encode_commands(encoding, {.world = "w", .output = output, .tables = output.tick % 4 == 1},
                  {.frame_bytes = 512}, bytes);
  FrameReader frames(bytes.size(), encoding);
  frames.append(bytes);
  std::size_t commands = 0;
  bool more = true;
  while (const auto frame = frames.next())
    more = swarm::read_reply(encoding, *frame, [&](AgentId, std::string_view) { ++commands; }).more;
  expect(!more && commands == output.command_count(), "a client gets every command", bytes);
  return output;
}

}  // namespace brainyard::fuzz
