#include "core/debug/watch.hpp"

#include <algorithm>

#include "core/engine/inspect.hpp"

namespace brainyard::debug {

Watch::Watch(const WorldState& world, AgentId agent) : agent_(agent) {
  const Location at = world.index.find(agent);
  if (!at) return;
  last_vars_ = own_variables(world, *at.chunk, at.row);
  take_frame(world, at, path_, last_vars_);  // So that the path knows what is running.
}

std::shared_ptr<const Frame> Watch::record(const WorldState& world, const TickReport& report) {
  const Location at = world.index.find(agent_);
  if (!at) {
    // Another agent may take its id.
    path_ = {};
    last_vars_ = {};
    return nullptr;
  }
  const bool same_vars = has_variables(world, *at.chunk, at.row, last_vars_);
  const auto is_own = [this](const TickError& error) { return error.agent == agent_; };
  if (!path_.ran() && same_vars && std::none_of(report.errors.begin(), report.errors.end(), is_own))
    return nullptr;
  Frame frame =
      take_frame(world, at, path_, same_vars ? last_vars_ : own_variables(world, *at.chunk, at.row));
  add_reports(frame, report);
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

Present Watch::now(const WorldState& world) {
  const Location at = world.index.find(agent_);
  if (!at) return {};
  const bool just_recorded = !frames_.empty() && frames_.back()->tick == world.tick;
  std::shared_ptr<const Frame> frame =
      just_recorded ? frames_.back()
                    : std::make_shared<const Frame>(take_frame(world, at, path_, last_vars_));
  return {std::move(frame), explain(world, at, path_.reader(), bystander_)};
}

}  // namespace brainyard::debug
