#include "tests/bench/net/pack.hpp"

#include "tests/bench/common/pack.hpp"
#include "tests/bench/net/remote_world.hpp"

namespace brainyard::bench {

Figures pack_over_tcp(const Options& options) {
  const Pack pack(options);
  Figures figures = median_of_rounds(options, [&] {
    const double hand_written = pack.time_hand_written();
    RemoteWorld world(options, kBulkForm, pack.spawning());
    const double bytes_before = world.bytes();
    const auto play = [&] {
      for (TickNumber tick = 1; tick <= pack.ticks(); ++tick) {
        world.send(pack.input(tick));
        world.receive();
      }
    };
    const double server = nanoseconds_of(play, server_clock_of(options));
    const double bytes = world.bytes() - bytes_before;
    world.close();
    // On the wire, a cancellation has no action.
    world.counts["cancel"] = world.counts[""];
    world.counts.erase("");
    expect_counts("the server", world.counts, pack.right_answer());
    return Figures{{"hand_written_ns", hand_written},
                   {"server_ns", server / pack.agent_ticks()},
                   {"bytes_an_agent_tick", bytes / pack.agent_ticks()}};
  });
  figures["ratio"] = figures["server_ns"] / figures["hand_written_ns"];
  return figures;
}

}  // namespace brainyard::bench
