// A thread for the TLS handshakes of one event loop. Each takes the processor for a millisecond or more,
// which on the bots' own thread would be added to the latency of whatever was waiting.
#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "base/threads/thread_role.hpp"

namespace brainyard::swarm {

class HandshakeThread : public boost::asio::thread_pool {
 public:
  HandshakeThread() : thread_pool(1) {
    boost::asio::post(*this, [] { set_thread_role("handshakes", ThreadRole::kBulk); });
  }

  // Drops the steps that have not run. They own sockets, so this must come before the loop is destroyed.
  void abandon() {
    stop();
    join();
    shutdown();
  }
};

}  // namespace brainyard::swarm
