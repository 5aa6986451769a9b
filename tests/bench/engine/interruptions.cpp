// What a reload and a checkpoint cost, in the middle of a skirmish. The command counts stay right only if
// every waiting agent keeps its place.
#include <stdexcept>

#include "core/engine/snapshot.hpp"
#include "tests/bench/common/skirmish.hpp"
#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {
namespace {

constexpr std::size_t kInterruptedTick = 10;

struct TickTimes {
  double normal;
  double interrupted;
};

TickTimes play_interrupted(const Skirmish& skirmish, const std::function<void(World&)>& interrupt) {
  Match match(load(skirmish_files("skirmish")));
  match.spawn(skirmish_spawn_input(skirmish.agents(), "skirmish"));
  std::vector<double> times;
  for (const TickInput& input : skirmish.inputs()) {
    const double pause =
        times.size() == kInterruptedTick ? nanoseconds_of([&] { interrupt(match.world); }) : 0;
    times.push_back(pause + match.tick(input));
  }
  expect_counts("the engine", match.counts, skirmish.right_answer());
  return {percentile(times, 0.5), times[kInterruptedTick]};
}

Skirmish long_enough_skirmish(const Options& options) {
  return {options.size(100000, 200), 2 * kInterruptedTick};
}

// Puts a condition that never holds before all the root's other children.
ProjectFiles with_node_inserted(ProjectFiles files) {
  std::string& tree = files.trees.front().bytes;
  tree.insert(tree.find('[') + 1, R"({"id": 99, "name": "Check", "args": {"value": "hp < 0"}},)");
  return files;
}

}  // namespace

Figures reload_workload(const Options& options) {
  const Skirmish skirmish = long_enough_skirmish(options);
  return median_of_rounds(options, [&] {
    const std::shared_ptr<const Library> edited = load(with_node_inserted(skirmish_files("skirmish")));
    std::shared_ptr<const Library> retired;  // Kept, as a server's history keeps it.
    const TickTimes times = play_interrupted(skirmish, [&](World& world) {
      retired = world.library();
      if (!world.adopt(edited)) throw std::runtime_error("the world refused the edited tree");
    });
    return Figures{{"tick_ns", times.normal}, {"added_ticks", times.interrupted / times.normal - 1}};
  });
}

Figures snapshot_workload(const Options& options) {
  const Skirmish skirmish = long_enough_skirmish(options);
  return median_of_rounds(options, [&] {
    std::string bytes;
    double freezing = 0, saving = 0, restoring = 0;
    const TickTimes times = play_interrupted(skirmish, [&](World& world) {
      RestoredWorld restored;
      std::optional<FrozenWorld> frozen;
      freezing = nanoseconds_of([&] { frozen = freeze_world(world); });
      saving = nanoseconds_of([&] {
        bytes = frozen->save();
        frozen.reset();
      });
      restoring = nanoseconds_of([&] { restored = restore_world(bytes, world.library()); });
      if (!restored.world) throw std::runtime_error(restored.error);
      world = std::move(*restored.world);
    });
    return Figures{
        {"tick_ns", times.normal},
        {"freeze_ticks", freezing / times.normal},
        {"save_ticks", saving / times.normal},
        {"restore_ticks", restoring / times.normal},
        {"bytes_an_agent", static_cast<double>(bytes.size()) / static_cast<double>(skirmish.agents())}};
  });
}

}  // namespace brainyard::bench
