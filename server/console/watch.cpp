#include "server/console/watch.hpp"

#include <algorithm>

namespace brainyard::console {

Watch::Watch(const WorldState& world, AgentId agent) : agent_(agent) {
  if (const Location at = world.index.find(agent)) last_vars_ = take_frame(world, at, path_).agent.vars;
}

std::shared_ptr<const Frame> Watch::record(const WorldState& world, const TickReport& report) {
  const Location at = world.index.find(agent_);
  if (!at) {
    // Another agent may take its id.
    path_ = {};
    last_vars_ = {};
    return nullptr;
  }
  Frame frame = take_frame(world, at, path_);
  add_reports(frame, report);
  if (!frame.ran && frame.errors.empty() && frame.agent.vars == last_vars_) return nullptr;
  frame.vars_before = std::exchange(last_vars_, frame.agent.vars);
  keep(std::make_shared<const Frame>(std::move(frame)));
  return frames_.back();
}

void Watch::begin_with(std::shared_ptr<const Frame> frame) {
  if (frames_.empty()) keep(std::move(frame));
}

void Watch::keep(std::shared_ptr<const Frame> frame) {
  bytes_ += frame->bytes();
  frames_.push_back(std::move(frame));
  while (frames_.size() > kMostFrames || (bytes_ > kMostBytes && frames_.size() > 1)) {
    bytes_ -= frames_.front()->bytes();
    frames_.pop_front();
  }
}

Frames Watch::frames_after(TickNumber tick) const {
  const auto seen = [tick](const auto& frame) { return frame->tick <= tick; };
  return {std::partition_point(frames_.begin(), frames_.end(), seen), frames_.end()};
}

std::optional<Frame> Watch::now(const WorldState& world) {
  const Location at = world.index.find(agent_);
  if (!at) return std::nullopt;
  const bool just_recorded = !frames_.empty() && frames_.back()->tick == world.tick;
  Frame frame = just_recorded ? *frames_.back() : take_frame(world, at, path_);
  frame.explanation = explain(world, at, path_.reader(), bystander_);
  return frame;
}

}  // namespace brainyard::console
