// The updates that wait for a free-running world's next tick, joined into one input that has the effect of
// applying them one after another.
#pragma once

#include <functional>

#include "core/engine/tick_input.hpp"

namespace brainyard {

class PendingChanges {
 public:
  using AgentTest = std::function<bool(AgentId)>;

  // Takes what it likes from `update`. `exists` tells whether the world has an agent now.
  void add(TickInput& update, std::uint64_t bytes, const AgentTest& exists);
  // Leaves nothing pending.
  TickInput take();

  bool empty() const { return bytes_ == 0; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  void despawn(const std::vector<AgentId>& agents, const AgentTest& exists);
  void forget(const std::vector<EntityId>& entities);
  void turn_columns_into_sets();
  void append(TickInput& update);

  TickInput joined_;
  std::vector<Assignment> shared_;  // Kept apart, since in an input they must lie side by side.
  std::uint64_t bytes_ = 0;
};

}  // namespace brainyard
