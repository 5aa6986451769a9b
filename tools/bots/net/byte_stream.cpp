#include "tools/bots/net/byte_stream.hpp"

#include <boost/asio/write.hpp>

namespace brainyard::swarm {

void ByteStream::connect(const Address& address, Connected connected) {
  loop_.resolver().look_up(address.host, [this, port = address.port, connected = std::move(connected)](
                                             const asio::ip::address& ip, const std::string& problem) {
    if (closed_ || !problem.empty()) return connected(NetFault{kCannotConnect, problem});
    socket_.async_connect({ip, port}, [this, connected](NetError error) {
      if (!error) socket_.set_option(Tcp::no_delay(true), error);
      if (error) return connected(NetFault{kCannotConnect, describe_socket_error(error)});
      reached_ = true;
      shake_hands(connected);
    });
  });
}

void ByteStream::read_some(asio::mutable_buffer buffer, Transferred done) {
  socket_.async_read_some(buffer, std::move(done));
}

void ByteStream::write_all(asio::const_buffer buffer, Transferred done) {
  asio::async_write(socket_, buffer, std::move(done));
}

void ByteStream::finish_sending(const std::function<void()>& done) {
  NetError ignored;
  socket_.shutdown(asio::socket_base::shutdown_send, ignored);
  done();
}

void ByteStream::close() {
  closed_ = true;
  NetError ignored;
  socket_.close(ignored);
}

NetFault ByteStream::fault_of(NetError error) const { return {kDisconnected, describe_socket_error(error)}; }

std::unique_ptr<ByteStream> make_byte_stream(EventLoop& loop, const Destination& destination) {
  return destination.url.is_secure() ? make_tls_stream(loop, destination)
                                     : std::make_unique<ByteStream>(loop);
}

}  // namespace brainyard::swarm
