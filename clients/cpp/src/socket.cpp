#include "clients/cpp/src/socket.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <mutex>
#include <system_error>
#include <thread>

namespace brainyard::game {
namespace {

// An address that does not answer must leave time for the name's others.
constexpr std::chrono::seconds kPatienceWithOneAddress(2);

std::string system_words(int error) { return std::generic_category().message(error); }

std::string tls_words() {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) return system_words(ERR_GET_REASON(error));
  const char* reason = ERR_reason_error_string(error);
  return reason ? reason : "the connection was closed";
}

bool would_wait() { return errno == EAGAIN || errno == EINTR; }

// OpenSSL's own socket BIO raises SIGPIPE, which would end the game.
const BIO_METHOD* quiet_socket_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOCKET, "brainyard socket");
    BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
      const auto sent = ::send(*static_cast<int*>(BIO_get_data(bio)), bytes, size, MSG_NOSIGNAL);
      BIO_clear_retry_flags(bio);
      if (sent < 0 && would_wait()) BIO_set_retry_write(bio);
      return static_cast<int>(sent);
    });
    BIO_meth_set_read(made, [](BIO* bio, char* into, int room) {
      const auto got = ::recv(*static_cast<int*>(BIO_get_data(bio)), into, room, 0);
      BIO_clear_retry_flags(bio);
      if (got < 0 && would_wait()) BIO_set_retry_read(bio);
      return static_cast<int>(got);
    });
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH; });
    return made;
  }();
  return method;
}

}  // namespace

HostAndPort split_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  std::string_view host = address.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "0" : address.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::uint16_t number = 0;
  if (std::from_chars(port.data(), port.data() + port.size(), number).ptr != port.data() + port.size() ||
      number == 0 || host.empty()) {
    throw std::invalid_argument("the address '" + std::string(address) + "' is not HOST:PORT");
  }
  return {std::string(host), std::string(port)};
}

// The name's look-up and the reading of certificates, which may each take long. A thread of their own does
// them, and outlives the socket if the look-up does.
struct Socket::Preparation {
  ~Preparation() {
    if (addresses) ::freeaddrinfo(addresses);
  }

  bool look_up(int flags) {
    const addrinfo wanted{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    const int outcome = ::getaddrinfo(peer.host.c_str(), peer.port.c_str(), &wanted, &addresses);
    lookup_error = outcome == 0 ? "" : "cannot look up '" + peer.host + "': " + ::gai_strerror(outcome);
    next = addresses;
    return outcome == 0;
  }

  void read_certificates() {
    const std::lock_guard lock(tls_use);
    if (!tls) return;
    context = SSL_CTX_new(TLS_client_method());
    const auto check = [this](int outcome, const std::string& file) {
      if (outcome != 1 && tls_error.empty()) tls_error = "cannot use " + file + ": " + tls_words();
    };
    if (!context) return check(0, "TLS");
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    if (tls->ca_file.empty()) check(SSL_CTX_set_default_verify_paths(context), "the system's authorities");
    if (!tls->ca_file.empty()) check(SSL_CTX_load_verify_file(context, tls->ca_file.c_str()), tls->ca_file);
    if (!tls->cert_file.empty()) {
      const std::string& key = tls->key_file.empty() ? tls->cert_file : tls->key_file;
      check(SSL_CTX_use_certificate_chain_file(context, tls->cert_file.c_str()), tls->cert_file);
      check(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), key);
    }
    OPENSSL_thread_stop();
  }

  HostAndPort peer;
  std::optional<Tls> tls;
  std::mutex
      tls_use;  // Keeps the thread out of OpenSSL once the socket is gone, as the program may be ending.
  std::atomic<bool> done = false;
  addrinfo* addresses = nullptr;
  const addrinfo* next = nullptr;
  SSL_CTX* context = nullptr;
  std::string lookup_error;
  std::string tls_error;
};

Socket::Socket(HostAndPort peer, const std::optional<Tls>& tls)
    : preparation_(std::make_shared<Preparation>()) {
  preparation_->peer = std::move(peer);
  preparation_->tls = tls;
  if (preparation_->look_up(AI_NUMERICHOST) && !tls) {
    preparation_->done = true;
    return;
  }
  try {
    std::thread([work = preparation_] {
      if (work->addresses || work->look_up(0)) work->read_certificates();
      work->done = true;
    }).detach();
  } catch (const std::system_error& error) {
    throw LinkBroken(error.what());
  }
}

Socket::~Socket() {
  if (tls_) SSL_free(tls_);
  if (descriptor_ >= 0) ::close(descriptor_);
  const std::lock_guard lock(preparation_->tls_use);
  preparation_->tls.reset();
  if (preparation_->context) SSL_CTX_free(preparation_->context);
}

