#include "tools/bots/net/datagrams/kcp.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace brainyard::swarm {
namespace {

enum KcpCommand : std::uint8_t {
  kKcpData = 81,
  kKcpAcknowledge = 82,
  kKcpAskWindow = 83,
  kKcpTellWindow = 84
};

constexpr std::size_t kKcpWindow = 256;
constexpr std::size_t kKcpMostFragments = 127;
constexpr Kcp::Millis kKcpLeastPatience = 30, kKcpMostPatience = 5000, kKcpProbePause = 200;

// How far `a` is ahead of `b`, for numbers that wrap.
std::int32_t ahead_of(std::uint32_t a, std::uint32_t b) { return static_cast<std::int32_t>(a - b); }

}  // namespace

void Kcp::append_segment(std::vector<std::string>& datagrams, Header header, std::string_view bytes) const {
  header.conv = conv_;
  header.window = kKcpWindow;  // Messages are taken as they come, so the window never shrinks.
  header.next_wanted = next_incoming_;
  header.length = static_cast<std::uint32_t>(bytes.size());
  if (datagrams.empty() || datagrams.back().size() + sizeof header + bytes.size() > mtu_)
    datagrams.emplace_back();
  datagrams.back().append(reinterpret_cast<const char*>(&header), sizeof header).append(bytes);
}

void Kcp::send(std::string_view message) {
  const std::size_t room = mtu_ - sizeof(Header);
  const std::size_t fragments = std::max<std::size_t>((message.size() + room - 1) / room, 1);
  if (fragments > kKcpMostFragments) {
    throw std::runtime_error(fmt::format("a KCP message holds at most {} bytes, not {}",
                                         kKcpMostFragments * room, message.size()));
  }
  for (std::size_t index = 0; index < fragments; ++index) {
    outgoing_.push_back(
        {std::string(message.substr(index * room, room)), static_cast<std::uint8_t>(fragments - 1 - index)});
  }
  outgoing_bytes_ += message.size();
}

std::optional<NetFault> Kcp::receive(std::string_view datagram, Millis now,
                                     std::vector<std::string>& messages) {
  while (!datagram.empty()) {
    if (datagram.size() < sizeof(Header)) return NetFault{kMalformedFrame, "KCP: a header is cut short"};
    Header header;
    std::memcpy(&header, datagram.data(), sizeof header);
    datagram.remove_prefix(sizeof(Header));
    if (header.conv != conv_)
      return NetFault{kMalformedFrame,
                      fmt::format("KCP: a segment has conv {}, not {}", header.conv.value(), conv_)};
    if (header.length > datagram.size()) return NetFault{kMalformedFrame, "KCP: a segment is cut short"};
    if (header.command < kKcpData || header.command > kKcpTellWindow)
      return NetFault{kMalformedFrame, fmt::format("KCP: there is no command {}", header.command)};
    peer_window_ = header.window;
    if (header.command == kKcpAcknowledge) take_acknowledgement(header, now);
    if (header.command == kKcpData) take_data(header, datagram.substr(0, header.length));
    if (header.command == kKcpAskWindow) replies_.push_back({.command = kKcpTellWindow});
    forget_acknowledged(header.next_wanted);
    datagram.remove_prefix(header.length);
  }
  return join_fragments(messages);
}

// The estimate of the round trip is TCP's (RFC 6298).
void Kcp::take_acknowledgement(const Header& header, Millis now) {
  if (const double sample = ahead_of(now, header.time); sample >= 0) {
    const bool is_first = round_trip_ == 0 && round_trip_spread_ == 0;
    round_trip_spread_ =
        is_first ? sample / 2 : 0.75 * round_trip_spread_ + 0.25 * std::abs(sample - round_trip_);
    round_trip_ = is_first ? sample : 0.875 * round_trip_ + 0.125 * sample;
    patience_ = static_cast<Millis>(
        std::clamp<double>(round_trip_ + 4 * round_trip_spread_ + 10, kKcpLeastPatience, kKcpMostPatience));
  }
  const std::size_t index = header.number - first_outgoing_;
  if (index >= outgoing_.size() || !outgoing_[index].sent) return;
  outgoing_[index].acknowledged = true;
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    if (ahead_of(header.time, outgoing_[earlier].sent_at) >= 0) ++outgoing_[earlier].overtaken;
  }
}

void Kcp::forget_acknowledged(std::uint32_t next_wanted) {
  while (!outgoing_.empty() && outgoing_.front().sent &&
         (outgoing_.front().acknowledged || ahead_of(next_wanted, first_outgoing_) > 0)) {
    outgoing_bytes_ -= outgoing_.front().bytes.size();
    outgoing_.pop_front();
    ++first_outgoing_;
  }
}

// A segment that came before is acknowledged again, as the first acknowledgement may have been lost.
void Kcp::take_data(const Header& header, std::string_view bytes) {
  const std::int32_t place = ahead_of(header.number, next_incoming_);
  if (place >= static_cast<std::int32_t>(kKcpWindow)) return;
  replies_.push_back({.command = kKcpAcknowledge, .time = header.time, .number = header.number});
  if (place >= 0) incoming_.try_emplace(header.number, Incoming{std::string(bytes), header.fragments_left});
}

std::optional<NetFault> Kcp::join_fragments(std::vector<std::string>& messages) {
  while (const auto next = incoming_.extract(next_incoming_)) {
    ++next_incoming_;
    partial_ += next.mapped().bytes;
    if (partial_.size() > limit_) return over_limit(limit_);
    if (next.mapped().fragments_left == 0) messages.push_back(std::exchange(partial_, {}));
  }
  return std::nullopt;
}

bool Kcp::is_due(Outgoing& segment, Millis now) const {
  if (segment.acknowledged) return false;
  if (!segment.sent || segment.overtaken >= 2) {
    segment.patience = patience_;
    return true;
  }
  if (now - segment.sent_at < segment.patience) return false;
  segment.patience = std::min(segment.patience + segment.patience / 2, kKcpMostPatience);
  return true;
}

std::vector<std::string> Kcp::flush(Millis now) {
  std::vector<std::string> datagrams;
  if (peer_window_ == 0 && !outgoing_.empty() && now - probed_at_ >= kKcpProbePause) {
    replies_.push_back({.command = kKcpAskWindow});
    probed_at_ = now;
  }
  for (const Header& reply : replies_) append_segment(datagrams, reply, "");
  replies_.clear();
  for (std::size_t index = 0; index < std::min(outgoing_.size(), kKcpWindow); ++index) {
    Outgoing& segment = outgoing_[index];
    if (!segment.sent && index >= peer_window_) break;
    if (!is_due(segment, now)) continue;
    segment.sent = true;
    segment.sent_at = now;
    segment.overtaken = 0;
    const Header header{.command = kKcpData,
                        .fragments_left = segment.fragments_left,
                        .time = now,
                        .number = first_outgoing_ + static_cast<std::uint32_t>(index)};
    append_segment(datagrams, header, segment.bytes);
  }
  return datagrams;
}

}  // namespace brainyard::swarm
