// `bench_console`: what the web console's views add to a world's ticks. Run it from the checkout's top.
#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/loading/load_project.hpp"
#include "base/threads/clock.hpp"
#include "core/debug/world_debugger.hpp"
#include "core/value/text.hpp"
#include "server/console/frame_json.hpp"
#include "tests/bench/common/skirmish.hpp"

namespace brainyard::bench {
namespace {

// One second of a game, with the console asking as often as its page does.
constexpr std::size_t kTicksInASecond = 20;
constexpr std::size_t kTicksBetweenWatchRequests = 3;

struct Views {
  const char* name;
  bool agent = false;
  bool crowd = false;
  bool breakpoint = false;
};

constexpr Views kViews[] = {{"Nobody (the noise)"},
                            {"One agent", true},
                            {"The crowd", false, true},
                            {"One agent and the crowd", true, true},
                            {"Those and a waiting breakpoint", true, true, true}};

struct Cost {
  double world = 0;    // On the world's thread: ticks, and the requests' visits.
  double answers = 0;  // Making JSON, on the requests' own threads.
};

using Second = std::array<Cost, kTicksInASecond>;

// The median at each place in the second, so that an interruption spoils one tick and not twenty.
double typical_total(const std::vector<Second>& seconds, double Cost::*part) {
  double total = 0;
  for (std::size_t tick = 0; tick < kTicksInASecond; ++tick) {
    std::vector<double> samples;
    samples.reserve(seconds.size());
    for (const Second& second : seconds) samples.push_back(second[tick].*part);
    total += percentile(std::move(samples), 0.5);
  }
  return total;
}

std::shared_ptr<const Library> load_checkout() {
  LoadResult result = load_project(ProjectFolders{"trees/bench"}, {});
  log_diagnostics(result.diagnostics);
  if (!result.library) throw std::runtime_error("the brains do not load; run this from the checkout's top");
  return result.library;
}

// Every contender takes turns on this one world, so that none has better placed memory than another.
class Stage {
 public:
  Stage(std::string tree, std::size_t agents) : tree_(std::move(tree)), watched_(agents / 2) {
    world_.tick(skirmish_spawn_input(agents, tree_), output_, workspace_);
    for (TickNumber tick = 1; tick <= kTicksInASecond; ++tick)
      inputs_.push_back(skirmish_input(agents, tick));
  }

  std::shared_ptr<debug::WorldDebugger> new_debugger() const {
    return std::make_shared<debug::WorldDebugger>(world_.state(), 1, SteadyClock::now);
  }

  Second play_a_second(const Views& views, const std::shared_ptr<debug::WorldDebugger>& debugger) {
    Second costs;
    now_ += std::chrono::seconds(1);
    world_.set_probe(views.agent || views.crowd ? debugger : nullptr);
    seen_ = world_.tick_number();
    if (views.crowd) ask_for_crowd(*debugger, costs[0]);
    if (views.breakpoint) costs[0].world += nanoseconds_of([&] { debugger->breakpoint(never_hit(), now_); });
    for (std::size_t tick = 0; tick < kTicksInASecond; ++tick) {
      Cost& cost = costs[tick];
      if (views.agent && tick % kTicksBetweenWatchRequests == 0) ask_for_agent(*debugger, cost);
      inputs_[tick].time = world_.time() + kSecond;
      cost.world += nanoseconds_of([&] {
        world_.tick(inputs_[tick], output_, workspace_);
        if (world_.probe()) debugger->after_tick(inputs_[tick], output_.report, now_);
      });
    }
    return costs;
  }

  // So that a debugger which saw nothing cannot pass for a cheap one.
  void expect_sights(const Views& views, debug::WorldDebugger& debugger) {
    if (views.agent && debugger.watch(watched_, now_).frames_after(0).size() < kTicksInASecond)
      throw std::runtime_error("the watch missed ticks");
    if (views.breakpoint &&
        debugger.breakpoint(never_hit(), now_).state() != debug::Breakpoint::State::kWaiting)
      throw std::runtime_error("the breakpoint did not wait");
    if (!views.crowd) return;
    const Value crowd = console::crowd_json(debugger.crowd(tree_, now_).report(world_.state(), now_).value());
    if (crowd.field("nodes").as_list().front().field("entered").as_number() <
        static_cast<double>(world_.agent_count()))
      throw std::runtime_error("the crowd was not counted");
  }

 private:
  // The last branch always succeeds.
  debug::BreakpointPlace never_hit() const { return {tree_, 0, debug::Happening::kFailed, ""}; }

  void ask_for_agent(debug::WorldDebugger& debugger, Cost& cost) {
    debug::Frames frames;
    debug::Present now;
    cost.world += nanoseconds_of([&] {
      debug::Watch& watch = debugger.watch(watched_, now_);
      frames = watch.frames_after(std::exchange(seen_, world_.tick_number()));
      now = watch.now(world_.state());
    });
    cost.answers += nanoseconds_of(
        [&] { JsonWriter::text_of([&](JsonWriter& json) { console::write_timeline(json, frames, now); }); });
  }

  void ask_for_crowd(debug::WorldDebugger& debugger, Cost& cost) {
    std::optional<debug::CrowdReport> report;
    cost.world += nanoseconds_of([&] { report = debugger.crowd(tree_, now_).report(world_.state(), now_); });
    cost.answers += nanoseconds_of([&] { to_json(console::crowd_json(report.value())); });
  }

  const std::string tree_;
  const AgentId watched_;
  World world_{load_checkout(), 1};
  Workspace workspace_;
  TickOutput output_;
  std::vector<TickInput> inputs_;
  Instant now_;
  TickNumber seen_ = 0;
};

void measure(const std::string& tree, std::size_t agents, std::size_t rounds) {
  Stage stage(tree, agents);
  for (const Views& views : kViews) {
    const std::shared_ptr<debug::WorldDebugger> debugger = stage.new_debugger();
    std::vector<Second> unwatched, added;
    stage.play_a_second(views, debugger);
    for (std::size_t round = 0; round < rounds; ++round) {
      unwatched.push_back(stage.play_a_second({}, nullptr));
      added.push_back(stage.play_a_second(views, debugger));
      // Round by round, since a shared host's speed changes from one moment to another.
      for (std::size_t tick = 0; tick < kTicksInASecond; ++tick)
        added.back()[tick].world -= unwatched.back()[tick].world;
    }
    stage.expect_sights(views, *debugger);
    const double plain = typical_total(unwatched, &Cost::world);
    const double on_world = typical_total(added, &Cost::world);
    fmt::print("| {} | {} | {:.0f} | {:+.1f}% | {:+.1f}% |\n", tree, views.name,
               plain / kTicksInASecond / 1000, 100 * on_world / plain,
               100 * (on_world + typical_total(added, &Cost::answers)) / plain);
  }
}

}  // namespace
}  // namespace brainyard::bench

int main(int count, char** arguments) {
  const bool quick = count == 2 && std::string_view(arguments[1]) == "--quick";
  if (count > 1 && !quick) {
    fmt::print(stderr, "usage: bench_console [--quick]\n");
    return 2;
  }
  try {
    fmt::print(
        "| Brain | Watching | Unwatched tick (µs) | Added to the world's thread | With the answers' JSON "
        "|\n");
    fmt::print("|---|---|---:|---:|---:|\n");
    for (const char* tree : {"skirmish", "skirmish-lua"})
      brainyard::bench::measure(tree, quick ? 300 : 100000, quick ? 5 : 100);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
