// Every value that the debugger shows as read, beside what the reference interpreter read, on random trees.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <tuple>

#include "core/debug/follower.hpp"
#include "core/engine/snapshot.hpp"
#include "core/value/text.hpp"
#include "proto/codec.hpp"
#include "server/recording/blocks.hpp"
#include "server/recording/engine_settings.hpp"
#include "server/recording/input_bytes.hpp"
#include "server/recording/recording_player.hpp"
#include "server/storage/version_store.hpp"
#include "tests/sim/checks.hpp"
#include "tests/sim/engine_run.hpp"
#include "tests/sim/random_space.hpp"
#include "tests/sim/reference/world.hpp"
#include "tests/sim/responder.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {
namespace {

constexpr AgentId kAgentsFollowed = 10;

// Plays the reference, and keeps all that its nodes read.
class ReferenceReads {
 public:
  explicit ReferenceReads(const Scenario& scenario) : plain_(reference_for(scenario)) {
    plain_.read_witness = [this](const auto& agent, const auto& node, std::string_view name,
                                 const Value& value) { reads_of(agent, node).emplace_back(name, value); };
    plain_.witness = [this](const reference::Agent& agent, const reference::Node& node, auto status) {
      if (!status) note_entry(agent, node);
    };
  }

  void tick(const Value& changes) { plain_.tick(changes); }

  void expect_true(const debug::Frame& frame) {
    for (const auto* marks : {&frame.nodes, &frame.earlier}) {
      for (const debug::NodeMark& mark : *marks) {
        SCOPED_TRACE("tick " + std::to_string(mark.tick) + ", agent " + std::to_string(frame.agent.id) +
                     ", node " + std::to_string(mark.node) + " of " + frame.agent.tree);
        const Key key{mark.tick, frame.agent.id, frame.agent.tree, mark.node};
        for (const debug::Read& read : mark.values) expect_read(key, read);
        if (mark.choice) expect_candidates(key, *mark.choice);
        if (marks == &frame.nodes && conditions_.contains(key)) expect_complete(key, mark);
      }
    }
  }

  std::uint64_t compared = 0;

 private:
  using Key = std::tuple<TickNumber, AgentId, std::string, NodeIndex>;
  using Seen = std::vector<std::pair<std::string, Value>>;

  Key key_of(const reference::Agent& agent, const reference::Node& node) const {
    const std::vector<reference::Node*> nodes = agent.root->subtree();
    const auto index = static_cast<NodeIndex>(std::find(nodes.begin(), nodes.end(), &node) - nodes.begin());
    return {plain_.tick_number, agent.id, agent.tree, index};
  }
  Seen& reads_of(const reference::Agent& agent, const reference::Node& node) {
    return reads_[key_of(agent, node)];
  }

  void note_entry(const reference::Agent& agent, const reference::Node& node) {
    // Only the last of a loop's turns is shown.
    if (node.name == "Check" || node.name == "Calculate") {
      reads_of(agent, node).clear();
      conditions_.insert(key_of(agent, node));
    }
    if (node.name != "Cooldown") return;
    const auto shared = agent.cooldowns.find(std::string(node.arg("key").as_string()));
    const std::optional<Micros> last = shared == agent.cooldowns.end() ? node.lasting.time : shared->second;
    if (!last) return;
    const double since = seconds_from_micros(agent.now() - *last);
    const std::optional<Micros> length = micros_from_seconds(node.arg("duration").as_number());
    reads_of(agent, node)
        .emplace_back(
            length ? "cooldown.left" : "cooldown.since",
            Value::number(length ? seconds_from_micros(std::max<Micros>(*last + *length - agent.now(), 0))
                                 : since));
  }

  void expect_read(const Key& key, const debug::Read& read) {
    ++compared;
    const Seen& seen = reads_[key];
    std::string all;
    for (const auto& [name, value] : seen) all += " " + name + "=" + to_json(value);
    // The reference does not number the searches of one radius.
    const bool is_search = read.name.find(" within ") != std::string::npos;
    const std::string plain = is_search ? read.name.substr(0, read.name.find(" (")) : read.name;
    EXPECT_TRUE(std::find(seen.begin(), seen.end(), std::pair(plain, read.value)) != seen.end())
        << "it shows " << read.name << "=" << to_json(read.value) << ", and the reference read" << all;
  }

  void expect_complete(const Key& key, const debug::NodeMark& mark) {
    for (const auto& seen : reads_[key]) {
      const auto shows_it = [&seen](const debug::Read& read) { return read.name == seen.first; };
      // Of the keys that a dotted name tries, only the one that answers is shown.
      EXPECT_TRUE(seen.second.is_null() || std::any_of(mark.values.begin(), mark.values.end(), shows_it))
          << "it leaves out " << seen.first;
    }
  }

  void expect_candidates(const Key& key, const debug::PickChoice& choice) {
    for (const debug::CandidateFate& fate : choice.listed) {
      for (const debug::Read& read : fate.values)
        expect_read(key, {read.name + " of " + to_json(fate.item), read.value});
    }
  }

