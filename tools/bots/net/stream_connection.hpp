// Connections that carry a stream of bytes, which the adapter's framing cuts into packets.
#pragma once

#include <memory>

#include "base/settings/settings.hpp"
#include "tools/bots/net/connection.hpp"
#include "tools/bots/net/event_loop.hpp"

namespace brainyard::swarm {

std::shared_ptr<Connection> open_stream(EventLoop& loop, ConnectionEvents& events, ConnectionId id,
                                        const Address& address);

}  // namespace brainyard::swarm
