// TCP connections that never block, and what it takes to hold thousands of them.
#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/net/poller.hpp"
#include "base/settings/settings.hpp"

namespace brainyard::sockets {

struct Endpoint {
  sockaddr_storage address{};
  socklen_t size = 0;
};

// The host's first IPv4 address, or else its first of any kind. Throws if it has none.
Endpoint resolve(const Address& address);

using brainyard::raise_descriptor_limit;

class Stream {
 public:
  // False on failure. Otherwise the stream turns writable once connecting has ended, either way.
  bool start_connecting(const Endpoint& peer, Poller& poller, std::uint64_t tag);
  bool finish_connecting();
  // Takes over an accepted socket.
  void adopt(int descriptor, Poller& poller, std::uint64_t tag);

  // What has arrived, which may be nothing, valid until this thread's next read. No value at the end.
  std::optional<std::string_view> read();
  void queue(std::string_view bytes) { unsent_ += bytes; }
  // Sends what the system takes; the stream turns writable when it will take more. False if it is broken.
  bool flush();
  std::size_t backlog() const { return unsent_.size(); }
  void close();

  bool is_open() const { return static_cast<bool>(socket_); }
  // The errno of the last failure; 0 if the peer closed the connection in order.
  int error() const { return error_; }

 private:
  void watch(Poller& poller, std::uint64_t tag, bool writes);
  bool fail();

  Descriptor socket_;
  Poller* poller_ = nullptr;
  std::uint64_t tag_ = 0;
  std::string unsent_;
  bool watches_writes_ = false;
  int error_ = 0;
};

}  // namespace brainyard::sockets
