#include "core/debug/watch.hpp"

#include <algorithm>

#include "core/engine/inspect.hpp"

namespace brainyard::debug {

Watch::Watch(const WorldState& world, AgentId agent) : agent_(agent), last_version_(world.library->version) {
  const Location at = world.index.find(agent);
  if (!at) return;
  last_vars_ = own_variables(world, *at.chunk, at.row);
  // The path learns from this what is running, and the first frame what has changed outside the agent.
  for (const Condition& condition : now(world).explanation.conditions) {
    for (const Read& read : condition.reading.values) {
      if (is_outside(read)) last_outside_[read.name] = read.value;
    }
  }
}

void Watch::forget_agent() {
  path_.forget_earlier_ticks();
  last_vars_ = {};
  last_frame_.reset();
  last_outside_.clear();
}

std::shared_ptr<const Frame> Watch::record(const WorldState& world, const TickInput& input,
                                           const TickReport& report) {
  const bool reloaded = last_version_ != world.library->version;
  const std::string old_version = reloaded ? std::exchange(last_version_, world.library->version) : "";
  const Location at = world.index.find(agent_);
  const bool spawned = at && is_spawned(agent_, input, report);
  if (!at) path_ = {};
  if (!at || spawned) forget_agent();
  if (!at) return nullptr;
  const bool same_vars = has_variables(world, *at.chunk, at.row, last_vars_);
  if (!path_.ran() && same_vars && !reloaded &&
      std::ranges::count(report.errors, std::optional(agent_), &TickError::agent) == 0)
    return nullptr;
  Frame frame = take_frame(world, at, path_, same_vars ? last_vars_ : own_variables(world, *at.chunk, at.row),
                           bystander_);
  add_reports(frame, report, at.chunk->program());
  frame.vars_before = std::exchange(last_vars_, frame.agent.vars);
  frame.previous = std::exchange(last_frame_, world.tick);
  frame.spawned = spawned;
  if (reloaded) frame.reloaded_from = Value::string(old_version);
  mark_outside_changes(frame);
  keep(std::make_shared<const Frame>(std::move(frame)));
  return frames_.back();
}

void Watch::mark_outside_changes(Frame& frame) {
  // An agent may look at ever new entities.
  constexpr std::size_t kMostRemembered = 16 * kMostReads;
  if (last_outside_.size() > kMostRemembered) last_outside_.clear();
  frame.outside = outside_reads(frame);
  for (OutsideRead& one : frame.outside) {
    Value& last = last_outside_.try_emplace(one.read.name, one.read.value).first->second;
    if (last != one.read.value) one.was = std::exchange(last, one.read.value);
  }
}

void Watch::begin_with(std::shared_ptr<const Frame> frame) {
  if (!frames_.empty()) return;
  last_frame_ = frame->tick;
  path_.continue_from(frame->nodes);
  keep(std::move(frame));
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
  std::shared_ptr<const Frame> frame = frame_of(world.tick);
  if (!frame) {
    Frame standing = take_frame(world, at, path_, last_vars_, bystander_);
    standing.previous = last_frame_;
    frame = std::make_shared<const Frame>(std::move(standing));
  }
  return {std::move(frame), explain(world, at, path_.reader(), bystander_)};
}

}  // namespace brainyard::debug
