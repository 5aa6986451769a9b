#include "tests/projects/random_project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <deque>

#include "core/engine/budget.hpp"
#include "core/engine/snapshot.hpp"
#include "tests/projects/random_field.hpp"
#include "tests/projects/random_lua.hpp"
#include "tests/sim/engine_run.hpp"
#include "tests/sim/responder.hpp"
#include "tests/support/game.hpp"
#include "tests/support/ticks.hpp"

namespace brainyard::sim {
namespace {

struct Way {
  const char* name;
  bool compiled;
  std::size_t threads;
  bool unboxed;  // Its input.
};

constexpr Way kWays[] = {{"JIT, 1 thread, unboxed", true, 1, true},
                         {"no JIT, 1 thread, boxed", false, 1, false},
                         {"JIT, 2 threads, boxed", true, 2, false},
                         {"no JIT, 2 threads, unboxed", false, 2, true}};

Sketch scripted_branch(Dice& dice, bool careless) {
  Sketch branch{"Random" + std::to_string(dice.below(kRandomTasks))};
  for (std::size_t parents = dice.below(3); parents > 0; --parents) {
    const std::string_view choices =
        careless && dice.percent(40) ? "LoopUntilSuccess;RepeatUntilFailure;Repeat{count: 3000};RandomParent"
                                     : "RandomParent;Repeat{count: 3};Timeout{time: 1};Not;AlwaysSuccess";
    branch = {std::string(dice.pick(choices)), {branch}};
  }
  return branch;
}

// Small budgets make runaways cheap, and bring every limit within reach.
void choose_limits(Dice& dice, Limits& limits) {
  limits = {};
  limits.script_bytes = dice.percent(50) ? 8 << 20 : 64 << 20;
  if (dice.percent(5)) return;
  limits.script_steps = dice.between(2000, 30000);
  limits.agent_steps = dice.between(20, 2000);
  limits.agent_work = dice.between(20000, 200000);
  limits.world_work = dice.between(2000000, 8000000);
  limits.world_bytes = dice.between(4, 64) << 20;
  limits.agent_commands = dice.between(20, 200);
}

// The places in a project's script that may fill a Lua VM.
std::uint64_t count_hoarders(const RandomProject& project) {
  const std::string& script = project.files.back().bytes;
  std::uint64_t count = 0;
  for (const char* hoarder : {"cache[bb:id()] = {}", "cache[#cache", "s = s .. s end"}) {
    for (std::size_t at = 0; (at = script.find(hoarder, at)) != std::string::npos; ++at) ++count;
  }
  return count;
}

// Running out of Lua's memory is the one way in which results may differ.
bool may_have_run_out_of_memory(const RandomProject& project) { return count_hoarders(project) > 0; }

// The world stops at its limit, but each agent that is under way may finish a call and its exit handlers.
std::uint64_t most_work_allowed(const RandomProject& project, std::size_t threads) {
  const Limits& limits = project.scenario.options.limits;
  // Filling a VM is charged all at once, and each task that hoards may fill each thread's.
  const std::uint64_t fills = threads * std::max<std::uint64_t>(count_hoarders(project), 1);
  return 3 * world_work_limit(limits) + 3 * limits.script_bytes * fills;
}

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

RandomProject random_project(std::uint64_t seed) {
  Dice dice(~seed);
  const bool careless = dice.percent(50);
  // A crowd fills several chunks, which is what threads share.
  const Scale scale = dice.percent(8) ? Scale{2300, 3} : Scale{40, 10};
  RandomProject project{random_scenario(seed, scale, dice.percent(50) ? 2 : 1)};
  choose_limits(dice, project.scenario.options.limits);
  for (const char* name : {"tree0", "tree1"}) {
    Sketch& root = project.scenario.trees.at(name);
    Sketch scripted{std::string(dice.pick("Sequence;Selector;Parallel;RandomParallel;ReactiveSequence"))};
    for (std::size_t count = dice.between(1, 3); count > 0; --count)
      scripted.children.push_back(scripted_branch(dice, careless));
    root = {"Parallel", {{"AlwaysRunning", {scripted}}, root}};
  }
  const bool has_field = dice.percent(70);
  if (has_field) add_field(dice, scale, careless, project.scenario);
  project.files = project.scenario.all_files();
  project.files.push_back({"random.lua", random_script(dice, careless, has_field)});
  return project;
}

std::optional<std::string> play(const RandomProject& project, Played& played) {
  const Scenario& scenario = project.scenario;
  std::deque<EngineRun> runs;
  for (const Way& way : kWays) {
    LoadOptions options = scenario.options;
    options.compile_lua = way.compiled;
    options.workers = way.threads;
    runs.emplace_back(test::library_of(project.files, options), scenario.seed, way.threads);
  }
  const bool compares = !may_have_run_out_of_memory(project);
  Responder responder(scenario.seed);
  for (const ScriptedTick& tick : scenario.ticks) {
    const Value changes = responder.complete(tick);
    std::string wanted;
    for (std::size_t way = 0; way < runs.size(); ++way) {
      TickInput input = test::tick_input_of(changes);
      if (kWays[way].unboxed) unbox(input);
      const double began = processor_seconds();
      runs[way].tick(input);
      const TickOutput& output = runs[way].output;
      if (way == 0) {
        played.longest_tick_seconds = std::max(played.longest_tick_seconds, processor_seconds() - began);
        played.commands += output.command_count();
        played.faults += output.report.faults;
      }
      played.most_work = std::max(played.most_work, output.report.work);
      if (output.report.work > most_work_allowed(project, kWays[way].threads))
        return fmt::format("tick {} is overlong: its work is {} ({})", output.tick, output.report.work,
                           kWays[way].name);
      const std::string reply = runs[way].reply() + fmt::format("work {}\n", output.report.work);
      if (way == 0) wanted = reply;
      if (compares && reply != wanted)
        return fmt::format("tick {} differs\n{}", output.tick,
                           first_difference(kWays[0].name, wanted, kWays[way].name, reply));
    }
    responder.observe(runs[0].output);
    played.ticks += compares;
  }
  const std::string snapshot = save_world(runs[0].world);
  for (std::size_t way = 1; compares && way < runs.size(); ++way) {
    if (save_world(runs[way].world) != snapshot)
      return fmt::format("the last snapshot differs ({})", kWays[way].name);
  }
  return std::nullopt;
}

}  // namespace brainyard::sim
