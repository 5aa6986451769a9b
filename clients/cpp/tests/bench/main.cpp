// Gives each agent four values in every tick, by each of the client's calls, and checks the commands.
#include <algorithm>
#include <brainyard/engine.hpp>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <random>

namespace {

using namespace brainyard::game;

constexpr std::uint64_t kWarmUpTicks = 3;
const Key kDist("dist"), kHp("hp"), kVisible("visible"), kTarget("target");

enum class Way : std::uint8_t { kSet, kSetByText, kSetShuffled, kSetColumn, kSetManyShuffled };

// The game's own state.
struct Crowd {
  struct Sight {
    bool visible;
  };

  explicit Crowd(std::size_t size) : ids(size), dist(size), hp(size), sights(size), target(size) {
    std::iota(ids.begin(), ids.end(), 1);
  }

  // Gives the sum that the tick's commands must have.
  std::uint64_t move_to(std::uint64_t tick) {
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < ids.size(); ++at) {
      const AgentId agent = ids[at];
      dist[at] = static_cast<float>((7 * agent + 13 * tick) % 400) / 8;
      hp[at] = static_cast<std::int32_t>((agent + tick) / 10 % 100);
      sights[at].visible = (agent + tick) / 20 % 2 == 0;
      target[at] = 1000 + agent % 50;
      if (sights[at].visible && dist[at] < 10) sum += agent + hp[at] + target[at];
    }
    return sum;
  }

  void tell(World& world, Way way) const {
    if (way == Way::kSetByText) return set_each(world, "dist", "hp", "visible", "target");
    if (way == Way::kSetManyShuffled)
      return world.set_many(
          ids, {{"dist", dist}, {"hp", hp}, {"visible", {sights, &Sight::visible}}, {"target", target}});
    if (way != Way::kSetColumn) return set_each(world, kDist, kHp, kVisible, kTarget);
    world.set_column(ids, kDist, dist);
    world.set_column(ids, kHp, hp);
    world.set_column(ids, kTarget, target);
    for (std::size_t at = 0; at < ids.size(); ++at) world.set(ids[at], kVisible, sights[at].visible);
  }

  void set_each(World& world, const auto&... keys) const {
    const auto& [dist_key, hp_key, visible_key, target_key] = std::tie(keys...);
    for (std::size_t at = 0; at < ids.size(); ++at) {
      world.set(ids[at], dist_key, dist[at]);
      world.set(ids[at], hp_key, hp[at]);
      world.set(ids[at], visible_key, sights[at].visible);
      world.set(ids[at], target_key, target[at]);
    }
  }

  std::vector<AgentId> ids;
  std::vector<float> dist;
  std::vector<std::int32_t> hp;
  std::vector<Sight> sights;
  std::vector<std::uint64_t> target;
};

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

void measure(const char* name, World world, Way way, std::size_t agents, std::uint64_t ticks) {
  Crowd crowd(agents);
  for (const AgentId agent : crowd.ids) world.spawn(agent, "bench");
  if (way == Way::kSetShuffled || way == Way::kSetManyShuffled)
    std::shuffle(crowd.ids.begin(), crowd.ids.end(), std::mt19937(1));
  std::uint64_t sum = 0, commands = 0;
  world.on_notice([](const Notice&) {});
  world.on("strike", [&](const Command& command) {
    sum += command.agent + command.args["hp"].as_id() + command.args["target"].as_id();
    ++commands;
  });
  std::vector<double> cpu, wall;
  for (std::uint64_t tick = 1; tick <= kWarmUpTicks + ticks; ++tick) {
    const std::uint64_t right_sum = crowd.move_to(tick);
    sum = commands = 0;
    const double cpu_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID), wall_before = seconds_on(CLOCK_MONOTONIC);
    crowd.tell(world, way);
    world.step(static_cast<double>(tick));
    if (sum != right_sum) throw std::runtime_error(std::string(name) + ": the commands are wrong");
    if (tick <= kWarmUpTicks) continue;
    cpu.push_back(seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_before);
    wall.push_back(seconds_on(CLOCK_MONOTONIC) - wall_before);
  }
  std::sort(cpu.begin(), cpu.end());
  std::sort(wall.begin(), wall.end());
  std::printf("| %s | %zu | %.0f ns | %.0f ms | %.0f ms | %zu |\n", name, agents,
              cpu[ticks / 2] * 1e9 / static_cast<double>(agents), wall[ticks / 2] * 1e3, wall.back() * 1e3,
              static_cast<std::size_t>(commands));
  std::fflush(stdout);
  world.destroy();
  world.wait(std::chrono::seconds(60));
}

}  // namespace

int main(int count, char** words) try {
  std::map<std::string, std::string> flags{{"--agents", "1000000"}, {"--ticks", "11"}, {"--trees", "trees"}};
  for (int at = 1; at < count; at += 2) {
    if (at + 1 == count || !flags.contains(words[at]))
      throw std::invalid_argument("usage: [--agents N] [--ticks N]");
    flags[words[at]] = words[at + 1];
  }
  const std::size_t agents = std::stoul(flags["--agents"]),
                    ticks = std::max(1UL, std::stoul(flags["--ticks"]));
  const auto remote = [] { return World("bench", {.timeout = std::chrono::seconds(120)}); };
  std::puts("| Way | Agents | Game's CPU for an agent-tick | Median tick | Longest | Commands in a tick |");
  std::puts("|---|--:|--:|--:|--:|--:|");
  measure("`set_many`, agents shuffled", remote(), Way::kSetManyShuffled, agents, ticks);
  measure("`set_column`", remote(), Way::kSetColumn, agents, ticks);
  measure("`set` with a `Key`", remote(), Way::kSet, agents, ticks);
  measure("`set` with text", remote(), Way::kSetByText, agents, ticks);
  measure("`set` with a `Key`, agents shuffled", remote(), Way::kSetShuffled, agents, ticks);
  measure("Embedded engine, `set_column`",
          Engine({.trees = flags["--trees"], .scripts = flags["--trees"]}).create_world(), Way::kSetColumn,
          agents, ticks);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
