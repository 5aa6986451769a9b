// The console's watches, breakpoints and crowd counts, on random trees.
#include <gtest/gtest.h>

#include <cstdlib>

#include "base/threads/clock.hpp"
#include "core/debug/senses.hpp"
#include "core/debug/world_debugger.hpp"
#include "core/engine/inspect.hpp"
#include "core/engine/snapshot.hpp"
#include "core/value/text.hpp"
#include "server/console/frame_json.hpp"
#include "tests/sim/checks.hpp"
#include "tests/sim/engine_run.hpp"
#include "tests/sim/random_space.hpp"
#include "tests/sim/reference/world.hpp"
#include "tests/sim/responder.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {
namespace {

using debug::Happening;
using debug::WorldDebugger;

constexpr std::pair<const char*, Happening> kCounted[] = {
    {"entered", Happening::kEntered}, {"succeeded", Happening::kSucceeded}, {"failed", Happening::kFailed}};
constexpr const char* kAgentsTrees[] = {"tree0", "tree1"};

std::uint64_t watched_seeds() {
  const char* text = std::getenv("SIM_SEEDS");
  return text ? std::stoull(text) : 12;
}

std::shared_ptr<WorldDebugger> attach_debugger(World& world, std::size_t workers = 1) {
  auto debugger = std::make_shared<WorldDebugger>(world.state(), workers, std::chrono::steady_clock::now);
  world.set_probe(debugger);
  return debugger;
}

debug::BreakpointPlace random_place(const Library& library, Dice& dice) {
  const Program& program = *library.find(kAgentsTrees[dice.below(2)]);
  const auto node = static_cast<NodeIndex>(dice.below(program.root().end));
  return {program.name, node, static_cast<Happening>(dice.below(3)), ""};
}

void expect_no_effect(const Scenario& scenario, std::size_t threads) {
  LoadOptions options = scenario.options;
  options.workers = threads;
  const std::shared_ptr<const Library> library = test::library_of(scenario.all_files(), options);
  EngineRun alone(library, scenario.seed), watched(library, scenario.seed, threads);
  const std::shared_ptr<WorldDebugger> debugger = attach_debugger(watched.world, threads);
  Responder responder(scenario.seed);
  Dice dice(scenario.seed);
  for (const ScriptedTick& tick : scenario.ticks) {
    const WorldState& world = watched.world.state();
    for (AgentId agent = 0; agent < 8; ++agent) debugger->watch(agent, {}).now(world);
    debug::senses_of(world, 1 + dice.below(5));
    for (const char* tree : kAgentsTrees) debugger->crowd(tree, {}).report(world, {});
    if (world.tick < WorldDebugger::kMostBreakpoints)
      debugger->breakpoint(random_place(*world.library, dice), {});
    if (world.tick == scenario.ticks.size() / 2) {
      const auto other = test::library_of(random_scenario(scenario.seed + 1).all_files(), options);
      ASSERT_TRUE(alone.world.adopt(other) && watched.world.adopt(other));
    }
    const TickInput input = test::tick_input_of(responder.complete(tick));
    alone.tick(input);
    watched.tick(input);
    debugger->after_tick(input, watched.output.report, {});
    responder.observe(alone.output);
    ASSERT_EQ(watched.reply(), alone.reply()) << "tick " << world.tick;
    ASSERT_EQ(watched.output.report.agents_run, alone.output.report.agents_run) << "tick " << world.tick;
  }
  EXPECT_TRUE(save_world(watched.world) == save_world(alone.world));
}

TEST(Watching, ChangesNoByteOfAReplyOrSnapshot) {
  for (std::uint64_t seed = 1; seed <= watched_seeds() && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Scale scale{.agents = seed % 6 == 0 ? 60U : 5U, .ticks = 30};
    Scenario scenario = random_scenario(seed, scale, seed % 4 == 1 ? 2 : 1);
    if (seed % 2 == 1) add_space(scenario, scale);
    expect_no_effect(scenario, 1);
  }
}

TEST(Watching, ChangesNoByteOnSeveralThreads) {
  expect_no_effect(with_ballast(random_scenario(3, {.agents = 2400, .ticks = 8})), 3);
}

// What the reference interpreter, which really enters every node, did in one tick.
struct Deed {
  AgentId agent;
  std::string tree;
  NodeIndex node;
  Happening what;
};

// One that is left running fails in the reference, and is aborted in the engine. Nothing reads its result.
bool is_handler(std::string_view name) { return name == "OnEnter" || name == "OnExit"; }

class WatchedBesideReference {
 public:
  explicit WatchedBesideReference(const Scenario& scenario)
      : engine_(test::library_of(scenario.all_files(), scenario.options), scenario.seed),
        plain_(reference_for(scenario)),
        dice_(scenario.seed) {
    plain_.witness = [this](const reference::Agent& agent, const reference::Node& node, auto status) {
      if (status && is_handler(node.name)) return;
      const std::vector<reference::Node*> nodes = agent.root->subtree();
      const auto index = static_cast<NodeIndex>(std::find(nodes.begin(), nodes.end(), &node) - nodes.begin());
      deeds_.push_back(
          {agent.id, agent.tree, index,
           status ? debug::result_of(*status == reference::Status::kSuccess) : Happening::kEntered});
    };
    for (const char* tree : kAgentsTrees) debugger_->crowd(tree, {});
  }