  reference::World plain_;
  std::map<Key, Seen> reads_;
  std::set<Key> conditions_;
};

// Writes a recording as a server does, with a block for each tick.
class TestRecording {
 public:
  TestRecording(const World& world, const LoadOptions& options) {
    append_block(bytes_, {BlockKind::kHeading},
                 encode_heading({.world = "w", .settings = settings_to_record(options)}));
    append_block(bytes_, {BlockKind::kSources}, pack_version(*world.library()->files));
    append_block(bytes_, {BlockKind::kVersion}, world.library()->version);
    append_block(bytes_, {BlockKind::kCheckpoint}, save_world(world));
  }
  TestRecording(const TestRecording&) = delete;
  ~TestRecording() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  void add(const TickInput& input, const TickOutput& output) {
    ByteWriter out;
    write_input(out, input);
    out.text(save_output(output));
    append_block(bytes_, {BlockKind::kTicks, output.tick, output.time}, out.take());
  }
  const std::string& save() const {
    std::ofstream(path_, std::ios::binary) << bytes_;
    return path_;
  }

 private:
  const std::string path_ = std::filesystem::temp_directory_path() /
                            ("brainyard-values-" + std::to_string(::getpid()) + ".recording");
  std::string bytes_{kRecordingFirstLine};
};

// Calls `play` with each seed's scenario, and expects that it has compared some values.
template <class Play>
void for_each_seed(std::uint64_t least_a_seed, Play play) {
  const char* text = std::getenv("SIM_SEEDS");
  const std::uint64_t seeds = text ? std::stoull(text) : 12;
  std::uint64_t compared = 0;
  for (std::uint64_t seed = 1; seed <= seeds && !testing::Test::HasFailure(); ++seed) {
    const Scale scale{.agents = 6, .ticks = 24};
    Scenario scenario = random_scenario(seed, scale, seed % 2 == 0 ? 2 : 1);
    if (seed % 4 < 2) add_space(scenario, scale);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\ntree0: " + scenario.trees.at("tree0").notation() +
                 "\ntree1: " + scenario.trees.at("tree1").notation());
    ReferenceReads reference(scenario);
    EngineRun engine(test::library_of(scenario.all_files(), scenario.options), seed);
    Responder responder(seed);
    // Runs the ticks on both, and calls `after` with each one's input.
    const auto run = [&](const auto& after) {
      for (const ScriptedTick& tick : scenario.ticks) {
        const Value changes = responder.complete(tick);
        const TickInput input = test::tick_input_of(changes);
        engine.tick(input);
        reference.tick(changes);
        responder.observe(engine.output);
        after(input);
        if (testing::Test::HasFailure()) return;
      }
    };
    play(scenario, engine, reference, run);
    compared += reference.compared;
  }
  EXPECT_GT(compared, least_a_seed * seeds);
  testing::Test::RecordProperty("values", std::to_string(compared));
}

std::shared_ptr<debug::WorldDebugger> debugger_on(World& world) {
  auto debugger = std::make_shared<debug::WorldDebugger>(world.state(), 1, std::chrono::steady_clock::now);
  world.set_probe(debugger);
  return debugger;
}

TEST(ValuesRead, InAWatchAreThoseThatTheReferenceRead) {
  for_each_seed(50, [](const Scenario&, EngineRun& engine, ReferenceReads& reference, const auto& run) {
    const auto debugger = debugger_on(engine.world);
    for (AgentId agent = 0; agent < kAgentsFollowed; ++agent) debugger->watch(agent, {});
    run([&](const TickInput& input) {
      debugger->after_tick(input, engine.output.report, {});
      for (AgentId agent = 0; agent < kAgentsFollowed; ++agent) {
        if (const auto frame = debugger->watch(agent, {}).frame_of(engine.output.tick))
          reference.expect_true(*frame);
      }
    });
  });
}

TEST(ValuesRead, InACaptureAreThoseThatTheReferenceRead) {
  for_each_seed(20,
                [](const Scenario& scenario, EngineRun& engine, ReferenceReads& reference, const auto& run) {
                  Dice dice(scenario.seed);
                  std::shared_ptr<debug::WorldDebugger> debugger;
                  std::vector<const debug::Breakpoint*> breakpoints;
                  // A new debugger for each tick, so that no agent is watched already.
                  const auto set_breakpoints = [&] {
                    debugger = debugger_on(engine.world);
                    breakpoints.clear();
                    for (std::size_t left = debug::WorldDebugger::kMostBreakpoints; left > 0; --left) {
                      const Program& program = *engine.world.library()->find(left % 2 ? "tree0" : "tree1");
                      const auto node = static_cast<NodeIndex>(dice.below(program.root().end));
                      breakpoints.push_back(&debugger->breakpoint(
                          {program.name, node, static_cast<debug::Happening>(dice.below(3)), ""}, {}));
                    }
                  };
                  set_breakpoints();
                  run([&](const TickInput& input) {
                    debugger->after_tick(input, engine.output.report, {});
                    for (const debug::Breakpoint* breakpoint : breakpoints) {
                      if (breakpoint->hit()) reference.expect_true(*breakpoint->hit());
                    }
                    set_breakpoints();
                  });
                });
}

TEST(ValuesRead, InARecordingAreThoseThatTheReferenceRead) {
  for_each_seed(10,
                [](const Scenario& scenario, EngineRun& engine, ReferenceReads& reference, const auto& run) {
                  TestRecording recording(engine.world, scenario.options);
                  run([&](const TickInput& input) { recording.add(input, engine.output); });
                  RecordedBrains recorded_brains;
                  RecordingPlayer player(recording.save(), recorded_brains);
                  for (AgentId agent = 1; agent <= 3; ++agent) {
                    player.rewind();
                    debug::Follower follower(player.world(), agent);
                    while (player.step()) {
                      ASSERT_TRUE(player.matches());
                      if (const auto frame = follower.after_tick(player.input(), player.output()))
                        reference.expect_true(*frame);
                    }
                  }
                });
}

}  // namespace
}  // namespace brainyard::sim
