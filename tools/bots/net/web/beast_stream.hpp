// A ByteStream in the shape that Beast asks of a stream. One type serves plain and secure WebSockets.
#pragma once

#include <boost/asio/post.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/role.hpp>

#include "tools/bots/net/byte_stream.hpp"

namespace brainyard::swarm {

class BeastStream {
 public:
  using executor_type = asio::io_context::executor_type;

  BeastStream(EventLoop& loop, const Destination& destination)
      : executor_(loop.io().get_executor()), bytes_(make_byte_stream(loop, destination)) {}

  executor_type get_executor() const noexcept { return executor_; }
  ByteStream& bytes() const { return *bytes_; }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const asio::mutable_buffer first = boost::beast::buffers_front(buffers);
    bytes_->read_some(first, copyable(std::forward<Handler>(handler)));
  }

  // A frame's header and payload are joined, to leave in one packet and one TLS record.
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    joined_.resize(asio::buffer_size(buffers));
    asio::buffer_copy(asio::buffer(joined_), buffers);
    bytes_->write_all(asio::buffer(joined_), copyable(std::forward<Handler>(handler)));
  }

 private:
  template <class Handler>
  static ByteStream::Transferred copyable(Handler&& handler) {
    return [shared = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               NetError error, std::size_t size) { (*shared)(error, size); };
  }

  executor_type executor_;
  std::unique_ptr<ByteStream> bytes_;
  std::string joined_;
};

// Beast finds these two by their names.
inline void beast_close_socket(BeastStream& stream) { stream.bytes().close(); }

template <class Handler>
void async_teardown(boost::beast::role_type /*role*/, BeastStream& stream, Handler&& handler) {
  stream.bytes().close();
  asio::post(stream.get_executor(),
             boost::beast::bind_front_handler(std::forward<Handler>(handler), NetError()));
}

}  // namespace brainyard::swarm
