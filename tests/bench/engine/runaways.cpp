// What a tick costs when every agent of a tree runs away, in ordinary ticks of skirmish-lua for as many
// agents.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/workloads.hpp"
#include "tests/support/notation.hpp"

namespace brainyard::bench {
namespace {

constexpr const char* kRunawayTasks = R"(
brainyard.task("Spin", function() while true do end end)
brainyard.task("MakeTables", function(bb) local kept while true do kept = { kept and kept[2], bb:id() } end end)
brainyard.task("IndexNil", function(bb) return bb:get("nothing").field end)
brainyard.task("Long", function() local sum = 0 for i = 1, 900000 do sum = sum + i end return sum > 0 end)
brainyard.task("WriteGroup", function(bb) while not bb:get("group.target") do bb:set("group.target", 9) end end)
brainyard.task("Emit", function(bb) while true do bb:emit("shout") end end)
)";

constexpr std::pair<const char*, const char*> kRunaways[] = {
    {"retried_lua_loop", "LoopUntilSuccess[Spin]"},
    {"lua_loop", "Spin"},
    {"tree_loop", "Repeater[Check{value: 'true'}]"},
    {"table_loop", "MakeTables"},
    {"retried_fault", "LoopUntilSuccess[IndexNil]"},
    {"repeated_long_task", "Repeat{count: 3000}[Long]"},
    {"group_writes", "WriteGroup"},
    {"commands", "Emit"},
};

double ordinary_tick(std::size_t agents) {
  const Skirmish skirmish(agents, 20);
  Match match(load(skirmish_files("skirmish-lua")));
  match.spawn(skirmish_spawn_input(agents, "skirmish-lua"));
  std::vector<double> times;
  for (const TickInput& input : skirmish.inputs()) times.push_back(match.tick(input));
  return percentile(times, 0.5);
}

// The slower of the two ticks after the push.
double runaway_tick(std::size_t agents, const std::string& notation) {
  const auto version = [](const std::string& pushed) {
    return load({.trees = {{"pushed.json", test::tree_file(pushed)},
                           {"sound.json", test::tree_file("Repeat{count: 1}[act]")}},
                 .scripts = {{"runaways.lua", kRunawayTasks}}});
  };
  TickInput input = spawn_input(agents, "pushed");
  for (Spawn& spawn : input.spawn) spawn.group = input.names.intern("all");
  input.spawn.push_back({agents, input.names.intern("sound")});
  Match match(version("Check{value: 'true'}"));
  match.spawn(input);
  match.world.adopt(version(notation));
  double slowest = 0;
  for (int tick = 0; tick < 2; ++tick) {
    slowest = std::max(slowest, nanoseconds_of([&] { match.world.tick({}, match.output, match.workspace); }));
    const TickOutput& output = match.output;
    const auto acts = [&output](const CommandBatch& batch) {
      return !batch.commands.empty() && output.text_of(batch, batch.commands.back().action) == "act";
    };
    if (std::none_of(output.batches.begin(), output.batches.end(), acts))
      throw std::runtime_error("the sound tree did not act beside " + notation);
    if (tick == 0 && output.report.faults < agents)
      throw std::runtime_error("some agents of " + notation + " had no fault");
  }
  return slowest;
}

}  // namespace

Figures runaways_workload(const Options& options) {
  const std::size_t agents = options.size(100000, 2);
  return median_of_rounds(options, [&] {
    Figures figures{{"tick_ns", ordinary_tick(agents)}};
    for (const auto& [name, notation] : kRunaways) {
      figures[name] = runaway_tick(agents, notation) / figures["tick_ns"];
      figures["slowest"] = std::max(figures["slowest"], figures[name]);
    }
    return figures;
  });
}

}  // namespace brainyard::bench
