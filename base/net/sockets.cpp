#include "base/net/sockets.hpp"

#include <boost/asio/ip/v6_only.hpp>

namespace brainyard {

Tcp::endpoint endpoint_of(const Address& address, const NetExecutor& executor) {
  const auto found = Tcp::resolver(executor).resolve(address.host, std::to_string(address.port),
                                                     Tcp::resolver::numeric_service);
  for (const auto& entry : found) {
    if (entry.endpoint().address().is_v4()) return entry.endpoint();
  }
  return found.begin()->endpoint();
}

Address listen_on(NetAcceptor& acceptor, const Tcp::endpoint& endpoint) {
  acceptor.open(endpoint.protocol());
  acceptor.set_option(asio::socket_base::reuse_address(true));
  if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
  acceptor.bind(endpoint);
  acceptor.listen();
  return address_of(acceptor.local_endpoint());
}

}  // namespace brainyard
