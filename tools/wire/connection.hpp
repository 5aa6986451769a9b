// One TCP connection to a server. Requests queue up, and go out while the caller waits for replies, so
// sending ahead cannot deadlock. One thread uses it at a time.
#pragma once

#include <chrono>
#include <span>
#include <stdexcept>
#include <string>

#include "proto/frame_reader.hpp"
#include "tools/wire/wire.hpp"

namespace brainyard::client {

// The connection is of no more use.
struct ConnectionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The server answered with `error`.
struct RequestRefused : std::runtime_error {
  explicit RequestRefused(const Refusal& refusal);

  RefusalCode code;
};

class Connection {
 public:
  // `patience` bounds connecting, and each wait for the server. Throws ConnectionError.
  Connection(const std::string& host, std::uint16_t port, Encoding encoding,
             std::chrono::milliseconds patience);
  Connection(Connection&& other) noexcept;
  ~Connection();

  // Encodes a request. Nothing is written before flush() or wait_for_any().
  void queue(const Request& request);
  // Writes as much as the socket takes at once.
  void flush();
  // The next whole reply that has already been read, or null. It lasts until the next call.
  const Answer* take();

  // Writes and reads on all of them until at least one has made progress. Throws ConnectionError.
  static void wait_for_any(std::span<Connection> connections);

  // Waits for the next reply.
  const Answer& receive();
  // The same, but leaves it undecoded. It lasts until the next call.
  std::string_view receive_frame();
  // Sends a request and waits for the next reply. Throws RequestRefused if that is an error.
  const Answer& ask(const Request& request);

  std::uint64_t bytes_sent() const { return bytes_sent_; }
  std::uint64_t bytes_received() const { return bytes_received_; }

 private:
  void read();

  std::string peer_;
  Encoding encoding_;
  std::chrono::milliseconds patience_;
  int socket_ = -1;
  std::string unsent_;
  std::size_t written_ = 0;  // Of unsent_.
  FrameReader frames_;
  Answer answer_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t bytes_received_ = 0;
};

}  // namespace brainyard::client
