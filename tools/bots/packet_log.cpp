#include "tools/bots/packet_log.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/value/utf8.hpp"

namespace brainyard::swarm {

std::optional<std::vector<LoggedPacket>> PacketLog::read(AgentId bot, std::uint64_t after) {
  const Instant now = SteadyClock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(watched_, [now](const auto& entry) { return entry.second.ends < now; });
  if (watched_.size() >= kMostBots && !watched_.contains(bot)) return std::nullopt;
  Watched& watch = watched_[bot];
  watch.ends = now + duration_of(kWatchSeconds);
  watch.is_renewed = true;
  std::vector<LoggedPacket> packets;
  std::copy_if(watch.packets.begin(), watch.packets.end(), std::back_inserter(packets),
               [after](const LoggedPacket& packet) { return packet.number > after; });
  return packets;
}

std::vector<AgentId> PacketLog::take_wanted() {
  const std::lock_guard lock(mutex_);
  std::vector<AgentId> wanted;
  for (auto& [bot, watch] : watched_) {
    if (std::exchange(watch.is_renewed, false)) wanted.push_back(bot);
  }
  return wanted;
}

void PacketLog::add(AgentId bot, LoggedPacket packet) {
  constexpr std::size_t kMostPackets = 200, kMostBytes = 256, kMostDecodedBytes = 4096;
  packet.size = packet.bytes.size();
  packet.bytes = packet.bytes.substr(0, kMostBytes);
  packet.decoded = repaired_utf8(shortened(packet.decoded, kMostDecodedBytes));
  const std::lock_guard lock(mutex_);
  const auto watch = watched_.find(bot);
  if (watch == watched_.end()) return;
  packet.number = ++last_number_;
  std::deque<LoggedPacket>& packets = watch->second.packets;
  if (packets.size() == kMostPackets) packets.pop_front();
  packets.push_back(std::move(packet));
}

}  // namespace brainyard::swarm
