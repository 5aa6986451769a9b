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
  NetError error;
  acceptor.open(endpoint.protocol(), error);
  if (error == asio::error::address_family_not_supported && endpoint.address() == asio::ip::address_v6::any())
    return listen_on(acceptor, {Tcp::v4(), endpoint.port()});
  if (error) throw boost::system::system_error(error);
  acceptor.set_option(asio::socket_base::reuse_address(true));
  if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
  acceptor.bind(endpoint);
  acceptor.listen();
  return address_of(acceptor.local_endpoint());
}

Address address_of(const Tcp::endpoint& endpoint) {
  asio::ip::address host = endpoint.address();
  if (host.is_v6() && host.to_v6().is_v4_mapped()) host = make_address_v4(asio::ip::v4_mapped, host.to_v6());
  return {host.to_string(), endpoint.port()};
}

}  // namespace brainyard
