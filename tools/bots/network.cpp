#include "tools/bots/network.hpp"

namespace brainyard::swarm {
namespace {

OpenConnection& transport_for(std::string_view scheme) {
  if (scheme == "ws" || scheme == "wss") return open_websocket;
  if (scheme == "http" || scheme == "https") return open_http;
  if (scheme == "udp") return open_udp;
  if (scheme == "kcp") return open_kcp;
  if (scheme == "enet") return open_enet;
  return open_stream;
}

}  // namespace

void Network::open(ConnectionId id, const Destination& destination, ConnectionEvents& events) {
  connections_.emplace(id, transport_for(destination.url.scheme)(loop_, events, id, destination));
}

void Network::close(ConnectionId id) {
  if (const auto entry = connections_.extract(id)) entry.mapped()->close();
}

}  // namespace brainyard::swarm
