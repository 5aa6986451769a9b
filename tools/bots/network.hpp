// One thread's connections, by the numbers that its adapter gives them.
#pragma once

#include <unordered_map>

#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {

class Network {
 public:
  EventLoop& loop() { return loop_; }
  void open(ConnectionId id, const Destination& destination, ConnectionEvents& events);
  // Throws if there is none.
  Connection& connection(ConnectionId id) const { return *connections_.at(id); }
  // Also for one that has ended.
  void close(ConnectionId id);

 private:
  EventLoop loop_;
  std::unordered_map<ConnectionId, std::shared_ptr<Connection>> connections_;
};

}  // namespace brainyard::swarm
