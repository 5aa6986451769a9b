// Paced traffic from one thread. It is encoded beforehand and decoded afterwards, so the client does the same
// small work whether it talks to brainyard or to an echo.
#pragma once

#include "tests/bench/common/skirmish.hpp"

namespace brainyard::bench {

struct TrafficShape {
  std::size_t connections = 1;
  std::size_t worlds_each = 1;
  std::size_t agents_each = 10;
  std::size_t ticks = 0;
  double hz = 0;
};

// Every world plays skirmish over Protobuf. A connection sends all its worlds' ticks together, as a game
// server's frame would, and the connections are spread evenly over the period. None waits for its replies.
class Traffic {
 public:
  explicit Traffic(const TrafficShape& shape);

  // Both give the round trip of every world's every tick, in nanoseconds.
  std::vector<double> play_against_server(std::uint16_t port) const;
  std::vector<double> play_against_echo() const;

 private:
  // What one connection sends.
  struct Script {
    std::string opening;  // Opens each world, and spawns its agents.
    std::vector<std::string> ticks;
    std::string closing;
  };
  class Link;

  std::vector<double> play(std::uint16_t port, std::string_view greeting, std::vector<Link>& links) const;

  TrafficShape shape_;
  Skirmish skirmish_;
  std::vector<Script> scripts_;
};

}  // namespace brainyard::bench
