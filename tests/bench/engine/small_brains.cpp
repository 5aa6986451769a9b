// Small brains in large numbers: skirmish on one thread and two, its memory, and a world of sleepers.
#include <sched.h>

#include "base/threads/thread_team.hpp"
#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/scenario.hpp"

namespace brainyard::bench {
namespace {

Figures beside_hand_written(const Options& options, const std::string& tree) {
  const Skirmish skirmish = Skirmish::standard(options);
  const std::shared_ptr<const Library> library = load(skirmish_files(tree));
  Figures figures = median_of_rounds(options, [&] {
    const double hand_written = skirmish.time_hand_written();
    Match match(library);
    match.spawn(skirmish_spawn_input(skirmish.agents(), tree));
    double engine = 0;
    for (const TickInput& input : skirmish.inputs()) engine += match.tick(input);
    expect_counts("the engine", match.counts, skirmish.right_answer());
    return Figures{{"hand_written_ns", hand_written}, {"engine_ns", engine / skirmish.agent_ticks()}};
  });
  figures["ratio"] = figures["engine_ns"] / figures["hand_written_ns"];
  return figures;
}

// Keeps the calling thread on the nth CPU that it may use. A kernel that packs a guest's tasks onto few CPUs
// would otherwise run both threads on one.
class Pinned {
 public:
  explicit Pinned(int nth) {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (!CPU_ISSET(cpu, &allowed_) || nth-- != 0) continue;
      cpu_set_t only{};
      CPU_SET(cpu, &only);
      sched_setaffinity(0, sizeof only, &only);
    }
  }
  ~Pinned() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_{};
};

constexpr const char* kSentryTree = R"({"root": {"id": 1, "name": "Selector", "children": [
  {"id": 2, "name": "Guard", "args": {"value": "noise < 90"}, "children": [
    {"id": 3, "name": "Wait", "args": {"time": 86400}}]},
  {"id": 4, "name": "Sequence", "children": [
    {"id": 5, "name": "Command", "args": {"action": "alert"}},
    {"id": 6, "name": "Calculate", "args": {"value": "0"}, "output": ["noise"]}]}]}})";

// Each tick changes one agent in a hundred, spread over the whole world. Every id it names ends in 0.
struct Noises {
  Noises(std::size_t agents, std::size_t ticks) {
    for (TickNumber tick = 1; tick <= ticks; ++tick) {
      TickInput& input = inputs.emplace_back();
      input.time = static_cast<Micros>(tick) * kSecond;
      ColumnBlock& block = input.columns.emplace_back();
      Column& column = block.columns.emplace_back(Column{input.names.intern("noise"), {}});
      for (AgentId hundred = 0; hundred < agents; hundred += 100) {
        const std::uint64_t x = (hundred * 7919 + tick * 104729) % 1000003;
        const std::uint64_t hash = x * x % 1000003;
        const std::uint64_t noise = hash % 100;
        block.ids.push_back(hundred + hash / 100 % 10 * 10);
        column.values.push_back(Value::unsigned_integer(noise));
        right_answer["alert"] += noise >= 90;
      }
    }
  }

  std::vector<TickInput> inputs;
  Counts right_answer;
};

double time_sentries(const Noises& noises, std::size_t agents, std::size_t id_step) {
  TickInput spawning = spawn_input(agents, "sentry");
  spawning.assignments.push_back({spawning.names.intern("noise"), Value::number(0)});
  for (Spawn& spawn : spawning.spawn) {
    spawn.agent *= id_step;
    spawn.vars = {0, 1};
  }
  Match match(load({.trees = {{"sentry.json", kSentryTree}}}));
  match.spawn(spawning);
  double nanoseconds = 0;
  for (const TickInput& input : noises.inputs) nanoseconds += match.tick(input);
  expect_counts("the engine", match.counts, noises.right_answer);
  return nanoseconds / static_cast<double>(noises.inputs.size());
}

}  // namespace

Figures skirmish_workload(const Options& options) { return beside_hand_written(options, "skirmish"); }

