// Pack in the engine alone, which is the part of the server's figure that a profiler needs most.
#include "tests/bench/common/pack.hpp"

#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {

Figures pack_workload(const Options& options) {
  ProjectFiles files;
  for (const std::string path : {"examples.game.json", "mob/wolf.json", "fragments/call_for_help.json",
                                 "fragments/chase.json", "fragments/fight.json", "fragments/go_to.json"})
    files.trees.push_back({path, read_checkout_file("trees/" + path)});
  const Pack pack(options);
  Figures figures = median_of_rounds(options, [&] {
    const double hand_written = pack.time_hand_written();
    Match match(load(files));
    match.spawn(pack.spawning());
    double nanoseconds = 0;
    for (TickNumber tick = 1; tick <= pack.ticks(); ++tick) nanoseconds += match.tick(pack.input(tick));
    expect_counts("the engine", match.counts, pack.right_answer());
    return Figures{{"hand_written_ns", hand_written}, {"engine_ns", nanoseconds / pack.agent_ticks()}};
  });
  figures["ratio"] = figures["engine_ns"] / figures["hand_written_ns"];
  return figures;
}

}  // namespace brainyard::bench
