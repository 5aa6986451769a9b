// hunt: a real game's data, on one thread and two, and its memory.
#include "tests/bench/common/hunt.hpp"

#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {
namespace {

std::shared_ptr<const Library> load_hunt(const std::string& tree, std::size_t workers = 1) {
  return load({.trees = {{tree + ".json", read_checkout_file("trees/hunt/" + tree + ".json")}},
               .scripts = {{"hunt.lua", read_checkout_file("scripts/hunt.lua")}}},
              workers);
}

// Each input is made just before its tick, as a codec would. `tick` gives its own time.
template <class Tick>
double time_hunt(const Hunt& hunt, const std::string& tree, Match& match, Tick tick) {
  match.spawn(hunt_spawn_input(hunt.agents(), tree));
  double nanoseconds = 0;
  for (TickNumber number = 1; number <= hunt.ticks(); ++number)
    nanoseconds += tick(hunt_input(hunt.agents(), number));
  expect_counts("the engine", match.counts, hunt.right_answer());
  return nanoseconds / hunt.agent_ticks();
}

double time_hunt(const Hunt& hunt, const std::string& tree, Match& match) {
  return time_hunt(hunt, tree, match, [&](const TickInput& input) { return match.tick(input); });
}

Figures hunt_beside_hand_written(const Options& options, const std::string& tree) {
  const Hunt hunt = Hunt::standard(options);
  const std::shared_ptr<const Library> library = load_hunt(tree);
  Figures figures = median_of_rounds(options, [&] {
    Match match(library);
    return Figures{{"hand_written_ns", hunt.time_hand_written()},
                   {"engine_ns", time_hunt(hunt, tree, match)}};
  });
  figures["ratio"] = figures["engine_ns"] / figures["hand_written_ns"];
  return figures;
}

}  // namespace

Figures hunt_workload(const Options& options) { return hunt_beside_hand_written(options, "hunt"); }

Figures hunt_lua_workload(const Options& options) { return hunt_beside_hand_written(options, "hunt-lua"); }

Figures hunt_threads_workload(const Options& options) {
  const Hunt hunt(options.size(1000000, 5000), options.size(20, 4));
  return on_one_thread_and_two(options, load_hunt("hunt", 2), [&](Match& match, const TimedTick& tick) {
    return time_hunt(hunt, "hunt", match, tick);
  });
}

Figures hunt_memory_workload(const Options& options) {
  const Hunt hunt(options.size(1000000, 1000), 5);
  const std::shared_ptr<const Library> library = load_hunt("hunt");
  return median_of_rounds(options, [&] {
    const double before = resident_bytes();
    Match match(library);
    time_hunt(hunt, "hunt", match);
    return Figures{{"bytes_an_agent", (resident_bytes() - before) / static_cast<double>(hunt.agents())}};
  });
}

}  // namespace brainyard::bench
