// One side of a KCP conversation: reliable, ordered messages over datagrams. It does no I/O and has no clock.
//
// Debian has no C library for KCP. This speaks the reference's wire format, and behaves as its fast mode
// does: no delay, a resend after two later segments were acknowledged, and no congestion window.
#pragma once

#include <boost/endian/arithmetic.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bots/net/connection.hpp"

namespace brainyard::swarm {

class Kcp {
 public:
  using Millis = std::uint32_t;  // It may wrap.

  Kcp(std::uint32_t conv, std::size_t mtu, std::size_t limit) : conv_(conv), mtu_(mtu), limit_(limit) {}

  // Throws if the message needs more fragments than other implementations take.
  void send(std::string_view message);
  // Appends the messages that the datagram completes.
  std::optional<NetFault> receive(std::string_view datagram, Millis now, std::vector<std::string>& messages);
  // The datagrams to send now: acknowledgements, new segments and resends.
  std::vector<std::string> flush(Millis now);

  // Whether everything sent has been acknowledged. Until then, flush() needs calling every few milliseconds.
  bool is_idle() const { return outgoing_.empty(); }
  std::size_t unacknowledged_bytes() const { return outgoing_bytes_; }

 private:
  // As it lies in a datagram.
  struct Header {
    boost::endian::little_uint32_t conv;
    std::uint8_t command;
    std::uint8_t fragments_left;
    boost::endian::little_uint16_t window;
    boost::endian::little_uint32_t time;
    boost::endian::little_uint32_t number;
    boost::endian::little_uint32_t next_wanted;
    boost::endian::little_uint32_t length;
  };
  static_assert(sizeof(Header) == 24);

  struct Outgoing {
    std::string bytes;
    std::uint8_t fragments_left = 0;
    bool sent = false;
    bool acknowledged = false;
    unsigned overtaken = 0;  // By so many acknowledgements of later segments, since it was last sent.
    Millis sent_at = 0;
    Millis patience = 0;
  };

  struct Incoming {
    std::string bytes;
    std::uint8_t fragments_left = 0;
  };

  void append_segment(std::vector<std::string>& datagrams, Header header, std::string_view bytes) const;
  void take_acknowledgement(const Header& header, Millis now);
  void forget_acknowledged(std::uint32_t next_wanted);
  void take_data(const Header& header, std::string_view bytes);
  std::optional<NetFault> join_fragments(std::vector<std::string>& messages);
  bool is_due(Outgoing& segment, Millis now) const;

  std::uint32_t conv_;
  std::size_t mtu_;
  std::size_t limit_;

  std::deque<Outgoing> outgoing_;
  std::uint32_t first_outgoing_ = 0;  // The number of the first of them.
  std::size_t outgoing_bytes_ = 0;
  std::size_t peer_window_ = 128;
  Millis probed_at_ = 0;
  double round_trip_ = 0;
  double round_trip_spread_ = 0;
  Millis patience_ = 200;

  std::map<std::uint32_t, Incoming> incoming_;
  std::uint32_t next_incoming_ = 0;
  std::string partial_;
  std::vector<Header> replies_;
};

}  // namespace brainyard::swarm
