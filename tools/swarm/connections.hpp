// The load test's connections to a server. Frames go out while the caller waits for replies, so sending ahead
// cannot deadlock. Failures throw std::runtime_error.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "base/settings/settings.hpp"
#include "proto/messages/messages.hpp"

namespace brainyard::swarm {

class Connections {
 public:
  // `patience` bounds connecting, and each wait for the server.
  Connections(const Address& server, Encoding encoding, std::size_t count,
              std::chrono::milliseconds patience);
  ~Connections();

  // Nothing is written before flush() or receive().
  void queue(std::size_t connection, std::string_view frames);
  void flush();
  // The next frame from any of them, without its length or line end. It lasts until the next call.
  std::string_view receive();

  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brainyard::swarm
