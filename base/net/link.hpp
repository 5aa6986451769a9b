// A connection that this process makes, plain or TLS. Calls block, and throw std::runtime_error on failure.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/net/tls.hpp"
#include "base/settings/settings.hpp"

namespace brainyard {

class OutboundLink {
 public:
  // `tls` may be null. `timeout` bounds, in seconds, connecting and each wait for the peer.
  OutboundLink(const Address& address, const TlsContext& tls, double timeout);
  ~OutboundLink();

  void send(std::string_view bytes);
  // 0 once the peer has closed. That may have cut a message short, so messages must show where they end.
  std::size_t receive(std::span<char> room);
  // False if the peer has closed, or has sent something, since the last receive().
  bool quiet();

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace brainyard
