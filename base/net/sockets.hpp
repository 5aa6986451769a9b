// Asio's sockets and timers, for an event loop on one thread. Include it only where sockets are driven, as
// Asio is slow to compile.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/settings/settings.hpp"
#include "base/threads/clock.hpp"

namespace brainyard {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using NetExecutor = asio::io_context::executor_type;
using NetSocket = asio::basic_stream_socket<Tcp, NetExecutor>;
using NetAcceptor = asio::basic_socket_acceptor<Tcp, NetExecutor>;
using NetTimer = asio::basic_waitable_timer<SteadyClock, asio::wait_traits<SteadyClock>, NetExecutor>;
using NetError = boost::system::error_code;

// Without descriptors, accepting fails at once for as long as a client waits, so retrying needs a pause.
constexpr Duration kAcceptPause = std::chrono::milliseconds(20);

// The host's first IPv4 address, which clients are surest to try, or else its first of any kind.
// These two throw boost::system::system_error.
Tcp::endpoint endpoint_of(const Address& address, const NetExecutor& executor);
// Gives the address with the port that was chosen. "::" takes IPv4 connections too, and only those if the
// system has no IPv6.
Address listen_on(NetAcceptor& acceptor, const Tcp::endpoint& endpoint);

Address address_of(const Tcp::endpoint& endpoint);

}  // namespace brainyard
