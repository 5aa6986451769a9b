// One thread's Asio loop, for code that keeps a schedule of its own.
#pragma once

#include <optional>

#include "base/net/sockets.hpp"
#include "tools/bots/net/handshake_thread.hpp"
#include "tools/bots/net/resolver.hpp"

namespace brainyard::swarm {

class EventLoop {
 public:
  ~EventLoop();

  // If the deadline has passed, it still serves one round of sockets.
  void run_until(Instant deadline);
  // Returns once the connections that were closed have delivered their last bytes, or have given up.
  void finish();

  asio::io_context& io() { return io_; }
  Resolver& resolver() { return resolver_; }
  // Starts it, the first time.
  HandshakeThread& handshake_thread() { return handshakes_ ? *handshakes_ : handshakes_.emplace(); }

 private:
  std::optional<HandshakeThread> handshakes_;  // Reads that are pending in `io_` refer to it.
  asio::io_context io_{1};
  // io_context::run_until() counts in whole milliseconds, which would show in latencies.
  asio::steady_timer timer_{io_};
  Resolver resolver_{io_};
  bool is_due_ = false;
};

}  // namespace brainyard::swarm
