// The latest packets of the bots that somebody is looking at. Any thread may use it.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/value/ids.hpp"

namespace brainyard::swarm {

struct LoggedPacket {
  double time = 0;
  bool sent = false;
  std::string connection;
  std::string bytes;    // The log keeps only their start.
  std::string decoded;  // Empty if no codec saw it.
  std::uint64_t size = 0;
  std::uint64_t number = 0;
};

class PacketLog {
 public:
  static constexpr std::size_t kMostBots = 32;
  static constexpr double kWatchSeconds = 30;

  // The bot's packets after that number. It also starts or prolongs the watch. Nothing if too many are
  // watched.
  std::optional<std::vector<LoggedPacket>> read(AgentId bot, std::uint64_t after);
  // The bots that were read since the last call, for their adapter to watch for kWatchSeconds more.
  std::vector<AgentId> take_wanted();
  void add(AgentId bot, LoggedPacket packet);

 private:
  struct Watched {
    std::deque<LoggedPacket> packets;
    Instant ends;
    bool is_renewed = false;
  };

  std::mutex mutex_;
  std::map<AgentId, Watched> watched_;
  std::uint64_t last_number_ = 0;
};

}  // namespace brainyard::swarm
