// The limits on a server's worlds and on each game's connection. Times are in seconds.
#pragma once

#include <cstdint>

#include "base/settings/settings.hpp"
#include "core/limits.hpp"

namespace brainyard {

struct HostOptions {
  double linger = 300;
  double stuck_after = 10;
  double brain_log_rate = 200;  // Lines a second, from all worlds together.

  std::uint64_t frame_bytes = 64 << 20;
  std::uint64_t agents = 4000000;
  std::uint64_t worlds = 65536;
  std::uint64_t memory_bytes =
      kNoLimit;  // What all worlds store. A server takes its default from the system.

  // One world: the replies that it keeps for a client that may ask again.
  std::uint64_t kept_replies = 1024;
  std::uint64_t kept_bytes = 256 << 20;
  // One `export`: its brains are all in memory at once.
  std::uint64_t export_bytes = 256 << 20;
  // One free-running world: the updates that wait for its next tick.
  std::uint64_t update_bytes = 128 << 20;

  // One connection: past any of these, the server stops reading from it.
  std::uint64_t queued_requests = 1024;
  std::uint64_t queued_bytes = 16 << 20;
  std::uint64_t unsent_bytes = 4 << 20;

  void declare(Settings& settings);
};

}  // namespace brainyard
