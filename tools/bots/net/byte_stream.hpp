// A TCP connection behind plain functions, so that what is built on it is compiled once, with or without TLS.
#pragma once

#include <functional>
#include <optional>

#include "tools/bots/net/destination.hpp"
#include "tools/bots/net/event_loop.hpp"

namespace brainyard::swarm {

// Each callback must keep the stream alive until it is called.
class ByteStream {
 public:
  using Connected = std::function<void(const std::optional<NetFault>&)>;
  using Transferred = std::function<void(NetError, std::size_t)>;

  explicit ByteStream(EventLoop& loop) : socket_(loop.io()), loop_(loop) {}
  virtual ~ByteStream() = default;

  void connect(const Address& address, Connected connected);
  virtual void read_some(asio::mutable_buffer buffer, Transferred done);
  virtual void write_all(asio::const_buffer buffer, Transferred done);
  // Tells the server that nothing more will come.
  virtual void finish_sending(const std::function<void()>& done);
  // Ends whatever is under way with an error.
  virtual void close();

  bool has_reached_server() const { return reached_; }
  // What a failed read means.
  virtual NetFault fault_of(NetError error) const;

 protected:
  // Runs once TCP has connected.
  virtual void shake_hands(const Connected& connected) { connected(std::nullopt); }

  Tcp::socket socket_;
  EventLoop& loop_;

 private:
  bool reached_ = false;
  bool closed_ = false;
};

// With TLS, if the destination is secure.
std::unique_ptr<ByteStream> make_byte_stream(EventLoop& loop, const Destination& destination);
std::unique_ptr<ByteStream> make_tls_stream(EventLoop& loop, const Destination& destination);

}  // namespace brainyard::swarm
