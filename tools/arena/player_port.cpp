#include "tools/arena/player_port.hpp"

#include <netinet/in.h>

#include <cerrno>

#include "base/log/log.hpp"

namespace brainyard::arena {
namespace {

constexpr std::uint64_t kListenerTag = UINT64_MAX - 1;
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

PlayerPort::PlayerPort(Game& game, const Address& address, std::uint64_t most_connections)
    : game_(game), address_(address), most_connections_(most_connections) {
  sockets::Endpoint endpoint = sockets::resolve(address);
  auto* place = reinterpret_cast<sockaddr*>(&endpoint.address);
  listener_.reset(::socket(place->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int on = 1;
  if (!listener_ || setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(listener_.get(), place, endpoint.size) != 0 || ::listen(listener_.get(), INT16_MAX) != 0 ||
      getsockname(listener_.get(), place, &endpoint.size) != 0) {
    const std::string cause = last_system_error();
    throw std::runtime_error(fmt::format("cannot listen for players on {}: {}", to_string(address), cause));
  }
  address_.port = ntohs(place->sa_family == AF_INET ? reinterpret_cast<sockaddr_in*>(place)->sin_port
                                                    : reinterpret_cast<sockaddr_in6*>(place)->sin6_port);
  poller_.watch(listener_.get(), kListenerTag, true, false);
}

void PlayerPort::serve_until(sockets::Clock::time_point deadline) {
  if (!std::exchange(accepting_, true)) poller_.change(listener_.get(), kListenerTag, true, false);
  do {
    for (const sockets::Readiness& ready : poller_.wait(deadline)) {
      if (ready.tag == kListenerTag) {
        accept_players();
      } else if (seats_[ready.tag].stream.is_open()) {
        ready.readable ? receive(ready.tag) : flush(ready.tag);
      }
    }
  } while (sockets::Clock::now() < deadline);
}

void PlayerPort::accept_players() {
  static LimitedLog limited(0.1, 1);
  for (int round = 0; round < 256; ++round) {
    const int descriptor = accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) {
      if (errno == EAGAIN || errno == ECONNABORTED || errno == EINTR) return;
      // The listener stays ready, so it is left alone for a while.
      limited.write(LogLevel::kWarn, "cannot accept a player: " + last_system_error());
      accepting_ = false;
      return poller_.change(listener_.get(), kListenerTag, false, false);
    }
    if (free_seats_.empty()) {
      free_seats_.push_back(seats_.size());
      seats_.emplace_back();
    }
    const std::size_t index = free_seats_.back();
    free_seats_.pop_back();
    seats_[index].stream.adopt(descriptor, poller_, index);
    seats_[index].join_by = game_.time() + kTimeToJoin;
    if (seats_.size() - free_seats_.size() <= most_connections_) continue;
    limited.write(LogLevel::kWarn,
                  fmt::format("the arena is full: its limit on file descriptors leaves room for {} players",
                              most_connections_));
    drop(index, "the arena is full");
  }
}

void PlayerPort::receive(std::size_t index) {
  Seat& seat = seats_[index];
  const std::optional<std::string_view> bytes = seat.stream.read();
  if (!bytes) return drop(index);
  std::string_view rest = seat.unread += *bytes;
  while (rest.size() >= 2) {
    const std::size_t size = PacketReader(rest).u16();
    if (size == 0 || size > kLongestRequest) return drop(index, "no request has that length");
    if (rest.size() < 2 + size) break;
    if (const std::string_view fault = answer(index, rest.substr(2, size)); !fault.empty())
      return drop(index, fault);
    rest.remove_prefix(2 + size);
  }
  seat.unread.erase(0, seat.unread.size() - rest.size());
  flush(index);
}

std::string_view PlayerPort::answer(std::size_t index, std::string_view packet) {
  Seat& seat = seats_[index];
  PacketReader fields(packet);
  const auto type = static_cast<std::uint8_t>(fields.u8());
  if (size_of_request(type) == 0) return "no request has that type";
  if (size_of_request(type) != packet.size()) return "that type of request has another length";
  const auto ask = static_cast<Ask>(type);
  const std::uint32_t sequence = fields.u32();
  ++counts_.requests;
  if ((ask == Ask::kJoin) != (seat.body == nullptr)) return "join comes first, and once";
  if (ask != Ask::kJoin) {
    const Outcome outcome = act(*seat.body, ask, sequence, fields);
    seat.stream.queue(Packet(Tell::kAnswer).u32(sequence).u8(static_cast<std::uint8_t>(outcome)).framed());
    return {};
  }
  if (fields.u8() != kProtocolVersion) return "this arena speaks version 1";
  const Body& body = *(seat.body = &game_.add_player());
  seat_of_[body.id] = index;
  ++counts_.joined;
  counts_.most_at_once = std::max<std::uint64_t>(counts_.most_at_once, seat_of_.size());
  Packet welcome(Tell::kWelcome);
  welcome.u32(sequence).u32(body.id).u16(game_.terrain().width()).u16(game_.terrain().height());
  seat.stream.queue(welcome.f32(body.at.x).f32(body.at.y).u16(shown_hp(body)).framed());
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
  std::vector<std::size_t> told;
  for (const Happening& news : happenings) {
    const auto found = news.kind == Kind::kPlayer ? seat_of_.find(news.body) : seat_of_.end();
    if (found == seat_of_.end()) continue;
    sockets::Stream& stream = seats_[found->second].stream;
    const Body& body = *seats_[found->second].body;
    if (news.type == Type::kOrderEnded)
      stream.queue(Packet(Tell::kEnded).u32(news.order).u8(static_cast<std::uint8_t>(news.outcome)).framed());
    if (news.type == Type::kHit) {
      const auto damage = static_cast<std::uint64_t>(std::min<double>(std::ceil(news.damage), UINT16_MAX));
      stream.queue(Packet(Tell::kHit).u32(news.attacker).u16(damage).u16(shown_hp(body)).framed());
    }
    if (news.type == Type::kDied) stream.queue(Packet(Tell::kDied).u32(news.attacker).framed());
    if (news.type == Type::kRespawned)
      stream.queue(Packet(Tell::kRespawned).f32(body.at.x).f32(body.at.y).u16(shown_hp(body)).framed());
    told.push_back(found->second);
  }
  for (const std::size_t index : told) flush(index);
}

void PlayerPort::send_views(std::size_t turn, std::size_t turns) {
  for (std::size_t index = turn; index < seats_.size(); index += turns) {
    Seat& seat = seats_[index];
    if (!seat.body) {
      if (seat.stream.is_open() && game_.time() > seat.join_by) drop(index, "join did not come in time");
      continue;
    }
    const std::span<const Body* const> seen = game_.in_sight_of(*seat.body, kMostInView);
    Packet view(Tell::kView);
    view.f32(seat.body->at.x).f32(seat.body->at.y).u16(shown_hp(*seat.body)).u8(seen.size());
    for (const Body* other : seen)
      view.u32(other->id)
          .u8(static_cast<std::uint8_t>(other->kind))
          .f32(other->at.x)
          .f32(other->at.y)
          .u16(shown_hp(*other));
    seat.stream.queue(view.framed());
    flush(index);
  }
}

void PlayerPort::flush(std::size_t index) {
  sockets::Stream& stream = seats_[index].stream;
  if (stream.is_open() && (!stream.flush() || stream.backlog() > kMostUnsent)) drop(index);
}

void PlayerPort::drop(std::size_t index, std::string_view reason) {
  Seat& seat = seats_[index];
  if (!reason.empty()) {
    seat.stream.queue(Packet(Tell::kGoodbye).text(reason).framed());
    seat.stream.flush();
    seat.stream.read();  // Closing with bytes unread would reset the connection.
  }
  seat.stream.close();
  seat.unread.clear();
  if (Body* body = std::exchange(seat.body, nullptr)) {
    seat_of_.erase(body->id);
    game_.remove_player(*body);
  }
  free_seats_.push_back(index);
}

}  // namespace brainyard::arena
