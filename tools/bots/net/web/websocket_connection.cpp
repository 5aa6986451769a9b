// WebSocket, plain and secure.
#include <fmt/core.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <list>

#include "tools/bots/net/transports.hpp"
#include "tools/bots/net/web/beast_stream.hpp"

namespace brainyard::swarm {
namespace {

namespace websocket = boost::beast::websocket;

class WebSocketConnection final : public Connection {
 public:
  WebSocketConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                      const Destination& destination)
      : Connection(id, events), socket_(loop, destination), deadline_(loop.io()) {
    socket_.auto_fragment(false);
    socket_.read_message_max(destination.limit);
    socket_.set_option(
        websocket::stream_base::decorator([headers = destination.headers](websocket::request_type& request) {
          request.set(boost::beast::http::field::user_agent, "brainyard-swarm");
          for (const auto& [name, value] : headers) request.set(name, value);
        }));
  }

  void start(const GameUrl& url) {
    bytes().connect(url.address,
                    [this, self = shared_from_this(), url](const std::optional<NetFault>& fault) {
                      fault ? end(*fault) : upgrade(url);
                    });
  }

  void send(std::string_view bytes, const SendOptions& options) override {
    if (unsent_bytes_ > kMostUnsentBytes) {
      return asio::post(socket_.get_executor(),
                        [this, self = shared_from_this()] { end(too_much_unsent()); });
    }
    unsent_bytes_ += bytes.size();
    unsent_.push_back({std::string(bytes), options.text});
    if (unsent_.size() == 1) write();
  }

  bool has_reached_server() const override { return bytes().has_reached_server(); }

 private:
  struct Unsent {
    std::string bytes;
    bool text;
  };

  ByteStream& bytes() const { return socket_.next_layer().bytes(); }

  void upgrade(const GameUrl& url) {
    const auto response = std::make_shared<websocket::response_type>();
    response->result(0);
    socket_.async_handshake(*response, url.authority(), url.path.empty() ? "/" : url.path,
                            [this, self = shared_from_this(), response](NetError error) {
                              if (error) return end({kHandshakeRefused, why_refused(error, *response)});
                              is_open_ = true;
                              read();
                              report_open();
                            });
  }

  std::string why_refused(NetError error, const websocket::response_type& response) const {
    if (error == websocket::error::upgrade_declined)
      return fmt::format("the server answered the WebSocket handshake with status {}", response.result_int());
    if (error == boost::beast::http::error::end_of_stream) error = asio::error::eof;
    return bytes().fault_of(error).detail;
  }

  void read() {
    socket_.async_read(message_, [this, self = shared_from_this()](NetError error, std::size_t) {
      // A closing handshake ends the read early, and drops the socket itself.
      if (error && is_closed() && error == asio::error::operation_aborted) return;
      if (error) return end(fault_of(error));
      report_bytes({static_cast<const char*>(message_.data().data()), message_.size()});
      message_.clear();
      read();
    });
  }

  NetFault fault_of(NetError error) const {
    if (error == websocket::error::closed) {
      const websocket::close_reason& why = socket_.reason();
      return {kDisconnected, fmt::format("the server closed the connection with code {}{}{}", why.code,
                                         why.reason.empty() ? "" : ": ", why.reason.c_str())};
    }
    if (error == websocket::error::message_too_big) return over_limit(socket_.read_message_max());
    if (error == websocket::condition::protocol_violation) return {kMalformedFrame, error.message()};
    return bytes().fault_of(error);
  }

  // A failure is left for read() to report, after whatever the server said before it.
  void write() {
    if (unsent_.empty()) return is_closed() ? say_goodbye() : void();
    socket_.text(unsent_.front().text);
    socket_.async_write(asio::const_buffer(asio::buffer(unsent_.front().bytes)),
                        [this, self = shared_from_this()](NetError error, std::size_t) {
                          if (error) return;
                          unsent_bytes_ -= unsent_.front().bytes.size();
                          unsent_.pop_front();
                          write();
                        });
  }

  void say_goodbye() {
    socket_.async_close(websocket::close_code::normal,
                        [this, self = shared_from_this()](NetError) { drop(); });
  }

  void hang_up() override {
    if (!is_open_) return drop();
    deadline_.expires_after(duration_of(kLongestCloseSeconds));
    deadline_.async_wait([this, self = shared_from_this()](NetError) { drop(); });
    if (unsent_.empty()) say_goodbye();
  }

  void drop() override {
    bytes().close();
    deadline_.cancel();
  }

  websocket::stream<BeastStream, false> socket_;
  asio::steady_timer deadline_;
  boost::beast::flat_buffer message_;
  std::list<Unsent> unsent_;  // The first is being written.
  std::size_t unsent_bytes_ = 0;
  bool is_open_ = false;
};

}  // namespace

std::shared_ptr<Connection> open_websocket(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                           const Destination& destination) {
  auto connection = std::make_shared<WebSocketConnection>(loop, events, id, destination);
  connection->start(destination.url);
  return connection;
}

}  // namespace brainyard::swarm
