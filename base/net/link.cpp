#include "base/net/link.hpp"

#include <fmt/core.h>

#include <boost/asio/ssl/stream.hpp>
#include <optional>

#include "base/net/sockets.hpp"

namespace brainyard {

struct OutboundLink::Connection {
  // Starts an operation, and runs it to its end or to the timeout. Gives the bytes that it moved.
  template <class Start>
  std::size_t await(const Start& start) {
    std::size_t moved = 0;
    start([this, &moved](const NetError& result, auto... bytes) {
      error = result;
      moved = (bytes + ... + 0);
    });
    events.restart();
    events.run_for(duration_of(timeout));
    if (!events.stopped()) {
      socket.cancel();
      events.run();
    }
    return moved;
  }

  void check(std::string_view what) const {
    if (error == asio::error::operation_aborted)
      throw std::runtime_error(fmt::format("{}: the timeout of {:.3g} s has passed", what, timeout));
    if (error) throw std::runtime_error(fmt::format("{}: {}", what, error.message()));
  }

  void connect(const Address& address) {
    const auto found = Tcp::resolver(events).resolve(address.host, std::to_string(address.port),
                                                     Tcp::resolver::numeric_service, error);
    check("cannot find the host");
    for (const auto& entry : found) {
      socket = NetSocket(events.get_executor());
      await([&](const auto& done) { socket.async_connect(entry.endpoint(), done); });
      if (!error) break;
    }
    check("cannot connect");
    socket.set_option(Tcp::no_delay(true));
    socket.non_blocking(true);
  }

  void shake_hands(SSL* session) {
    tls.emplace(socket, session);
    await([this](const auto& done) { tls->async_handshake(asio::ssl::stream_base::client, done); });
    if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK)
      throw std::runtime_error(fmt::format("TLS failed: {}", X509_verify_cert_error_string(verdict)));
    check("TLS failed");
  }

  double timeout = 0;
  asio::io_context events{1};
  NetSocket socket{events.get_executor()};
  std::optional<asio::ssl::stream<NetSocket&>> tls;
  NetError error;
};

OutboundLink::OutboundLink(const Address& address, const TlsContext& tls, double timeout)
    : connection_(std::make_unique<Connection>()) {
  connection_->timeout = timeout;
  connection_->connect(address);
  if (tls) connection_->shake_hands(new_client_session(tls, address.host));
}

OutboundLink::~OutboundLink() = default;

void OutboundLink::send(std::string_view bytes) {
  Connection& link = *connection_;
  while (!bytes.empty()) {
    bytes.remove_prefix(link.await([&](const auto& done) {
      const auto buffer = asio::buffer(bytes.data(), bytes.size());
      link.tls ? link.tls->async_write_some(buffer, done) : link.socket.async_write_some(buffer, done);
    }));
    link.check("cannot send");
  }
}

std::size_t OutboundLink::receive(std::span<char> room) {
  Connection& link = *connection_;
  const std::size_t got = link.await([&](const auto& done) {
    const auto buffer = asio::buffer(room.data(), room.size());
    link.tls ? link.tls->async_read_some(buffer, done) : link.socket.async_read_some(buffer, done);
  });
  if (link.error != asio::error::eof && link.error != asio::ssl::error::stream_truncated)
    link.check("no answer");
  return got;
}

bool OutboundLink::quiet() {
  char next = 0;
  connection_->socket.receive(asio::buffer(&next, 1), NetSocket::message_peek, connection_->error);
  return connection_->error == asio::error::would_block;
}

}  // namespace brainyard
