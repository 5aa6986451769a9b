// One thread's Asio loop, for code that keeps a schedule of its own and should not include Asio.
#pragma once

#include <memory>
#include <string>

#include "base/threads/clock.hpp"

namespace boost::asio {
class io_context;
}

namespace brainyard::swarm {

class HandshakeThread;
class Resolver;

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // If the deadline has passed, it still serves one round of sockets.
  void run_until(Instant deadline);
  // Returns once the connections that were closed have delivered their last bytes, or have given up.
  void finish();
  // Looks a host up now, and keeps its address. Throws if it has none.
  void look_up(const std::string& host);

  boost::asio::io_context& io();
  Resolver& resolver();
  // Starts it, the first time.
  HandshakeThread& handshake_thread();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brainyard::swarm
