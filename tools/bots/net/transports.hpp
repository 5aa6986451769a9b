// The kinds of connection. Each starts connecting at once, and tells `events` how that goes.
#pragma once

#include <memory>

#include "tools/bots/net/destination.hpp"
#include "tools/bots/net/event_loop.hpp"

namespace brainyard::swarm {

using OpenConnection = std::shared_ptr<Connection>(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                                   const Destination& destination);

// TCP and TLS carry a stream of bytes, which the adapter's framing cuts into packets.
OpenConnection open_stream;
// These carry whole messages.
OpenConnection open_websocket;
OpenConnection open_udp;
OpenConnection open_kcp;
OpenConnection open_enet;
// This carries one question at a time. It reports an answer's bytes as they come, and then the answer.
OpenConnection open_http;

}  // namespace brainyard::swarm
