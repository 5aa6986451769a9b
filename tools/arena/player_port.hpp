// The port that players connect to. It answers each request as it arrives, and tells players what befalls
// them.
#pragma once

#include <deque>
#include <unordered_map>

#include "base/net/stream.hpp"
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
  void serve_until(sockets::Clock::time_point deadline);
  void tell(std::span<const Happening> happenings);
  // To one of `turns` shares of the players.
  void send_views(std::size_t turn, std::size_t turns);

  const Address& address() const { return address_; }
  const PlayerCounts& counts() const { return counts_; }

 private:
  struct Seat {
    sockets::Stream stream;
    std::string unread;
    Body* body = nullptr;  // Once it has joined.
    Micros join_by = 0;
  };

  void accept_players();
  void receive(std::size_t index);
  // Gives why the player must go, or nothing.
  std::string_view answer(std::size_t index, std::string_view packet);
  Outcome act(Body& body, Ask ask, std::uint32_t sequence, PacketReader& fields);
  void flush(std::size_t index);
  void drop(std::size_t index, std::string_view reason = {});

  Game& game_;
  Address address_;
  std::uint64_t most_connections_;
  sockets::Poller poller_;
  Descriptor listener_;
  bool accepting_ = true;
  std::deque<Seat> seats_;
  std::vector<std::size_t> free_seats_;
  std::unordered_map<BodyId, std::size_t> seat_of_;
  PlayerCounts counts_;
};

}  // namespace brainyard::arena
