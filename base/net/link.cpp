#include "base/net/link.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

namespace brainyard {
namespace {

constexpr std::size_t kMostInOneCall = 1 << 30;

// A socket with a timeout is interrupted even by SIGSTOP and SIGCONT.
template <class Call>
ssize_t uninterrupted(const Call& call) {
  ssize_t result = 0;
  do {
    errno = 0;
    result = call();
  } while (result < 0 && errno == EINTR);
  return result;
}

}  // namespace

OutboundLink::OutboundLink(const Address& address, const TlsContext& tls, double timeout)
    : timeout_(timeout), tls_(nullptr, SSL_free) {
  connect(address);
  if (tls) shake_hands(address, tls);
}

void OutboundLink::connect(const Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int error = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found))
    throw std::runtime_error(fmt::format("cannot find the host: {}", gai_strerror(error)));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  const timeval patience{static_cast<time_t>(timeout_),
                         static_cast<suseconds_t>(std::fmod(timeout_, 1) * 1e6)};
  const int on = 1;
  for (const addrinfo* one = found; one; one = one->ai_next) {
    socket_.reset(::socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (::connect(socket_.get(), one->ai_addr, one->ai_addrlen) == 0) return;
  }
  throw std::runtime_error("cannot connect: " + failure());
}

void OutboundLink::shake_hands(const Address& address, const TlsContext& context) {
  tls_.reset(SSL_new(context.get()));
  if (!tls_) throw std::bad_alloc();
  SSL_set_fd(tls_.get(), socket_.get());
  SSL_set_options(tls_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_set1_host(tls_.get(), address.host.c_str());
  SSL_set_tlsext_host_name(tls_.get(), address.host.c_str());
  ERR_clear_error();
  if (uninterrupted([this] { return SSL_connect(tls_.get()); }) == 1) return;
  const long verdict = SSL_get_verify_result(tls_.get());
  throw std::runtime_error("TLS failed: " +
                           (verdict == X509_V_OK ? failure() : X509_verify_cert_error_string(verdict)));
}

void OutboundLink::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kMostInOneCall);
    const ssize_t sent = uninterrupted([&] {
      return tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                  : ::send(socket_.get(), bytes.data(), size, MSG_NOSIGNAL);
    });
    if (sent <= 0) throw std::runtime_error("cannot send: " + failure());
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::size_t OutboundLink::receive(std::span<char> room) {
  const std::size_t size = std::min(room.size(), kMostInOneCall);
  const ssize_t got = uninterrupted([&] {
    return tls_ ? SSL_read(tls_.get(), room.data(), static_cast<int>(size))
                : ::recv(socket_.get(), room.data(), size, 0);
  });
  const bool ended = got == 0 && (!tls_ || SSL_get_error(tls_.get(), 0) == SSL_ERROR_ZERO_RETURN);
  if (got <= 0 && !ended) throw std::runtime_error("no answer: " + failure());
  return static_cast<std::size_t>(got);
}

bool OutboundLink::quiet() const {
  pollfd watched{socket_.get(), POLLIN, 0};
  return ::poll(&watched, 1, 0) == 0;
}

std::string OutboundLink::failure() const {
  if (errno == EAGAIN || errno == EINPROGRESS)
    return fmt::format("the timeout of {:.3g} s has passed", timeout_);
  return tls_ ? take_tls_error() : last_system_error();
}

}  // namespace brainyard
