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

// One world on a connection of its own.
class RemoteWorld {
 public:
  RemoteWorld(const Options& options, Encoding encoding, const TickInput& spawning)
      : encoding_(encoding), connection_(connection_to(options, encoding)) {
    ask({.op = Op::kOpen, .world = tick_.world, .fresh = true});
    send(spawning);
    receive();
    counts.clear();
  }

  void send(const TickInput& input) {
    prepare(input);
    connection_.flush();
  }
  void receive() {
    exchange();
    count_last_reply();
  }
  // The same in three parts, so that the middle one can be timed.
  void prepare(const TickInput& input) {
    ++tick_.tick;
    tick_.changes = input;
    connection_.queue(0, test::write_request(encoding_, tick_));
  }
  std::string_view exchange() { return reply_ = connection_.receive(); }
  void count_last_reply() { swarm::read_reply(encoding_, reply_, counting_into(counts)); }
  void close() { ask({.op = Op::kClose, .world = tick_.world}); }
  double bytes() const { return static_cast<double>(connection_.bytes_sent + connection_.bytes_received); }

  Counts counts;

 private:
  void ask(const Request& request) {
    connection_.queue(0, test::write_request(encoding_, request));
    receive();
  }

  Encoding encoding_;
  swarm::Connections connection_;
  std::string_view reply_;
  Request tick_{.op = Op::kTick, .world = "bench"};
};

}  // namespace brainyard::bench