  const TickOutput& tick(const Value& changes) {
    const TickInput input = test::tick_input_of(changes);
    for (const Spawn& spawn : input.spawn) debugger_->watch(spawn.agent, {});
    debug::BreakpointPlace place = random_place(*engine_.world.library(), dice_);
    if (is_handler(name_of_node(place.tree, place.node))) place.on = Happening::kEntered;
    place.key = std::to_string(engine_.world.tick_number());
    const debug::Breakpoint& breakpoint =
        debugger_->breakpoint(place, Instant() - WorldDebugger::kPatience + Duration(1));
    engine_.tick(input);
    debugger_->after_tick(input, engine_.output.report, {});
    deeds_.clear();
    plain_.tick(changes);
    // The reference lets no agent sleep.
    std::erase_if(deeds_,
                  [this](const Deed& deed) { return !frame_of(deed.agent) || !frame_of(deed.agent)->ran; });
    for (const auto& agent : plain_.agents) expect_results(agent.first, frame_of(agent.first));
    expect_hit(place, breakpoint);
    for (const Deed& deed : deeds_) ++counts_[{deed.tree, deed.node, deed.what}];
    debugger_->watch(0, Instant() + Duration(1));  // Lets the breakpoint lapse.
    return engine_.output;
  }

  void expect_counts() {
    for (const char* tree : kAgentsTrees) {
      const Value crowd =
          console::crowd_json(debugger_->crowd(tree, {}).report(engine_.world.state(), {}).value());
      NodeIndex index = 0;
      for (const Value& node : crowd.field("nodes").as_list()) {
        for (const auto& [field, what] : kCounted) {
          if (what != Happening::kEntered && is_handler(name_of_node(tree, index))) continue;
          ASSERT_EQ(node.field(field).as_number(), (counts_[{tree, index, what}]))
              << field << " of node " << index << " (" << name_of_node(tree, index) << ") of " << tree;
        }
        ++index;
      }
    }
  }

  std::uint64_t hits = 0;

 private:
  const std::string& name_of_node(const std::string& tree, NodeIndex node) const {
    return engine_.world.library()->find(tree)->nodes[node].name;
  }

  const debug::Frame* frame_of(AgentId agent) {
    const debug::Frames frames = debugger_->watch(agent, {}).frames_after(engine_.world.tick_number() - 1);
    return frames.empty() ? nullptr : frames.front().get();
  }

  void expect_results(AgentId agent, const debug::Frame* frame) {
    if (!frame) return;
    std::map<std::string, bool> wanted, shown;
    const auto title = [&](NodeIndex node) {
      return std::to_string(node) + " " + name_of_node(frame->agent.tree, node);
    };
    for (const Deed& deed : deeds_) {
      if (deed.agent != agent || deed.tree != frame->agent.tree) continue;
      wanted.erase(title(deed.node));
      if (deed.what != Happening::kEntered) wanted[title(deed.node)] = deed.what == Happening::kSucceeded;
    }
    for (const debug::NodeMark& mark : frame->nodes) {
      const bool ended =
          mark.status == debug::NodeStatus::kSuccess || mark.status == debug::NodeStatus::kFailure;
      const std::string& name = name_of_node(frame->agent.tree, mark.node);
      if (ended && name != "Transition" && !is_handler(name))
        shown[title(mark.node)] = mark.status == debug::NodeStatus::kSuccess;
    }
    EXPECT_EQ(shown, wanted) << "tick " << frame->tick << ", agent " << agent << ", " << frame->agent.tree;
  }

  void expect_hit(const debug::BreakpointPlace& place, const debug::Breakpoint& breakpoint) {
    std::set<AgentId> there;
    for (const Deed& deed : deeds_) {
      const bool stayed = frame_of(deed.agent)->agent.tree == deed.tree;
      if (deed.tree == place.tree && deed.node == place.node && deed.what == place.on) {
        if (!stayed) return;  // In an exit handler, on its way to another tree.
        there.insert(deed.agent);
      }
    }
    ASSERT_EQ(breakpoint.hit() != nullptr, !there.empty()) << place.tree << " node " << place.node;
    if (!breakpoint.hit()) return;
    ++hits;
    EXPECT_TRUE(there.contains(breakpoint.hit()->agent.id));
  }

