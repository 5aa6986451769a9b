// One agent's recent ticks.
#pragma once

#include <deque>

#include "core/debug/frame.hpp"

namespace brainyard::debug {

class Watch {
 public:
  static constexpr std::size_t kMostFrames = 600;
  static constexpr std::uint64_t kMostBytes = 4 << 20;

  // The agent need not exist yet.
  Watch(const WorldState& world, AgentId agent);

  AgentPath& path() { return path_; }
  // Null unless the agent ran, or something about it changed.
  std::shared_ptr<const Frame> record(const WorldState& world, const TickReport& report);
  // Starts the history with a tick that somebody else saw.
  void begin_with(std::shared_ptr<const Frame> frame);

  Frames frames_after(TickNumber tick) const;
  Present now(const WorldState& world);

 private:
  void keep(std::shared_ptr<const Frame> frame);

  const AgentId agent_;
  AgentPath path_;
  Bystander bystander_;
  Value last_vars_;
  std::deque<std::shared_ptr<const Frame>> frames_;
  std::uint64_t bytes_ = 0;
};

}  // namespace brainyard::debug
