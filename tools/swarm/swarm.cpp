#include "tools/swarm/swarm.hpp"

#include <cmath>
#include <random>
#include <thread>

#include "base/log/log.hpp"
#include "tools/wire/connection.hpp"

namespace brainyard::swarm {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Ticks all its worlds together, as one game server's frame would.
class Swarm {
 public:
  explicit Swarm(const SwarmOptions& options)
      : options_(options),
        skirmish_(options.agents),
        prefix_(fmt::format("swarm-{:08x}-", std::random_device()())) {}

  SwarmResult run() {
    connect();
    ask_every_world(Op::kOpen);
    spawn();
    if (result_.errors == 0) play();
    ask_every_world(Op::kClose);
    if (lacks_tree_) {
      throw std::runtime_error(
          fmt::format("the server has no tree \"{}\": serve the trees and scripts folders that come with "
                      "brainyard, or name the tree with --tree",
                      options_.tree));
    }
    result_.counts = skirmish_.counts();
    for (const client::Connection& connection : connections_) {
      result_.bytes_sent += connection.bytes_sent();
      result_.bytes_received += connection.bytes_received();
    }
    return std::move(result_);
  }

 private:
  void connect() {
    const Encoding encoding = options_.encoding == "json" ? Encoding::kJson : Encoding::kProtobuf;
    const auto patience = std::chrono::ceil<std::chrono::milliseconds>(Seconds(options_.timeout));
    Request hello;
    hello.op = Op::kHello;
    hello.token = options_.token;
    while (connections_.size() < options_.connections) {
      connections_.emplace_back(options_.server.host, options_.server.port, encoding, patience).ask(hello);
    }
  }

  void queue_for(std::uint64_t world, Request& request) {
    request.world = prefix_ + std::to_string(world);
    connections_[world % connections_.size()].queue(request);
  }

  // Sends what is queued, and calls handle(answer) with one reply for each world.
  template <class Handle>
  void exchange(Handle&& handle) {
    for (std::uint64_t left = options_.worlds; left > 0;) {
      client::Connection::wait_for_any(connections_);
      for (client::Connection& connection : connections_) {
        while (const client::Answer* answer = left > 0 ? connection.take() : nullptr) {
          if (const auto* refusal = answer->as<Refusal>()) throw client::RequestRefused(*refusal);
          handle(*answer);
          --left;
        }
      }
    }
  }

  void ask_every_world(Op op) {
    Request request;
    request.op = op;
    request.fresh = op == Op::kOpen;
    for (std::uint64_t world = 0; world < options_.worlds; ++world) queue_for(world, request);
    exchange([](const client::Answer&) {});
  }

  void queue_next_tick() {
    tick_.op = Op::kTick;
    tick_.tick = ++result_.ticks;
    TickInput& changes = tick_.changes;
    for (std::uint64_t world = 0; world < options_.worlds; ++world) {
      const AgentId first = options_.agents * world / options_.worlds;
      const AgentId end = options_.agents * (world + 1) / options_.worlds;
      changes.names.clear();
      changes.spawn.clear();
      if (tick_.tick == 1) {
        const InputName tree = changes.names.intern(options_.tree);
        for (AgentId agent = first; agent < end; ++agent) changes.spawn.push_back({agent, tree});
      }
      skirmish_.perceive(tick_.tick, first, end - first, changes);
      queue_for(world, tick_);
    }
  }

  void check(const TickOutput& output) {
    skirmish_.check(output);
    const TickReport& report = output.report;
    result_.errors += report.errors.size() + report.errors_left_out;
    if (report.errors.empty() || !result_.first_error.empty()) return;
    const TickError& error = report.errors.front();
    result_.first_error = fmt::format("{}: {}", name_of(error.code), error.message);
    lacks_tree_ = error.code == ErrorCode::kUnknownTree;
  }

  void spawn() {
    queue_next_tick();
    const Clock::time_point start = Clock::now();
    exchange([this](const client::Answer& answer) { check(answer.commands.output); });
    result_.spawn_seconds = Seconds(Clock::now() - start).count();
  }

  bool has_ticks_left(Clock::duration elapsed) const {
    if (options_.ticks != 0) return result_.ticks < options_.ticks;
    if (options_.hz == 0) return elapsed < Seconds(options_.seconds);
    return static_cast<double>(result_.ticks) < std::round(options_.hz * options_.seconds);
  }

  // The schedule never slips: after a stall, the overdue ticks follow one another and each counts as late.
  void play() {
    const bool paced = options_.hz != 0;
    const Clock::time_point start = Clock::now();
    const auto due_after = [&](std::uint64_t periods) {
      return start + std::chrono::round<Clock::duration>(Seconds(static_cast<double>(periods) / options_.hz));
    };
    Clock::time_point last_progress = start;
    while (has_ticks_left(Clock::now() - start)) {
      queue_next_tick();
      const Clock::time_point due = paced ? due_after(result_.ticks - 1) : Clock::now();
      std::this_thread::sleep_until(due);
      Clock::time_point answered;
      exchange([&](const client::Answer& answer) {
        answered = Clock::now();
        result_.latencies.add(answered - due);
        check(answer.commands.output);
      });
      result_.missed_ticks += paced && answered > due_after(result_.ticks);
      if (answered - last_progress >= std::chrono::seconds(5)) {
        last_progress = answered;
        log_info("tick {}: {} missed, p99 {:.2f} ms", result_.ticks, result_.missed_ticks,
                 result_.latencies.milliseconds_at(990));
      }
    }
    result_.seconds = Seconds(Clock::now() - start).count();
  }

  const SwarmOptions& options_;
  Skirmish skirmish_;
  std::string prefix_;  // Random, so that several swarms can share a server.
  std::vector<client::Connection> connections_;
  Request tick_;
  SwarmResult result_;
  bool lacks_tree_ = false;
};

}  // namespace

SwarmResult run_swarm(const SwarmOptions& options) { return Swarm(options).run(); }

}  // namespace brainyard::swarm