bool Socket::connected() {
  if (stage_ == Stage::kPreparing) {
    if (!preparation_->done) return false;
    if (!preparation_->lookup_error.empty()) throw LinkBroken(preparation_->lookup_error);
    if (!preparation_->tls_error.empty()) throw TlsRefused(preparation_->tls_error);
    try_next_address();
    stage_ = Stage::kConnecting;
  }
  while (stage_ == Stage::kConnecting) {
    pollfd watched{descriptor_, POLLOUT, 0};
    if (::poll(&watched, 1, 0) > 0) {
      socklen_t size = sizeof last_error_;
      ::getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &last_error_, &size);
    } else if (preparation_->next && std::chrono::steady_clock::now() > next_address_due_) {
      last_error_ = ETIMEDOUT;
    } else {
      return false;
    }
    if (last_error_ != 0) {
      try_next_address();
    } else if (preparation_->tls) {
      begin_tls();
    } else {
      stage_ = Stage::kOpen;
    }
  }
  if (stage_ == Stage::kShakingHands) {
    ERR_clear_error();
    if (after_tls_call(SSL_connect(tls_)) > 0) stage_ = Stage::kOpen;
  }
  return stage_ == Stage::kOpen;
}

void Socket::try_next_address() {
  while (const addrinfo* address = preparation_->next) {
    preparation_->next = address->ai_next;
    if (descriptor_ >= 0) ::close(descriptor_);
    descriptor_ = ::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor_ >= 0) {
      const int on = 1;
      ::setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      next_address_due_ = std::chrono::steady_clock::now() + kPatienceWithOneAddress;
      if (::connect(descriptor_, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS) return;
    }
    last_error_ = errno;
  }
  throw LinkBroken("cannot connect: " + system_words(last_error_));
}

void Socket::begin_tls() {
  const std::string& given = preparation_->tls->server_name;
  const char* const name = given.empty() ? preparation_->peer.host.c_str() : given.c_str();
  tls_ = SSL_new(preparation_->context);
  BIO* const bio = tls_ ? BIO_new(quiet_socket_method()) : nullptr;
  if (!bio) throw LinkBroken("TLS: " + tls_words());
  BIO_set_data(bio, &descriptor_);
  BIO_set_init(bio, 1);
  SSL_set_bio(tls_, bio, bio);
  const bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls_), name) == 1;
  if (!is_address && (SSL_set1_host(tls_, name) != 1 || SSL_set_tlsext_host_name(tls_, name) != 1))
    throw TlsRefused("cannot use the server name '" + std::string(name) + "'");
  stage_ = Stage::kShakingHands;
}

std::size_t Socket::after_tls_call(int outcome) {
  const int error = SSL_get_error(tls_, outcome);
  tls_wants_to_write_ = error == SSL_ERROR_WANT_WRITE;
  if (outcome > 0) return static_cast<std::size_t>(outcome);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
  const std::string words = tls_words();
  if (const long verdict = SSL_get_verify_result(tls_); verdict != X509_V_OK) {
    throw TlsRefused(std::string("the server's certificate is not trusted: ") +
                     X509_verify_cert_error_string(verdict));
  }
  throw LinkBroken("TLS: " + words);
}

std::size_t Socket::write(std::string_view bytes) {
  if (tls_) {
    ERR_clear_error();
    return after_tls_call(
        SSL_write(tls_, bytes.data(), static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX))));
  }
  const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent < 0 && !would_wait()) throw LinkBroken(system_words(errno));
  return sent < 0 ? 0 : static_cast<std::size_t>(sent);
}

std::size_t Socket::read(char* into, std::size_t room) {
  if (tls_) {
    ERR_clear_error();
    return after_tls_call(SSL_read(tls_, into, static_cast<int>(std::min<std::size_t>(room, INT_MAX))));
  }
  const ssize_t got = ::recv(descriptor_, into, room, 0);
  if (got == 0) throw LinkBroken("the server closed the connection");
  if (got < 0 && !would_wait()) throw LinkBroken(system_words(errno));
  return got < 0 ? 0 : static_cast<std::size_t>(got);
}

void Socket::wait(bool writing, std::chrono::milliseconds longest) const {
  if (stage_ == Stage::kPreparing)
    return std::this_thread::sleep_for(std::min(longest, std::chrono::milliseconds(1)));
  if (tls_ && SSL_pending(tls_) > 0) return;
  const bool out = stage_ == Stage::kConnecting || tls_wants_to_write_ || (writing && stage_ == Stage::kOpen);
  pollfd watched{descriptor_, static_cast<short>(out ? POLLIN | POLLOUT : POLLIN), 0};
  ::poll(&watched, 1, static_cast<int>(longest.count()));
}

}  // namespace brainyard::game