  EngineRun engine_;
  std::shared_ptr<WorldDebugger> debugger_ = attach_debugger(engine_.world);
  reference::World plain_;
  Dice dice_;
  std::vector<Deed> deeds_;
  std::map<std::tuple<std::string, NodeIndex, Happening>, double> counts_;
};

TEST(Watching, ShowsWhatTheReferenceDoes) {
  std::uint64_t hits = 0;
  for (std::uint64_t seed = 1; seed <= watched_seeds() && !HasFailure(); ++seed) {
    const Scenario scenario = random_scenario(seed, {.ticks = 30});
    SCOPED_TRACE("seed " + std::to_string(seed) + "\ntree0: " + scenario.trees.at("tree0").notation() +
                 "\ntree1: " + scenario.trees.at("tree1").notation());
    WatchedBesideReference both(scenario);
    Responder responder(seed);
    for (const ScriptedTick& tick : scenario.ticks) {
      responder.observe(both.tick(responder.complete(tick)));
      if (HasFailure()) return;
    }
    both.expect_counts();
    hits += both.hits;
  }
  EXPECT_GT(hits, watched_seeds());
}

TEST(Watching, TheCensusIsTheSumOfEachAgentsRunningNodes) {
  std::size_t full_chunks = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Scenario scenario = random_scenario(seed, {.agents = 3600, .ticks = 4});
    EngineRun run(test::library_of(scenario.all_files(), scenario.options), seed);
    for (const ScriptedTick& tick : scenario.ticks) {
      // Both would leave holes in every chunk.
      const Value changes =
          tick.changes.with_field(Value::string("despawn"), {}).with_field(Value::string("control"), {});
      run.tick(test::tick_input_of(changes));
    }
    const WorldState& world = run.world.state();
    world.for_each_chunk([&full_chunks](const Chunk& chunk) { full_chunks += chunk.full(); });
    for (const char* tree : kAgentsTrees) {
      const Program& program = *world.library->find(tree);
      debug::Census wanted(program.root().end);
      world.for_each_agent([&](Location at) {
        if (&at.chunk->program() != &program) return;
        const std::vector<const Node*> running = running_nodes(*at.chunk, at.row);
        for (const Node* node : running) {
          ++wanted.running[node->index];
          wanted.standing[node->index] += std::none_of(
              running.begin(), running.end(), [node](const Node* other) { return other->parent == node; });
        }
      });
      const debug::Census census = debug::take_census(world, program);
      EXPECT_EQ(census.running, wanted.running) << "seed " << seed;
      EXPECT_EQ(census.standing, wanted.standing) << "seed " << seed;
    }
  }
  EXPECT_GT(full_chunks, 0U) << "those are counted in another way";
}

TEST(Watching, LapsesUnlessItIsAskedFor) {
  test::Game game = test::Game::with_agent("sit");
  const std::shared_ptr<WorldDebugger> debugger = attach_debugger(game.world());
  const Instant start;
  const auto tick_at = [&](Duration time) {
    game.tick();
    return debugger->after_tick({}, game.output().report, start + time);
  };
  debugger->watch(1, start);
  debugger->crowd("t", start);
  debugger->breakpoint({"t", 0, Happening::kFailed, ""}, start);
  EXPECT_TRUE(tick_at(WorldDebugger::kPatience / 2));
  debugger->watch(1, start + WorldDebugger::kPatience / 2);
  EXPECT_TRUE(tick_at(WorldDebugger::kPatience));
  EXPECT_TRUE(debugger->has_watch(1));
  EXPECT_FALSE(debugger->has_breakpoint({"t", 0, Happening::kFailed, ""}));
  EXPECT_FALSE(tick_at(WorldDebugger::kPatience * 3 / 2));
}

TEST(Watching, KeepsABoundedHistory) {
  test::Game game = test::Game::with_agent("sit");
  const std::shared_ptr<WorldDebugger> debugger = attach_debugger(game.world());
  const debug::Watch& watch = debugger->watch(1, {});
  const auto tick = [&](int times) {
    for (; times > 0; --times) {
      game.tick();
      debugger->after_tick({}, game.output().report, {});
    }
    return watch.frames_after(0);
  };
  const debug::Frames frames = tick(650);
  ASSERT_EQ(frames.size(), debug::Watch::kMostFrames);
  EXPECT_EQ(frames.front()->tick, 51U);
  game.set("{story: '" + std::string(100000, 'x') + "'}");
  EXPECT_EQ(tick(50).size(), debug::Watch::kMostBytes / 100000);
}

}  // namespace
}  // namespace brainyard::sim
