// A TCP or TLS connection on which no call waits, but for wait().
#pragma once

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "brainyard/client.hpp"

struct ssl_st;

namespace brainyard::game {

struct LinkBroken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Trying again cannot help: a certificate is not trusted, or a file cannot be used.
struct TlsRefused : LinkBroken {
  using LinkBroken::LinkBroken;
};

struct HostAndPort {
  std::string host;
  std::string port;
};

// From HOST:PORT or [IPV6]:PORT. Throws std::invalid_argument.
HostAndPort split_address(std::string_view address);

class Socket {
 public:
  Socket(HostAndPort peer, const std::optional<Tls>& tls);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  // These three throw LinkBroken. The first takes the look-up, the connecting and the handshake a step on.
  bool connected();
  std::size_t write(std::string_view bytes);
  std::size_t read(char* into, std::size_t room);

  // Until there may be something to do.
  void wait(bool writing, std::chrono::milliseconds longest) const;

 private:
  struct Preparation;
  enum class Stage : std::uint8_t { kPreparing, kConnecting, kShakingHands, kOpen };

  void try_next_address();
  void begin_tls();
  std::size_t after_tls_call(int outcome);

  std::shared_ptr<Preparation> preparation_;
  Stage stage_ = Stage::kPreparing;
  std::chrono::steady_clock::time_point next_address_due_;
  int descriptor_ = -1;
  int last_error_ = 0;
  ssl_st* tls_ = nullptr;
  bool tls_wants_to_write_ = false;
};

}  // namespace brainyard::game
