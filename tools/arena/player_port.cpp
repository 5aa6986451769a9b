#include "tools/arena/player_port.hpp"

#include <array>
#include <cmath>

namespace brainyard::arena {
namespace {

constexpr double kPlayerSpeed = 4;
constexpr double kPlayerDamage = 10;
constexpr std::size_t kMostInView = 8;
constexpr std::size_t kLongestRequest = 64;
constexpr std::size_t kMostUnsent = 256 << 10;
constexpr Micros kTimeToJoin = 30000000;
// An order is never 0, and a request's sequence number may be.
constexpr Order kPlayersOrder = Order{1} << 32;

// With the type and the sequence number; 0 for an unknown type.
std::size_t size_of_request(std::uint8_t type) {
  constexpr std::size_t kSizes[] = {0, 6, 13, 9, 5, 5};
  return type < std::size(kSizes) ? kSizes[type] : 0;
}

std::uint64_t shown_hp(const Body& body) { return static_cast<std::uint64_t>(std::ceil(body.hp)); }

}  // namespace

struct PlayerPort::Player {
  NetSocket socket;
  Micros join_by = 0;
  Body* body = nullptr;  // Once it has joined.
  std::array<char, 1024> room{};
  std::string unread;
  std::string unsent;
};

PlayerPort::PlayerPort(Game& game, const Address& address, std::uint64_t most_connections)
    : game_(game), address_(address), most_connections_(most_connections) {
  try {
    address_.port = listen_on(acceptor_, endpoint_of(address, events_.get_executor())).port;
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen for players on {}: {}", to_string(address), error.code().message()));
  }
  accept();
}

void PlayerPort::serve_until(Instant deadline) {
  // A game that has fallen behind still serves its players, but cannot be kept from its next round.
  const Instant latest = std::max(deadline, SteadyClock::now() + std::chrono::milliseconds(10));
  events_.run_until(deadline);
  while (SteadyClock::now() < latest && events_.poll_one() > 0) continue;
}

void PlayerPort::accept() {
  acceptor_.async_accept([this](NetError error, NetSocket socket) {
    if (error) {
      log_.write(LogLevel::kWarn, "cannot accept a player: " + error.message());
      pause_.expires_after(kAcceptPause);
      return pause_.async_wait([this](const NetError&) { accept(); });
    }
    socket.set_option(Tcp::no_delay(true), error);
    socket.non_blocking(true, error);
    players_.push_back(std::make_shared<Player>(Player{std::move(socket), game_.time() + kTimeToJoin}));
    if (++connections_ <= most_connections_) {
      receive(players_.back());
    } else {
      log_.write(LogLevel::kWarn,
                 fmt::format("the arena is full: its limit on file descriptors leaves room for {} players",
                             most_connections_));
      drop(*players_.back(), "the arena is full");
    }
    accept();
  });
}

void PlayerPort::receive(const std::shared_ptr<Player>& player) {
  player->socket.async_read_some(
      asio::buffer(player->room), [this, player](const NetError& error, std::size_t bytes) {
        if (error || !player->socket.is_open()) return drop(*player);
        player->unread.append(player->room.data(), bytes);
        if (const std::string_view fault = answer_whole_requests(*player); !fault.empty())
          return drop(*player, fault);
        flush(*player);
        receive(player);
      });
}

std::string_view PlayerPort::answer_whole_requests(Player& player) {
  std::string_view rest = player.unread;
  while (rest.size() >= 2) {
    const std::size_t size = PacketReader(rest).u16();
    if (size == 0 || size > kLongestRequest) return "no request has that length";
    if (rest.size() < 2 + size) break;
    if (const std::string_view fault = answer(player, rest.substr(2, size)); !fault.empty()) return fault;
    rest.remove_prefix(2 + size);
  }
  player.unread.erase(0, player.unread.size() - rest.size());
  return {};
}

std::string_view PlayerPort::answer(Player& player, std::string_view packet) {
  PacketReader fields(packet);
  const auto type = static_cast<std::uint8_t>(fields.u8());
  if (size_of_request(type) == 0) return "no request has that type";
  if (size_of_request(type) != packet.size()) return "that type of request has another length";
  const auto ask = static_cast<Ask>(type);
  const std::uint32_t sequence = fields.u32();
  ++counts_.requests;
  if ((ask == Ask::kJoin) != (player.body == nullptr)) return "join comes first, and once";
  if (ask != Ask::kJoin) {
    const Outcome outcome = act(*player.body, ask, sequence, fields);
    player.unsent += Packet(Tell::kAnswer).u32(sequence).u8(static_cast<std::uint8_t>(outcome)).framed();
    return {};
  }
  if (fields.u8() != kProtocolVersion) return "this arena speaks version 1";
  const Body& body = *(player.body = &game_.add_player());
  player_of_[body.id] = &player;
  ++counts_.joined;
  counts_.most_at_once = std::max<std::uint64_t>(counts_.most_at_once, player_of_.size());
  Packet welcome(Tell::kWelcome);
  welcome.u32(sequence).u32(body.id).u16(game_.terrain().width()).u16(game_.terrain().height());
  player.unsent += welcome.f32(body.at.x).f32(body.at.y).u16(shown_hp(body)).framed();
  return {};
}

Outcome PlayerPort::act(Body& body, Ask ask, std::uint32_t sequence, PacketReader& fields) {
  if (ask == Ask::kMove)
    return game_.walk_to(body, Point{fields.f32(), fields.f32()}, kPlayerSpeed, kPlayersOrder | sequence);
  if (ask == Ask::kAttack) {
    const Outcome outcome = game_.attack(body, fields.u32(), kPlayerDamage, 0);
    return outcome == Outcome::kStarted ? Outcome::kDone : outcome;
  }
  if (ask == Ask::kStop) game_.stop(body);
  return Outcome::kDone;
}

void PlayerPort::tell(std::span<const Happening> happenings) {
  using Type = Happening::Type;
  std::vector<Player*> told;
  for (const Happening& news : happenings) {
    const auto found = news.kind == Kind::kPlayer ? player_of_.find(news.body) : player_of_.end();
    if (found == player_of_.end()) continue;
    Player& player = *found->second;
    const Body& body = *player.body;
    if (news.type == Type::kOrderEnded)
      player.unsent +=
          Packet(Tell::kEnded).u32(news.order).u8(static_cast<std::uint8_t>(news.outcome)).framed();
    if (news.type == Type::kHit) {
      const auto damage = static_cast<std::uint64_t>(std::min<double>(std::ceil(news.damage), UINT16_MAX));
      player.unsent += Packet(Tell::kHit).u32(news.attacker).u16(damage).u16(shown_hp(body)).framed();
    }
    if (news.type == Type::kDied) player.unsent += Packet(Tell::kDied).u32(news.attacker).framed();
    if (news.type == Type::kRespawned)
      player.unsent += Packet(Tell::kRespawned).f32(body.at.x).f32(body.at.y).u16(shown_hp(body)).framed();
    told.push_back(found->second);
  }
  for (Player* player : told) flush(*player);
}

void PlayerPort::send_views(std::size_t turn, std::size_t turns) {
  if (turn == 0) std::erase_if(players_, [](const auto& player) { return !player->socket.is_open(); });
  for (std::size_t index = turn; index < players_.size(); index += turns) {
    Player& player = *players_[index];
    if (!player.body) {
      if (game_.time() > player.join_by) drop(player, "join did not come in time");
      continue;
    }
    const std::span<const Body* const> seen = game_.in_sight_of(*player.body, kMostInView);
    Packet view(Tell::kView);
    view.f32(player.body->at.x).f32(player.body->at.y).u16(shown_hp(*player.body)).u8(seen.size());
    for (const Body* other : seen)
      view.u32(other->id)
          .u8(static_cast<std::uint8_t>(other->kind))
          .f32(other->at.x)
          .f32(other->at.y)
          .u16(shown_hp(*other));
    player.unsent += view.framed();
    flush(player);
  }
}

// What the system does not take now goes out with the next view.
void PlayerPort::flush(Player& player) {
  NetError error;
  player.unsent.erase(0, player.socket.write_some(asio::buffer(player.unsent), error));
  if ((error && error != asio::error::would_block) || player.unsent.size() > kMostUnsent) drop(player);
}

void PlayerPort::drop(Player& player, std::string_view reason) {
  if (!player.socket.is_open()) return;
  NetError error;
  if (!reason.empty()) {
    player.unsent += Packet(Tell::kGoodbye).text(reason).framed();
    player.socket.write_some(asio::buffer(player.unsent), error);
    // Closing with bytes unread would reset the connection.
    player.unread.resize(player.socket.available(error));
    player.socket.read_some(asio::buffer(player.unread), error);
  }
  player.socket.close(error);
  --connections_;
  if (Body* body = std::exchange(player.body, nullptr)) {
    player_of_.erase(body->id);
    game_.remove_player(*body);
  }
}

}  // namespace brainyard::arena
