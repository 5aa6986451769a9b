// UDP, where each datagram is a packet.
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/post.hpp>
#include <vector>

#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {
namespace {

class UdpConnection final : public Connection {
 public:
  UdpConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id)
      : Connection(id, events), socket_(loop.io()) {}

  void start(const asio::ip::udp::endpoint& server, const std::string& problem) {
    if (is_closed() || !problem.empty()) return end({kCannotConnect, problem});
    NetError error;
    socket_.connect(server, error);
    if (!error) socket_.non_blocking(true, error);
    if (error) return end(fault_of(error));
    wait();
    report_open();
  }

  // A datagram that the system has no room for is lost, as it might be anywhere on its way.
  void send(std::string_view bytes, const SendOptions& /*options*/) override {
    NetError error;
    socket_.send(asio::buffer(bytes.data(), bytes.size()), 0, error);
    if (error == asio::error::message_size)
      throw std::runtime_error(std::to_string(bytes.size()) + " bytes do not fit in a UDP datagram");
    if (!error || error == asio::error::would_block || error == asio::error::no_buffer_space) return;
    asio::post(socket_.get_executor(),
               [this, self = shared_from_this(), fault = fault_of(error)] { end(fault); });
  }

 private:
  // UDP has no handshake, so only a server that has been heard from was ever there.
  NetFault fault_of(NetError error) const {
    return {has_heard_ ? kDisconnected : kCannotConnect, describe_socket_error(error)};
  }

  void wait() {
    socket_.async_wait(asio::socket_base::wait_read, [this, self = shared_from_this()](NetError error) {
      if (!error) read();
    });
  }

  // One buffer serves all of a thread's bots. A flood on one socket leaves the others their turn.
  void read() {
    constexpr int kMostAtOnce = 32;
    thread_local std::vector<char> buffer(64 << 10);
    for (int count = 0; count < kMostAtOnce && socket_.is_open(); ++count) {
      NetError error;
      const std::size_t size = socket_.receive(asio::buffer(buffer), 0, error);
      if (error == asio::error::would_block) break;
      if (error) return end(fault_of(error));
      has_heard_ = true;
      report_bytes({buffer.data(), size});
    }
    if (socket_.is_open()) wait();
  }

  void hang_up() override { drop(); }
  void drop() override {
    NetError ignored;
    socket_.close(ignored);
  }

  asio::ip::udp::socket socket_;
  bool has_heard_ = false;
};

}  // namespace

std::shared_ptr<Connection> open_udp(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                     const Destination& destination) {
  auto connection = std::make_shared<UdpConnection>(loop, events, id);
  loop.resolver().look_up(destination.url.address.host,
                          [connection, port = destination.url.address.port](const asio::ip::address& ip,
                                                                            const std::string& problem) {
                            connection->start({ip, port}, problem);
                          });
  return connection;
}

}  // namespace brainyard::swarm
