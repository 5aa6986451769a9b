// Turns hosts into addresses without blocking, and looks each one up once however many bots ask.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/net/sockets.hpp"

namespace brainyard::swarm {

class Resolver {
 public:
  // Gets the host's first IPv4 address, or else its first of any kind; or else a problem.
  using Found = std::function<void(const asio::ip::address&, const std::string& problem)>;

  explicit Resolver(asio::io_context& io) : resolver_(io) {}

  // Calls `found` later, from the loop.
  void look_up(const std::string& host, Found found);
  // Throws if the host has no address.
  void look_up_now(const std::string& host);

 private:
  using Results = Tcp::resolver::results_type;

  // Gives the problem, if there is one.
  std::string remember(const std::string& host, NetError error, const Results& results);

  Tcp::resolver resolver_;
  std::map<std::string, asio::ip::address> known_;
  std::map<std::string, std::vector<Found>> waiting_;
};

// Why a connection could not be made, or has ended.
std::string describe_socket_error(NetError error);

}  // namespace brainyard::swarm
