// A bot's connection, whatever carries it. One thread, that of its EventLoop, uses all of this.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace brainyard::swarm {

using ConnectionId = std::uint64_t;

// Kinds of error, as a report names them.
constexpr std::string_view kCannotConnect = "cannot_connect";
constexpr std::string_view kDisconnected = "disconnected";

constexpr std::size_t kMostUnsentBytes = 16 << 20;
// How long a connection that the bot has closed may take to deliver its last bytes.
constexpr double kLongestCloseSeconds = 2;

struct NetFault {
  std::string_view kind;
  std::string detail;
};

// These are called only from the event loop, never from inside a call on a connection.
class ConnectionEvents {
 public:
  virtual ~ConnectionEvents() = default;

  virtual void opened(ConnectionId id) = 0;
  virtual void received(ConnectionId id, std::string_view bytes) = 0;
  virtual void ended(ConnectionId id, const NetFault& fault) = 0;
};

class Connection {
 public:
  Connection(ConnectionId id, ConnectionEvents& events) : id_(id), events_(&events) {}
  virtual ~Connection() = default;

  // Only once it has opened.
  virtual void send(std::string_view bytes) = 0;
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
  void report_bytes(std::string_view bytes) {
    if (events_) events_->received(id_, bytes);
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