Figures skirmish_lua_workload(const Options& options) { return beside_hand_written(options, "skirmish-lua"); }

// Few enough ticks for the npm peer.
Figures short_skirmish_workload(const Options& options) {
  const Skirmish skirmish(options.size(10000, 200), options.size(40, 10));
  Scenario scenario{
      .files = skirmish_files("skirmish"), .agents = skirmish.agents(), .inputs = skirmish.inputs()};
  scenario.inputs.insert(scenario.inputs.begin(), skirmish_spawn_input(skirmish.agents(), "skirmish"));
  scenario.agreed_commands = skirmish.agents();  // Each wanders as it spawns.
  for (const auto& [action, count] : skirmish.right_answer()) scenario.agreed_commands += count;
  return play(std::move(scenario), options);
}

Figures on_one_thread_and_two(const Options& options, const std::shared_ptr<const Library>& library,
                              const std::function<double(Match&, const TimedTick&)>& play) {
  const auto wall_time = [&](ThreadTeam* team) {
    Match match(library);
    return play(match, [&](const TickInput& input) {
      const auto tick = [&] {
        team ? team->tick(match.world, input, match.output)
             : match.world.tick(input, match.output, match.workspace);
      };
      const double nanoseconds = nanoseconds_of(tick, CLOCK_MONOTONIC);
      count_commands(match.output, match.counts);
      return nanoseconds;
    });
  };
  Figures figures = median_of_rounds(options, [&] {
    const double one = wall_time(nullptr);
    std::optional<Pinned> pinned(1);
    ThreadTeam team(2);  // Its new thread inherits that CPU.
    pinned.emplace(0);
    return Figures{{"one_thread_ns", one}, {"two_threads_ns", wall_time(&team)}};
  });
  figures["speed_up"] = figures["one_thread_ns"] / figures["two_threads_ns"];
  return figures;
}

Figures threads_workload(const Options& options) {
  const Skirmish skirmish(options.size(1000000, 5000), options.size(16, 4));
  return on_one_thread_and_two(options, load(skirmish_files("skirmish"), 2),
                               [&](Match& match, const TimedTick& tick) {
                                 match.spawn(skirmish_spawn_input(skirmish.agents(), "skirmish"));
                                 double nanoseconds = 0;
                                 for (const TickInput& input : skirmish.inputs()) nanoseconds += tick(input);
                                 expect_counts("the engine", match.counts, skirmish.right_answer());
                                 return nanoseconds / skirmish.agent_ticks();
                               });
}

Figures memory_workload(const Options& options) {
  const Skirmish skirmish(options.size(1000000, 1000), 5);
  const std::shared_ptr<const Library> library = load(skirmish_files("skirmish"));
  return median_of_rounds(options, [&] {
    const double before = resident_bytes();
    Match match(library);
    match.spawn(skirmish_spawn_input(skirmish.agents(), "skirmish"));
    for (const TickInput& input : skirmish.inputs()) match.tick(input);
    expect_counts("the engine", match.counts, skirmish.right_answer());
    return Figures{{"bytes_an_agent", (resident_bytes() - before) / static_cast<double>(skirmish.agents())}};
  });
}

Figures idle_workload(const Options& options) {
  const Skirmish baseline = Skirmish::standard(options);
  const std::size_t agents = options.size(1000000, 2000);
  const Noises noises(agents, options.size(100, 10));
  Figures figures = median_of_rounds(options, [&] {
    return Figures{{"hand_written_ns", baseline.time_hand_written()},
                   {"tick_ns", time_sentries(noises, agents, 1)},
                   {"tenth_tick_ns", time_sentries(noises, agents / 10, 10)}};
  });
  figures["engine_ns"] = figures["tick_ns"] / static_cast<double>(agents);
  figures["ratio"] = figures["engine_ns"] / figures["hand_written_ns"];
  figures["sleepers_ratio"] = figures["tick_ns"] / figures["tenth_tick_ns"];
  return figures;
}

}  // namespace brainyard::bench
