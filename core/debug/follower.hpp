// Watches one agent of a world that the caller ticks itself, as a replay or a scenario does.
#pragma once

#include <memory>

#include "core/debug/world_debugger.hpp"
#include "core/engine/world.hpp"

namespace brainyard::debug {

class Follower {
 public:
  // It takes the place of the world's probe. `threads` is as for a WorldDebugger.
  Follower(World& world, AgentId agent, std::size_t threads = 1)
      : watch_(std::make_shared<Watch>(world.state(), agent)), threads_(threads) {
    continue_in(world);
  }

  // For a copy of the world, such as one restored from its checkpoint.
  void continue_in(World& world) {
    debugger_ = std::make_shared<WorldDebugger>(world.state(), threads_, [] { return HostTime(); });
    debugger_->serve(watch_);
    world.set_probe(debugger_);
  }

  // Null if the agent slept through the tick, or is not there.
  std::shared_ptr<const Frame> after_tick(const TickInput& input, const TickOutput& output) {
    debugger_->after_tick(input, output.report, {});
    return watch_->frame_of(output.tick);
  }

  const std::shared_ptr<Watch>& watch() const { return watch_; }

 private:
  std::shared_ptr<Watch> watch_;
  std::size_t threads_;
  std::shared_ptr<WorldDebugger> debugger_;
};

}  // namespace brainyard::debug
