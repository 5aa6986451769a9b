// Numbers written as expressions, for tasks and for declared commands.
#include "tests/unit/lua/scripted.hpp"

namespace brainyard::test {
namespace {

constexpr const char* kMover = R"(
brainyard.task('Move', {
  args = { { name = 'speed', type = 'float' }, { name = 'steps', type = 'int?' }, { name = 'gait', type = 'string?' } },
  run = function(bb, args)
    bb:emit('move', args)
    return bb:get('arrived') or 'running'
  end,
  abort = function(bb, args) bb:emit('stop', { speed = args.speed }) end,
})
)";

TEST(ComputedArgs, ATaskKeepsWhatWasWorkedOutAsItStarted) {
  Game game = scripted("Guard{value: 'hp > 0'}[Move{speed: 'hp / 4', steps: 'hp / 4', gait: 'hp'}]", kMover);
  const std::string first = R"(move{"gait":"hp","speed":2.5,"steps":2})";
  EXPECT_EQ(game.set("{hp: 10}"), first);
  game.restart();
  EXPECT_EQ(game.set("{hp: 20, arrived: true}"), first);
  EXPECT_EQ(game.tick(), R"(move{"gait":"hp","speed":5,"steps":5})");
  EXPECT_EQ(game.set("{hp: 4, arrived: false}"), R"(move{"gait":"hp","speed":1,"steps":1})");
  EXPECT_EQ(game.set("{hp: 0}"), R"(stop{"speed":1})");
}

TEST(ComputedArgs, EachAgentGetsItsOwnAndAFaultIsOneAgents) {
  Game game({{"t.json", tree_file("Selector[Move{speed: 'pace'}, sit]")}, {"s.lua", kMover}});
  EXPECT_EQ(game.tick("{spawn: [{agent: 1, tree: 't', vars: {pace: 1}}, {agent: 2, tree: 't', vars: {pace: "
                      "'x'}}, {agent: 3, tree: 't', vars: {pace: 3}}]}"),
            R"(move{"speed":1}; 2: sit !script_error; 3: move{"speed":3})");
  EXPECT_TRUE(holds(game.error_messages(), "'speed' must be a number, but is"));
}

TEST(ComputedArgs, ACompositeSeesOneResultInEveryCall) {
  Game game = scripted("Times{count: 'hp'}[Sequence[Calculate{value: 'hp + 1'}(-> hp), hop]]", R"(
brainyard.node('Times', {
  children = 1,
  args = { { name = 'count', type = 'int' } },
  run = function() return 1 end,
  after = function(bb, args)
    local memory = bb:memory()
    memory.done = (memory.done or 0) + 1
    return memory.done >= args.count or 1
  end,
})
)");
  EXPECT_EQ(game.set("{hp: 2}"), "hop hop");
  EXPECT_EQ(game.tick(), "hop hop hop hop");
}

TEST(ComputedArgs, AReloadMayTurnARunningTasksTextIntoAnExpression) {
  const std::string tree = tree_file("Move{speed: 'hp'}");
  std::string as_text = kMover;
  as_text.replace(as_text.find("float"), 5, "string");
  Game game = scripted("Move{speed: 'hp'}", as_text);
  EXPECT_EQ(game.set("{hp: 3}"), R"(move{"speed":"hp"})");
  ASSERT_TRUE(game.reload({{"t.json", tree}, {"s.lua", kMover}}));
  EXPECT_EQ(game.tick(), R"(move{"speed":3})");
}

TEST(ComputedArgs, ADeclaredCommandSendsTheResult) {
  const Files setting = {{"nodes.b3-setting", R"([{"name": "Hit", "command": "send", "args": [
    {"name": "power", "type": "float"}, {"name": "target", "type": "int"}]}])"}};
  Game game = Game::with_agent("Hit{power: 'level * 1.5', target: 'enemy'}", setting);
  EXPECT_EQ(game.set("{level: 3, enemy: 18446744073709551615}"),
            R"(Hit{"power":4.5,"target":18446744073709551615})");
  EXPECT_EQ(game.set("{level: 2, enemy: 7.9}"), R"(Hit{"power":3,"target":7})");
  EXPECT_EQ(game.set("{enemy: null}"), "!script_error");
}

TEST(ComputedArgs, ASyntaxErrorIsALoadError) {
  EXPECT_TRUE(holds(load_problems({{"t.json", tree_file("Move{speed: '1 +'}")}, {"s.lua", kMover}}),
                    "error: node 1 (Move): in '1 +'"));
}

}  // namespace
}  // namespace brainyard::test
