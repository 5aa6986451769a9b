// The port that players connect to. It answers each request as it arrives, and tells players what happens
// to them.
#pragma once

#include <memory>
#include <unordered_map>

#include "base/log/log.hpp"
#include "base/net/sockets.hpp"
#include "tools/arena/game.hpp"
#include "tools/arena/packets.hpp"

namespace brainyard::arena {

struct PlayerCounts {
  std::uint64_t joined = 0;
  std::uint64_t most_at_once = 0;
  std::uint64_t requests = 0;
};

class PlayerPort {
 public:
  // Throws if it cannot listen.
  PlayerPort(Game& game, const Address& address, std::uint64_t most_connections);

  // Serves whoever is ready, at least once.
  void serve_until(Instant deadline);
  void tell(std::span<const Happening> happenings);
  // To one of `turns` shares of the players.
  void send_views(std::size_t turn, std::size_t turns);

  const Address& address() const { return address_; }
  const PlayerCounts& counts() const { return counts_; }

 private:
  struct Player;

  void accept();
  void receive(const std::shared_ptr<Player>& player);
  // These two give why the player must go, or nothing.
  std::string_view answer_whole_requests(Player& player);
  std::string_view answer(Player& player, std::string_view packet);
  Outcome act(Body& body, Ask ask, std::uint32_t sequence, PacketReader& fields);
  void flush(Player& player);
  void drop(Player& player, std::string_view reason = {});

  Game& game_;
  Address address_;
  std::uint64_t most_connections_;
  asio::io_context events_{1};
  NetAcceptor acceptor_{events_.get_executor()};
  NetTimer pause_{events_.get_executor()};
  LimitedLog log_{0.1, 1};
  std::vector<std::shared_ptr<Player>> players_;  // Those that have gone stay until the next round of views.
  std::uint64_t connections_ = 0;
  std::unordered_map<BodyId, Player*> player_of_;
  PlayerCounts counts_;
};

}  // namespace brainyard::arena
