// The server under test, and a world on it.
#pragma once

#include <stdexcept>

#include "tests/bench/common/measure.hpp"
#include "tools/wire/connection.hpp"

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

// One world on a connection of its own.
class RemoteWorld {
 public:
  RemoteWorld(const Options& options, Encoding encoding, const TickInput& spawning)
      : connection_("127.0.0.1", port_of(options), encoding, std::chrono::seconds(30)) {
    connection_.ask({.op = Op::kOpen, .world = tick_.world, .fresh = true});
    send(spawning);
    receive();
    counts.clear();
  }

  void send(const TickInput& input) {
    prepare(input);
    connection_.flush();
  }
  void receive() {
    answer_ = &connection_.receive();
    count_last_reply();
  }
  // The same in three parts, so that the middle one can be timed.
  void prepare(const TickInput& input) {
    ++tick_.tick;
    tick_.changes = input;
    connection_.queue(tick_);
  }
  void exchange() {
    connection_.flush();
    answer_ = &connection_.receive();
  }
  void count_last_reply() {
    if (const auto* refusal = answer_->as<Refusal>()) throw client::RequestRefused(*refusal);
    count_commands(answer_->commands.output, counts);
  }
  std::string_view receive_frame() { return connection_.receive_frame(); }
  void close() { connection_.ask({.op = Op::kClose, .world = tick_.world}); }
  double bytes() const {
    return static_cast<double>(connection_.bytes_sent() + connection_.bytes_received());
  }

  Counts counts;

 private:
  client::Connection connection_;
  const client::Answer* answer_ = nullptr;
  Request tick_{.op = Op::kTick, .world = "bench"};
};

}  // namespace brainyard::bench
