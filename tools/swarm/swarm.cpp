#include "tools/swarm/swarm.hpp"

#include <cmath>
#include <random>
#include <thread>

#include "base/log/log.hpp"
#include "base/threads/clock.hpp"
#include "tools/swarm/connections.hpp"
#include "tools/swarm/frames.hpp"

namespace brainyard::swarm {
namespace {

// Ticks all its worlds together, as one game server's frame would.
class Swarm {
 public:
  explicit Swarm(const SwarmOptions& options)
      : options_(options),
        encoding_(options.encoding == "json" ? Encoding::kJson : Encoding::kProtobuf),
        skirmish_(options.agents),
        connections_(options.server, encoding_, options.connections,
                     std::chrono::ceil<std::chrono::milliseconds>(duration_of(options.timeout))) {
    // Random, so that several swarms can share a server.
    const std::string prefix = fmt::format("swarm-{:08x}-", std::random_device()());
    for (std::uint64_t world = 0; world < options.worlds; ++world)
      worlds_.emplace_back(encoding_, prefix + std::to_string(world), first_agent_of(world));
  }

  SwarmResult run() {
    greet();
    ask_every_world(&WorldFrames::open);
    spawn();
    if (result_.errors == 0) play();
    ask_every_world(&WorldFrames::close);
    if (lacks_tree_) {
      throw std::runtime_error(
          fmt::format("the server has no tree \"{}\": serve the trees and scripts folders that come with "
                      "brainyard, or name the tree with --tree",
                      options_.tree));
    }
    result_.counts = skirmish_.counts();
    result_.bytes_sent = connections_.bytes_sent;
    result_.bytes_received = connections_.bytes_received;
    return std::move(result_);
  }

 private:
  AgentId first_agent_of(std::uint64_t world) const { return options_.agents * world / options_.worlds; }

  // Sends what is queued, checks so many replies, and calls answered() after each.
  void exchange(std::uint64_t replies, const std::function<void()>& answered = {}) {
    const TakeCommand check = [this](AgentId agent, std::string_view action) {
      skirmish_.check(agent, action);
    };
    while (replies > 0) {
      const ReplySummary reply = read_reply(encoding_, connections_.receive(), check);
      result_.errors += reply.errors;
      if (!reply.code.empty() && result_.first_error.empty()) {
        result_.first_error = reply.code + ": " + reply.message;
        lacks_tree_ = reply.code == "unknown_tree";
      }
      if (reply.more) continue;
      --replies;
      if (answered) answered();
    }
  }

  void greet() {
    for (std::size_t connection = 0; connection < options_.connections; ++connection)
      connections_.queue(connection, hello_frame(encoding_, options_.token));
    exchange(options_.connections);
  }

  void ask_every_world(std::string (WorldFrames::*frame)() const) {
    for (std::uint64_t world = 0; world < options_.worlds; ++world)
      connections_.queue(world % options_.connections, (worlds_[world].*frame)());
    exchange(options_.worlds);
  }

  void queue_next_tick() {
    const TickNumber tick = ++result_.ticks;
    for (std::uint64_t world = 0; world < options_.worlds; ++world) {
      perceived_.clear();
      for (AgentId agent = first_agent_of(world), end = first_agent_of(world + 1); agent < end; ++agent)
        perceived_.push_back(skirmish_.perceive(tick, agent));
      connections_.queue(world % options_.connections, worlds_[world].tick(tick, options_.tree, perceived_));
    }
  }

  void spawn() {
    queue_next_tick();
    const Instant start = SteadyClock::now();
    exchange(options_.worlds);
    result_.spawn_seconds = seconds_in(SteadyClock::now() - start);
  }

  bool has_ticks_left(Duration elapsed) const {
    if (options_.ticks != 0) return result_.ticks < options_.ticks;
    if (options_.hz == 0) return seconds_in(elapsed) < options_.seconds;
    return static_cast<double>(result_.ticks) < std::round(options_.hz * options_.seconds);
  }

  // The schedule never slips: after a stall, the overdue ticks follow one another and each counts as late.
  void play() {
    const bool paced = options_.hz != 0;
    const Instant start = SteadyClock::now();
    const auto due_after = [&](std::uint64_t periods) {
      return start + duration_of(static_cast<double>(periods) / options_.hz);
    };
    Instant last_progress = start;
    while (has_ticks_left(SteadyClock::now() - start)) {
      queue_next_tick();
      const Instant due = paced ? due_after(result_.ticks - 1) : SteadyClock::now();
      std::this_thread::sleep_until(due);
      Instant answered;
      exchange(options_.worlds, [&] {
        answered = SteadyClock::now();
        result_.latencies.add(answered - due);
      });
      result_.missed_ticks += paced && answered > due_after(result_.ticks);
      if (answered - last_progress >= std::chrono::seconds(5)) {
        last_progress = answered;
        log_info("tick {}: {} missed, p99 {:.2f} ms", result_.ticks, result_.missed_ticks,
                 result_.latencies.milliseconds_at(990));
      }
    }
    result_.seconds = seconds_in(SteadyClock::now() - start);
  }

  const SwarmOptions& options_;
  Encoding encoding_;
  Skirmish skirmish_;
  Connections connections_;
  std::vector<WorldFrames> worlds_;
  std::vector<Perception> perceived_;
  SwarmResult result_;
  bool lacks_tree_ = false;
};

}  // namespace

SwarmResult run_swarm(const SwarmOptions& options) { return Swarm(options).run(); }

}  // namespace brainyard::swarm
