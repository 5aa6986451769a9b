// The server under test, and a world on it.
#pragma once

#include <stdexcept>

#include "tests/bench/common/measure.hpp"
#include "tests/requests/write_request.hpp"
#include "tools/swarm/connections.hpp"
#include "tools/swarm/frames.hpp"

namespace brainyard::bench {

// It covers all the threads of the process, in user code and in the kernel.
inline clockid_t server_clock_of(const Options& options) {
  clockid_t clock{};
  if (options.server_pid == 0 || clock_getcpuclockid(options.server_pid, &clock) != 0) {
    throw std::runtime_error("give the server's process id with --server-pid");
  }
  return clock;
}

inline std::uint16_t port_of(const Options& options) {
  if (options.port == 0) throw std::runtime_error("give the server's port with --port");
  return options.port;
}

inline swarm::Connections connection_to(const Options& options, Encoding encoding) {
  return {{"127.0.0.1", port_of(options)}, encoding, 1, std::chrono::seconds(30)};
}

inline swarm::TakeCommand counting_into(Counts& counts) {
  return [&counts](AgentId, std::string_view action) { ++counts[std::string(action)]; };
}

struct WireForm {
  Encoding encoding;
  test::ProtobufForm protobuf = test::ProtobufForm::kPacked;
};
constexpr WireForm kJsonForm{Encoding::kJson};
constexpr WireForm kReleasedForm{Encoding::kProtobuf};  // Without the bulk fields.
constexpr WireForm kBulkForm{Encoding::kProtobuf, test::ProtobufForm::kBulk};

// One world on a connection of its own.
class RemoteWorld {
 public:
  // A very large spawning is spread over several ticks, so that each fits a frame.
  RemoteWorld(const Options& options, WireForm form, TickInput spawning)
      : form_(form), connection_(connection_to(options, form.encoding)) {
    constexpr std::size_t kMostSpawns = 250000;
    ask({.op = Op::kOpen, .world = tick_.world, .fresh = true});
    tick_.tables = form.protobuf == test::ProtobufForm::kBulk;
    const std::vector<Spawn> spawns = std::move(spawning.spawn);
    tick_.changes = std::move(spawning);
    for (std::span<const Spawn> left = spawns; !left.empty();) {
      const std::span<const Spawn> some = left.first(std::min(left.size(), kMostSpawns));
      left = left.subspan(some.size());
      tick_.changes.spawn.assign(some.begin(), some.end());
      ++tick_.tick;
      ask(tick_);
    }
    counts.clear();
  }

  void send(TickInput input) {
    prepare(std::move(input));
    connection_.flush();
  }
  void receive() {
    do {
      exchange();
    } while (count_last_reply().more);
  }
  // The same in three parts, so that the middle one can be timed.
  void prepare(TickInput input) {
    ++tick_.tick;
    tick_.changes = std::move(input);
    connection_.queue(0, test::write_request(form_.encoding, tick_, form_.protobuf));
  }
  std::string_view exchange() { return reply_ = connection_.receive(); }
  swarm::ReplySummary count_last_reply() {
    swarm::ReplySummary reply = swarm::read_reply(form_.encoding, reply_, counting_into(counts));
    if (reply.errors > 0) throw std::runtime_error("a tick had an error: " + reply.message);
    return reply;
  }
  void close() { ask({.op = Op::kClose, .world = tick_.world}); }
  double bytes() const { return static_cast<double>(connection_.bytes_sent + connection_.bytes_received); }

  Counts counts;

 private:
  void ask(const Request& request) {
    connection_.queue(0, test::write_request(form_.encoding, request, form_.protobuf));
    receive();
  }

  WireForm form_;
  swarm::Connections connection_;
  std::string_view reply_;
  Request tick_{.op = Op::kTick, .world = "bench"};
};

}  // namespace brainyard::bench
