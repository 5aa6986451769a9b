// A bot's connection, whatever carries it. One thread, that of its EventLoop, uses all of this.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brainyard::swarm {

using ConnectionId = std::uint64_t;

// Kinds of error, as a report names them.
constexpr std::string_view kCannotConnect = "cannot_connect";
constexpr std::string_view kHandshakeRefused = "handshake_refused";
constexpr std::string_view kBadCertificate = "bad_certificate";
constexpr std::string_view kMalformedFrame = "malformed_frame";
constexpr std::string_view kOverLimit = "framing";
constexpr std::string_view kDisconnected = "disconnected";

constexpr std::size_t kMostUnsentBytes = 16 << 20;
// How long a connection that the bot has closed may take to deliver its last bytes.
constexpr double kLongestCloseSeconds = 2;

struct NetFault {
  std::string_view kind;
  std::string detail;
};

inline NetFault too_much_unsent() { return {kDisconnected, "the server left 16 MiB unread"}; }

inline NetFault over_limit(std::size_t limit) {
  return {kOverLimit, "a message is longer than the 'limit' of " + std::to_string(limit) + " bytes"};
}

struct SendOptions {
  bool text = false;         // WebSocket.
  bool reliable = true;      // ENet.
  std::uint8_t channel = 0;  // ENet.
};

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpQuestion {
  std::string method;
  std::string path;
  HttpHeaders headers;
  std::string body;
};

struct HttpAnswer {
  unsigned status = 0;
  HttpHeaders headers;
  std::string body;
  bool keeps_alive = false;
};

// These are called only from the event loop, never from inside a call on a connection.
class ConnectionEvents {
 public:
  virtual ~ConnectionEvents() = default;

  virtual void opened(ConnectionId id) = 0;
  virtual void received(ConnectionId id, std::string_view bytes, unsigned channel) = 0;
  virtual void answered(ConnectionId /*id*/, const HttpAnswer& /*answer*/) {}
  virtual void ended(ConnectionId id, const NetFault& fault) = 0;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(ConnectionId id, ConnectionEvents& events) : id_(id), events_(&events) {}
  virtual ~Connection() = default;

  // These two are for a connection that has opened. They throw for what it cannot carry.
  virtual void send(std::string_view bytes, const SendOptions& options) = 0;
  virtual void ask(const HttpQuestion& /*question*/) { throw std::runtime_error("this is not HTTP"); }
  // Whether the server has accepted TCP, so that any further wait to open is for a handshake.
  virtual bool has_reached_server() const { return false; }
  // No event follows. What was sent is still delivered.
  void close() {
    if (std::exchange(events_, nullptr)) hang_up();
  }

 protected:
  virtual void hang_up() = 0;
  // Frees the socket at once.
  virtual void drop() = 0;

  bool is_closed() const { return events_ == nullptr; }
  void report_open() {
    if (events_) events_->opened(id_);
  }
  void report_bytes(std::string_view bytes, unsigned channel = 0) {
    if (events_) events_->received(id_, bytes, channel);
  }
  void report_answer(const HttpAnswer& answer) {
    if (events_) events_->answered(id_, answer);
  }
  void end(const NetFault& fault) {
    drop();
    if (ConnectionEvents* events = std::exchange(events_, nullptr)) events->ended(id_, fault);
  }

 private:
  ConnectionId id_;
  ConnectionEvents* events_;
};

}  // namespace brainyard::swarm
