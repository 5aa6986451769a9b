// `bench_net`: workloads against a `brainyard serve` on loopback that holds their trees, and scripts.
// tests/bench/run starts the server, and passes --port and --server-pid.
#include <sched.h>

#include <atomic>
#include <future>

#include "core/load/json.hpp"
#include "tests/bench/common/hunt.hpp"
#include "tests/bench/net/pack.hpp"
#include "tests/bench/net/remote_world.hpp"
#include "tests/bench/net/shapes.hpp"
#include "tests/bench/net/traffic.hpp"

namespace brainyard::bench {
namespace {

// `game` is a Skirmish or a Hunt, and `input_of` gives its ticks.
Figures beside_hand_written(const auto& game, std::size_t ticks, const auto& spawning, const auto& input_of,
                            WireForm form, const Options& options) {
  const clockid_t server_clock = server_clock_of(options);
  Figures figures = median_of_rounds(options, [&] {
    const double hand_written = game.time_hand_written();
    RemoteWorld world(options, form, spawning());
    const double bytes_before = world.bytes();
    const auto play = [&] {
      for (TickNumber tick = 1; tick <= ticks; ++tick) {
        world.send(input_of(tick));
        world.receive();
      }
    };
    const double server = nanoseconds_of(play, server_clock);
    const double bytes = world.bytes() - bytes_before;
    world.close();
    expect_counts("the server", world.counts, game.right_answer());
    return Figures{{"hand_written_ns", hand_written},
                   {"server_ns", server / game.agent_ticks()},
                   {"bytes_an_agent_tick", bytes / game.agent_ticks()}};
  });
  figures["ratio"] = figures["server_ns"] / figures["hand_written_ns"];
  return figures;
}

template <const WireForm& form>
Figures skirmish_over(const Options& options) {
  const Skirmish skirmish = Skirmish::standard(options);
  return beside_hand_written(
      skirmish, skirmish.inputs().size(), [&] { return skirmish_spawn_input(skirmish.agents(), "skirmish"); },
      [&](TickNumber tick) { return skirmish.inputs()[tick - 1]; }, form, options);
}

Figures play_hunt(const Hunt& hunt, std::string_view tree, WireForm form, const Options& options) {
  return beside_hand_written(
      hunt, hunt.ticks(), [&] { return hunt_spawn_input(hunt.agents(), tree); },
      [&](TickNumber tick) { return hunt_input(hunt.agents(), tick); }, form, options);
}

template <const WireForm& form>
Figures hunt_over(const Options& options) {
  return play_hunt(Hunt::standard(options), "hunt", form, options);
}

template <const WireForm& form>
Figures hunt_lua_over(const Options& options) {
  return play_hunt(Hunt::standard(options), "hunt-lua", form, options);
}

template <const WireForm& form>
Figures million_over(const Options& options) {
  const Hunt hunt(options.size(1000000, 300), options.size(form.encoding == Encoding::kJson ? 10 : 30, 2));
  Figures figures = play_hunt(hunt, "hunt", form, options);
  figures["cores_at_10_hz"] = figures["server_ns"] * static_cast<double>(hunt.agents()) * 10 / 1e9;
  return figures;
}

void add_latencies(Figures& figures, const std::string& name, const std::vector<double>& round_trips) {
  figures[name + ".p50_ms"] = percentile(round_trips, 0.5) / 1e6;
  figures[name + ".p99_ms"] = percentile(round_trips, 0.99) / 1e6;
}

Figures matches_workload(const Options& options) {
  const Traffic traffic({.connections = options.size(50, 3),
                         .worlds_each = options.size(100, 4),
                         .ticks = options.size(45, 3),
                         .hz = 30});
  Figures figures = median_of_rounds(options, [&] {
    Figures round;
    add_latencies(round, "echo", traffic.play_against_echo());
    add_latencies(round, "server", traffic.play_against_server(port_of(options)));
    return round;
  });
  figures["ratio"] = figures["server.p99_ms"] / figures["echo.p99_ms"];
  return figures;
}

// Keeps a second tick queued behind the one that runs, so the server's worker never rests. It stands for a
// game on another machine, and must not take a core from the server or the light world's client. So it has
// the lowest priority and decodes only its last reply. The others must equal each other, past their tick
// numbers.
void saturate(RemoteWorld& heavy, std::size_t agents, const std::atomic<bool>& stopping) {
  constexpr std::size_t kHeadBytes = 64;
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_IDLE, &no_priority);
  const auto next_frame = [&heavy] {
    heavy.send({});
    return heavy.exchange();
  };
  heavy.send({});
  const std::string commands(next_frame().substr(kHeadBytes));
  while (!stopping) {
    if (!next_frame().ends_with(commands)) throw std::runtime_error("the heavy world's commands changed");
  }
  heavy.receive();
  heavy.close();
  expect_counts("the heavy world", heavy.counts, {{"wander", agents}});
}

std::vector<double> play_beside_heavy_world(const Traffic& light, const Options& options) {
  const std::size_t agents = options.size(200000, 200);
  RemoteWorld heavy(options, kReleasedForm, skirmish_spawn_input(agents, "skirmish-lua"));
  std::atomic<bool> stopping = false;
  std::future<void> load = std::async(std::launch::async, [&] { saturate(heavy, agents, stopping); });
  std::vector<double> round_trips;
  try {
    round_trips = light.play_against_server(options.port);
  } catch (...) {
    stopping = true;
    throw;
  }
  stopping = true;
  load.get();
  return round_trips;
}

Figures fairness_workload(const Options& options) {
  const Traffic light({.ticks = options.size(500, 20), .hz = 500});
  Figures figures = median_of_rounds(options, [&] {
    Figures round;
    add_latencies(round, "alone", light.play_against_server(port_of(options)));
    add_latencies(round, "beside", play_beside_heavy_world(light, options));
    return round;
  });
  figures["p50_ratio"] = figures["beside.p50_ms"] / figures["alone.p50_ms"];
  figures["p99_ratio"] = figures["beside.p99_ms"] / figures["alone.p99_ms"];
  return figures;
}

// Its figures are named after the number of agents.
Figures latency_workload(const Options& options) {
  Figures figures;
  for (const std::size_t worlds_each : {5, 25, 50, 100, 150, 200}) {
    const TrafficShape shape{.connections = options.size(20, 1),
                             .worlds_each = worlds_each,
                             .agents_each = options.size(1000, 1),
                             .ticks = options.size(10, 1),
                             .hz = 10};
    const Traffic traffic(shape);
    figures.merge(median_of_rounds(options, [&] {
      Figures round;
      add_latencies(round, std::to_string(shape.connections * worlds_each * shape.agents_each),
                    traffic.play_against_server(port_of(options)));
      return round;
    }));
  }
  return figures;
}

constexpr std::size_t kCheckpointTicks = 200;  // The server's default, and what tests/bench/run gives it.
// All of a checkpoint's work falls within this many ticks of it. As many again on each side are the baseline.
constexpr std::size_t kNearTicks = 25;
constexpr std::size_t kCheckpoints = 5;
constexpr std::size_t kStoredWorldTicks = kCheckpoints * kCheckpointTicks + 2 * kNearTicks;

std::size_t stored_world_agents(const Options& options) { return options.size(100000, 20); }

// One round. The world is left open, for `resume`.
Figures checkpoints_workload(const Options& options) {
  const Skirmish skirmish(stored_world_agents(options), kStoredWorldTicks - 1);
  const clockid_t server_clock = server_clock_of(options);
  RemoteWorld world(options, kReleasedForm, skirmish_spawn_input(skirmish.agents(), "skirmish"));
  std::vector<double> round_trips = {0, 0}, cpu = {0, 0};  // By tick.
  for (const TickInput& input : skirmish.inputs()) {
    world.prepare(input);
    round_trips.push_back(nanoseconds_of([&] { world.exchange(); }, CLOCK_MONOTONIC));
    world.count_last_reply();
    cpu.push_back(nanoseconds_on(server_clock));
  }
  expect_counts("the server", world.counts, skirmish.right_answer());
  // Around all the checkpoints together.
  const auto cpu_within = [&](std::size_t ticks) {
    double sum = 0;
    for (std::size_t tick = kCheckpointTicks; tick < kStoredWorldTicks; tick += kCheckpointTicks)
      sum += cpu[tick + ticks] - cpu[tick - ticks];
    return sum;
  };
  const double plain = cpu_within(2 * kNearTicks) - cpu_within(kNearTicks);
  const double tick_cpu = plain / (2 * kNearTicks * kCheckpoints);
  const double checkpoint_cpu = (cpu_within(kNearTicks) - plain) / kCheckpoints;
  double slowest = 0, slowest_plain = 0;
  for (std::size_t tick = kCheckpointTicks - 2 * kNearTicks; tick < kStoredWorldTicks; ++tick) {
    const std::size_t phase = (tick + 2 * kNearTicks) % kCheckpointTicks / kNearTicks;
    if (phase == 1 || phase == 2) slowest = std::max(slowest, round_trips[tick]);
    if (phase == 0 || phase == 3) slowest_plain = std::max(slowest_plain, round_trips[tick]);
  }
  return {{"tick_cpu_ms", tick_cpu / 1e6},
          {"checkpoint_cpu_ms", checkpoint_cpu / 1e6},
          {"added_percent", 100 * checkpoint_cpu / (kCheckpointTicks * tick_cpu)},
          {"round_trip_ms", percentile(round_trips, 0.5) / 1e6},
          {"slowest_ms", slowest / 1e6},
          {"slowest_plain_ms", slowest_plain / 1e6}};
}

// Of the world that `checkpoints` left in the store.
Figures resume_workload(const Options& options) {
  swarm::Connections connection = connection_to(options, Encoding::kJson);
  connection.queue(0, test::json_request({.op = Op::kOpen, .world = "bench", .epoch = 1}));
  const auto open = [&] {
    const Value opened = parse_json_value(connection.receive());
    if (opened.field("tick").to_unsigned() != kStoredWorldTicks ||
        opened.field("agents").to_unsigned() != stored_world_agents(options))
      throw std::runtime_error("the world did not come back whole");
  };
  return {{"resume_ms", nanoseconds_of(open, CLOCK_MONOTONIC) / 1e6}};
}

// No figure may depend on a game's having the server to itself.
template <Figures (*workload)(const Options&)>
Figures beside_idle_connection(const Options& options) {
  swarm::Connections idle = connection_to(options, Encoding::kProtobuf);
  idle.queue(0, test::protobuf_request({.op = Op::kHello}));
  idle.receive();
  return workload(options);
}

constexpr Workload kNetworkWorkloads[] = {
    {"hunt-bulk", beside_idle_connection<hunt_over<kBulkForm>>},
    {"hunt-protobuf", beside_idle_connection<hunt_over<kReleasedForm>>},
    {"hunt-json", beside_idle_connection<hunt_over<kJsonForm>>},
    {"hunt-lua-bulk", beside_idle_connection<hunt_lua_over<kBulkForm>>},
    {"hunt-lua-protobuf", beside_idle_connection<hunt_lua_over<kReleasedForm>>},
    {"hunt-lua-json", beside_idle_connection<hunt_lua_over<kJsonForm>>},
    {"million-bulk", beside_idle_connection<million_over<kBulkForm>>},
    {"million-protobuf", beside_idle_connection<million_over<kReleasedForm>>},
    {"million-json", beside_idle_connection<million_over<kJsonForm>>},
    {"shapes", beside_idle_connection<shapes_workload>},
    {"pack", beside_idle_connection<pack_over_tcp>},
    {"protobuf", beside_idle_connection<skirmish_over<kReleasedForm>>},
    {"json", beside_idle_connection<skirmish_over<kJsonForm>>},
    {"matches", beside_idle_connection<matches_workload>},
    {"fairness", beside_idle_connection<fairness_workload>},
    {"latency", beside_idle_connection<latency_workload>},
    {"checkpoints", beside_idle_connection<checkpoints_workload>},
    {"resume", beside_idle_connection<resume_workload>},
};

}  // namespace
}  // namespace brainyard::bench

int main(int count, char** arguments) {
  return brainyard::bench::run_workloads({arguments, arguments + count}, brainyard::bench::kNetworkWorkloads);
}
