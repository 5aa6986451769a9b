// ENet, by its own library. Each bot is a host with one peer, whose socket the event loop watches.
#include <enet/enet.h>
#include <fmt/core.h>

#include <boost/asio/posix/stream_descriptor.hpp>

#include "base/files/files.hpp"
#include "tools/bots/net/transports.hpp"

namespace brainyard::swarm {
namespace {

// The library fills its table of checksums on first use, without a lock.
void prepare_enet() {
  [[maybe_unused]] static const enet_uint32 once = (enet_initialize(), enet_crc32(nullptr, 0));
}

class EnetConnection final : public Connection {
 public:
  EnetConnection(EventLoop& loop, ConnectionEvents& events, ConnectionId id)
      : Connection(id, events), readiness_(loop.io()), timer_(loop.io()) {}
  ~EnetConnection() override { readiness_.release(); }

  void start(const Destination& destination, const asio::ip::address& ip, const std::string& problem) {
    if (is_closed() || !problem.empty()) return end({kCannotConnect, problem});
    if (!ip.is_v4()) return end({kCannotConnect, "ENet needs an IPv4 address"});
    prepare_enet();
    host_.reset(enet_host_create(nullptr, 1, destination.channels, 0, 0));
    if (!host_) return end({kCannotConnect, last_system_error()});
    host_->maximumPacketSize = std::max(host_->maximumPacketSize, destination.limit);
    if (destination.checksum) host_->checksum = enet_crc32;
    if (destination.compress) enet_host_compress_with_range_coder(host_.get());
    const ENetAddress server{ENET_HOST_TO_NET_32(ip.to_v4().to_uint()), destination.url.address.port};
    peer_ = enet_host_connect(host_.get(), &server, destination.channels, destination.data);
    if (!peer_) return end({kCannotConnect, "ENet is out of memory"});
    limit_ = destination.limit;
    timeout_ms_ = static_cast<enet_uint32>(std::max(destination.timeout * 1000, 1.0));
    readiness_.assign(host_->socket);
    wait();
    serve();
  }

  void send(std::string_view bytes, const SendOptions& options) override {
    if (options.channel >= peer_->channelCount) {
      throw std::runtime_error(fmt::format("there is no channel {}: the connection has {}, counted from 0",
                                           options.channel, peer_->channelCount));
    }
    if (bytes.size() > host_->maximumPacketSize) throw std::runtime_error("the packet is too long for ENet");
    ENetPacket* packet =
        enet_packet_create(bytes.data(), bytes.size(), options.reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
    if (!packet) throw std::bad_alloc();
    // It fails if the server is just leaving, which serve() will report.
    if (enet_peer_send(peer_, options.channel, packet) != 0) enet_packet_destroy(packet);
    enet_host_flush(host_.get());
    plan_service();
  }

 private:
  void wait() {
    readiness_.async_wait(asio::posix::descriptor_base::wait_read,
                          [this, self = shared_from_this()](NetError error) {
                            if (!error) serve();
                            if (!error && host_) wait();
                          });
  }

  void serve() {
    ENetEvent event{};
    while (host_) {
      if (SteadyClock::now() > close_by_) return drop();
      const int result = enet_host_service(host_.get(), &event, 0);
      if (result == 0) return plan_service();
      if (result < 0) return end({is_open_ ? kDisconnected : kCannotConnect, last_system_error()});
      take(event);
    }
  }

  void take(const ENetEvent& event) {
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
      is_open_ = true;
      enet_peer_timeout(peer_, 0, timeout_ms_, timeout_ms_);
      report_open();
    } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
      const std::unique_ptr<ENetPacket, void (*)(ENetPacket*)> packet(event.packet, enet_packet_destroy);
      if (packet->dataLength > limit_) return end(over_limit(limit_));
      report_bytes({reinterpret_cast<const char*>(packet->data), packet->dataLength}, event.channelID);
    } else if (is_open_) {
      end({kDisconnected,
           fmt::format("the server closed the connection or fell silent (data {})", event.data)});
    } else {
      end({kCannotConnect, "the server did not accept the connection"});
    }
  }

  // Resends need a prompt timer. An idle peer only pings, twice a second.
  void plan_service() {
    const bool is_idle =
        enet_list_empty(&peer_->sentReliableCommands) && enet_list_empty(&peer_->outgoingCommands);
    const Instant wanted = SteadyClock::now() + std::chrono::milliseconds(is_idle && !is_closed() ? 250 : 10);
    if (wanted >= service_at_) return;
    service_at_ = wanted;
    timer_.expires_at(wanted);
    timer_.async_wait([this, self = shared_from_this()](NetError error) {
      if (error) return;
      service_at_ = Instant::max();
      serve();
    });
  }

  void hang_up() override {
    if (!is_open_) return drop();
    close_by_ = SteadyClock::now() + duration_of(kLongestCloseSeconds);
    enet_peer_disconnect_later(peer_, 0);
    plan_service();
  }

  void drop() override {
    readiness_.release();
    timer_.cancel();
    host_.reset();
  }

  std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_{nullptr, enet_host_destroy};
  ENetPeer* peer_ = nullptr;
  asio::posix::stream_descriptor readiness_;  // The host owns the descriptor.
  asio::steady_timer timer_;
  Instant service_at_ = Instant::max();
  Instant close_by_ = Instant::max();
  std::size_t limit_ = 0;
  enet_uint32 timeout_ms_ = 0;
  bool is_open_ = false;
};

}  // namespace

std::shared_ptr<Connection> open_enet(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                      const Destination& destination) {
  auto connection = std::make_shared<EnetConnection>(loop, events, id);
  loop.resolver().look_up(destination.url.address.host,
                          [connection, destination](const asio::ip::address& ip, const std::string& problem) {
                            connection->start(destination, ip, problem);
                          });
  return connection;
}

}  // namespace brainyard::swarm
