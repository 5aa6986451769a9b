// KCP on a UDP connection.
#include <fmt/core.h>

#include "tools/bots/net/datagrams/kcp.hpp"
#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {
namespace {

class KcpConnection final : public Connection, private ConnectionEvents {
 public:
  KcpConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id, const Destination& destination)
      : Connection(id, events),
        kcp_(destination.conv, destination.mtu, destination.limit),
        timeout_(destination.timeout),
        timer_(loop.io()),
        udp_(open_udp(loop, *this, id, destination)) {}

  void send(std::string_view bytes, const SendOptions& /*options*/) override {
    if (kcp_.is_idle()) silent_since_ = SteadyClock::now();
    kcp_.send(bytes);
    flush();
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{10};

  Kcp::Millis now() const {
    return static_cast<Kcp::Millis>((SteadyClock::now() - start_) / std::chrono::milliseconds(1));
  }

  void opened(ConnectionId /*id*/) override {
    const auto self = shared_from_this();
    report_open();
  }

  // The acknowledgement leaves with whatever the adapter answers.
  void received(ConnectionId /*id*/, std::string_view datagram, unsigned /*channel*/) override {
    const auto self = shared_from_this();
    has_heard_ = true;
    silent_since_ = SteadyClock::now();
    std::vector<std::string> messages;
    const std::optional<NetFault> fault = kcp_.receive(datagram, now(), messages);
    for (const std::string& message : messages) report_bytes(message);
    fault ? end(*fault) : flush();
  }

  void ended(ConnectionId /*id*/, const NetFault& fault) override {
    const auto self = shared_from_this();
    end(fault);
  }

  // An idle connection has no timer, so that thousands of them cost nothing.
  void flush() {
    if (is_dropped_) return;
    for (const std::string& datagram : kcp_.flush(now())) udp_->send(datagram, {});
    if (kcp_.is_idle()) return is_closed() ? drop() : void();
    if (std::exchange(is_timed_, true)) return;
    timer_.expires_after(kInterval);
    timer_.async_wait([this, self = shared_from_this()](NetError) { ring(); });
  }

  void ring() {
    is_timed_ = false;
    const Instant time = SteadyClock::now();
    if (time > close_by_) return drop();
    if (kcp_.unacknowledged_bytes() > kMostUnsentBytes) return end(too_much_unsent());
    if (kcp_.is_idle() || seconds_in(time - silent_since_) < timeout_) return flush();
    end({has_heard_ ? kDisconnected : kCannotConnect,
         fmt::format("the server acknowledged nothing for {} s", timeout_)});
  }

  // While anything is unacknowledged, the timer keeps the connection alive.
  void hang_up() override {
    close_by_ = SteadyClock::now() + duration_of(kLongestCloseSeconds);
    flush();
  }

  void drop() override {
    is_dropped_ = true;
    udp_->close();
    timer_.cancel();
  }

  Kcp kcp_;
  double timeout_;
  asio::steady_timer timer_;
  std::shared_ptr<Connection> udp_;
  Instant start_ = SteadyClock::now();
  Instant silent_since_;
  Instant close_by_ = Instant::max();
  bool has_heard_ = false;
  bool is_timed_ = false;
  bool is_dropped_ = false;
};

}  // namespace

std::shared_ptr<Connection> open_kcp(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                     const Destination& destination) {
  return std::make_shared<KcpConnection>(loop, events, id, destination);
}

}  // namespace brainyard::swarm
