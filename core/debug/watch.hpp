// One agent's recent ticks.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "core/debug/frame.hpp"

namespace brainyard::debug {

class Watch {
 public:
  static constexpr std::size_t kMostFrames = 600;
  static constexpr std::uint64_t kMostBytes = 4 << 20;

  // The agent need not exist yet.
  Watch(const WorldState& world, AgentId agent);

  AgentId agent() const { return agent_; }
  AgentPath& path() { return path_; }
  // Null unless the agent ran, or something about it changed.
  std::shared_ptr<const Frame> record(const WorldState& world, const TickInput& input,
                                      const TickReport& report);
  // Starts the history with a tick that somebody else saw.
  void begin_with(std::shared_ptr<const Frame> frame);

  Frames frames_after(TickNumber tick) const;
  // Null unless that tick made the latest frame.
  std::shared_ptr<const Frame> frame_of(TickNumber tick) const {
    return !frames_.empty() && frames_.back()->tick == tick ? frames_.back() : nullptr;
  }
  Present now(const WorldState& world);

 private:
  void keep(std::shared_ptr<const Frame> frame);
  void forget_agent();
  void mark_outside_changes(Frame& frame);

  const AgentId agent_;
  AgentPath path_;
  Bystander bystander_;
  Value last_vars_;
  std::string last_version_;
  std::optional<TickNumber> last_frame_;  // Of the agent that has the id now.
  std::map<std::string, Value> last_outside_;
  std::deque<std::shared_ptr<const Frame>> frames_;
  std::uint64_t bytes_ = 0;
};

}  // namespace brainyard::debug
