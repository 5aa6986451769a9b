// TCP and TLS.
#include <boost/asio/post.hpp>

#include "tools/bots/net/byte_stream.hpp"
#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {
namespace {

class StreamConnection final : public Connection {
 public:
  StreamConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id, const Destination& destination)
      : Connection(id, events), stream_(make_byte_stream(loop, destination)), deadline_(loop.io()) {}

  void start(const Address& address) {
    stream_->connect(address, [this, self = shared_from_this()](const std::optional<NetFault>& fault) {
      if (fault) return end(*fault);
      is_open_ = true;
      report_open();
      read();
    });
  }

  void send(std::string_view bytes, const SendOptions& /*options*/) override {
    if (unsent_.size() > kMostUnsentBytes) {
      return asio::post(deadline_.get_executor(),
                        [this, self = shared_from_this()] { end(too_much_unsent()); });
    }
    unsent_ += bytes;
    if (sending_.empty()) write();
  }

  bool has_reached_server() const override { return stream_->has_reached_server(); }

 private:
  static constexpr std::size_t kFirstBuffer = 2 << 10, kLargestBuffer = 64 << 10;

  void read() {
    stream_->read_some(asio::buffer(buffer_),
                       [this, self = shared_from_this()](NetError error, std::size_t size) {
                         if (error) return end(stream_->fault_of(error));
                         report_bytes({buffer_.data(), size});
                         if (size == buffer_.size() && size < kLargestBuffer) buffer_.resize(2 * size);
                         read();
                       });
  }

  // A failure is left for read() to report, after whatever the server said before it.
  void write() {
    if (unsent_.empty())
      return is_closed() ? stream_->finish_sending([self = shared_from_this()] {}) : void();
    sending_.swap(unsent_);
    stream_->write_all(asio::buffer(sending_),
                       [this, self = shared_from_this()](NetError error, std::size_t) {
                         sending_.clear();
                         if (!error) write();
                       });
  }

  // Reading goes on until the server closes too, as closing with bytes unread would reset the connection.
  void hang_up() override {
    if (!is_open_) return drop();
    deadline_.expires_after(duration_of(kLongestCloseSeconds));
    deadline_.async_wait([this, self = shared_from_this()](NetError) { drop(); });
    if (sending_.empty()) write();
  }

  void drop() override {
    stream_->close();
    deadline_.cancel();
  }

  std::unique_ptr<ByteStream> stream_;
  asio::steady_timer deadline_;
  std::vector<char> buffer_ = std::vector<char>(kFirstBuffer);
  std::string sending_;
  std::string unsent_;
  bool is_open_ = false;
};

}  // namespace

std::shared_ptr<Connection> open_stream(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                        const Destination& destination) {
  auto connection = std::make_shared<StreamConnection>(loop, events, id, destination);
  connection->start(destination.url.address);
  return connection;
}

}  // namespace brainyard::swarm
