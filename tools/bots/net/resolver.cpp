#include "tools/bots/net/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <stdexcept>

namespace brainyard::swarm {

std::string Resolver::remember(const std::string& host, NetError error, const Results& results) {
  if (error) return fmt::format("cannot resolve {}: {}", host, error.message());
  const auto is_v4 = [](const auto& entry) { return entry.endpoint().address().is_v4(); };
  const auto first_v4 = std::find_if(results.begin(), results.end(), is_v4);
  known_[host] = (first_v4 == results.end() ? results.begin() : first_v4)->endpoint().address();
  return "";
}

void Resolver::look_up_now(const std::string& host) {
  NetError error;
  const Results results = resolver_.resolve(host, "0", Tcp::resolver::numeric_service, error);
  if (const std::string problem = remember(host, error, results); !problem.empty())
    throw std::runtime_error(problem);
}

void Resolver::look_up(const std::string& host, Found found) {
  if (const auto known = known_.find(host); known != known_.end()) {
    asio::post(resolver_.get_executor(),
               [address = known->second, found = std::move(found)] { found(address, ""); });
    return;
  }
  std::vector<Found>& waiting = waiting_[host];
  waiting.push_back(std::move(found));
  if (waiting.size() > 1) return;
  resolver_.async_resolve(host, "0", Tcp::resolver::numeric_service,
                          [this, host](NetError error, const Results& results) {
                            const std::string problem = remember(host, error, results);
                            const auto address = problem.empty() ? known_[host] : asio::ip::address();
                            const auto asked = waiting_.extract(host);
                            for (const Found& one : asked.mapped()) one(address, problem);
                          });
}

std::string describe_socket_error(NetError error) {
  if (error == asio::error::eof) return "the server closed the connection";
  if (error == boost::system::errc::address_not_available)
    return error.message() + ": the local ports may be used up (net.ipv4.ip_local_port_range)";
  return error.message();
}

}  // namespace brainyard::swarm
