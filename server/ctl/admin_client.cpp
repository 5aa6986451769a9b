#include "server/ctl/admin_client.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>

#include "core/load/json.hpp"
#include "server/project/files.hpp"
#include "server/project/json_fields.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kAnswerBytes = 256 << 20;

class AdminLink {
 public:
  AdminLink(const Address& address, const AdminCall& call) {
    connect(address, call.timeout);
    if (!call.tls) return;
    tls_.reset(SSL_new(call.tls.get()));
    if (!tls_) throw std::bad_alloc();
    SSL_set_fd(tls_.get(), socket_.get());
    SSL_set_options(tls_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);  // JSON that is cut short does not parse.
    SSL_set1_host(tls_.get(), address.host.c_str());
    SSL_set_tlsext_host_name(tls_.get(), address.host.c_str());
    if (SSL_connect(tls_.get()) == 1) return;
    const long verdict = SSL_get_verify_result(tls_.get());
    throw std::runtime_error("TLS failed: " +
                             (verdict == X509_V_OK ? failure() : X509_verify_cert_error_string(verdict)));
  }

  void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t sent = tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
                                : ::write(socket_.get(), bytes.data(), bytes.size());
      if (sent <= 0) throw std::runtime_error("cannot send: " + failure());
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
  }

  std::string receive_all() {
    std::string bytes;
    std::array<char, 16384> room{};
    while (bytes.size() <= kAnswerBytes) {
      const ssize_t got = tls_ ? SSL_read(tls_.get(), room.data(), room.size())
                               : ::read(socket_.get(), room.data(), room.size());
      const bool ended = got == 0 && (!tls_ || SSL_get_error(tls_.get(), 0) == SSL_ERROR_ZERO_RETURN);
      if (ended) return bytes;
      if (got <= 0) throw std::runtime_error("no answer: " + failure());
      bytes.append(room.data(), static_cast<std::size_t>(got));
    }
    throw std::runtime_error("the answer is too long");
  }

 private:
  void connect(const Address& address, double timeout) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
      throw std::runtime_error(fmt::format("cannot find the host: {}", gai_strerror(error)));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
    const timeval patience{static_cast<time_t>(timeout),
                           static_cast<suseconds_t>(std::fmod(timeout, 1) * 1e6)};
    for (const addrinfo* one = found; one; one = one->ai_next) {
      socket_.reset(::socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
      setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
      setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
      if (::connect(socket_.get(), one->ai_addr, one->ai_addrlen) == 0) return;
    }
    throw std::runtime_error("cannot connect: " + failure());
  }

  std::string failure() const {
    if (errno == EAGAIN || errno == EINPROGRESS) return "--timeout has passed";
    return tls_ ? take_tls_error() : last_system_error();
  }

  Descriptor socket_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_{nullptr, SSL_free};
};

AdminAnswer parse_answer(const Address& from, std::string_view bytes) {
  constexpr std::string_view kHeadEnd = "\r\n\r\n";
  const std::size_t head = bytes.find(kHeadEnd);
  if (!bytes.starts_with("HTTP/1.") || head == std::string_view::npos || head < 12) {
    throw std::runtime_error("the answer is not HTTP; is this the admin port, and does it need --tls?");
  }
  const int status = std::atoi(std::string(bytes.substr(9, 3)).c_str());
  Diagnostics ignored;
  const Value json = parse_json_value(bytes.substr(head + kHeadEnd.size()), "", ignored).value_or(Value());
  if (!json.is_map())
    throw std::runtime_error(fmt::format("the answer (HTTP {}) is not brainyard's", status));
  return {from, status, json};
}

}  // namespace

AdminAnswer call_admin(const Address& address, const AdminCall& call) {
  try {
    AdminLink link(address, call);
    const std::string authorization =
        call.token.empty() ? "" : "Authorization: Bearer " + call.token + "\r\n";
    // To version 1.0 no proxy may answer in chunks, so the body is simply the rest of the stream.
    link.send(fmt::format("{} {} HTTP/1.0\r\nHost: {}\r\n{}Content-Length: 0\r\n\r\n", call.method,
                          call.target, to_string(address), authorization));
    return parse_answer(address, link.receive_all());
  } catch (const std::runtime_error& error) {
    return {address, 0, json_object({{"error", error.what()}})};
  }
}

}  // namespace brainyard
