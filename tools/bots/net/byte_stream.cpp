#include "tools/bots/net/byte_stream.hpp"

#include <boost/asio/write.hpp>

#include "tools/bots/net/resolver.hpp"

namespace brainyard::swarm {

void ByteStream::connect(const Address& address, Connected connected) {
  loop_.resolver().look_up(address.host, [this, port = address.port, connected = std::move(connected)](
                                             const boost::asio::ip::address& ip, const std::string& problem) {
    if (closed_ || !problem.empty()) return connected(NetFault{kCannotConnect, problem});
    socket_.async_connect({ip, port}, [this, connected](boost::system::error_code error) {
      if (!error) socket_.set_option(boost::asio::ip::tcp::no_delay(true), error);
      if (error) return connected(NetFault{kCannotConnect, describe_socket_error(error)});
      reached_ = true;
      shake_hands(connected);
    });
  });
}

void ByteStream::read_some(boost::asio::mutable_buffer buffer, Transferred done) {
  socket_.async_read_some(buffer, std::move(done));
}

void ByteStream::write_all(boost::asio::const_buffer buffer, Transferred done) {
  boost::asio::async_write(socket_, buffer, std::move(done));
}

void ByteStream::finish_sending(const std::function<void()>& done) {
  boost::system::error_code ignored;
  socket_.shutdown(boost::asio::socket_base::shutdown_send, ignored);
  done();
}

void ByteStream::close() {
  closed_ = true;
  boost::system::error_code ignored;
  socket_.close(ignored);
}

NetFault ByteStream::fault_of(boost::system::error_code error) const {
  return {kDisconnected, describe_socket_error(error)};
}

std::unique_ptr<ByteStream> make_byte_stream(EventLoop& loop, const Destination& destination) {
  return destination.url.is_secure() ? make_tls_stream(loop, destination)
                                     : std::make_unique<ByteStream>(loop);
}

}  // namespace brainyard::swarm
