// Follows one agent through some ticks of its world, for an operator who waits on another thread.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/threads/clock.hpp"
#include "core/engine/world.hpp"

namespace brainyard {

namespace debug {
class Watch;
}

Value traced_command(const TickOutput& output, const CommandBatch& batch, const Command& command);
// The entries that differ between two maps. A variable that has gone is listed as null.
Value changed_variables(const Value& before, const Value& now);

class AgentTrace {
 public:
  AgentTrace(AgentId agent, std::uint64_t most_ticks) : agent_(agent), most_ticks_(most_ticks) {}

  AgentId agent() const { return agent_; }

  // Before the first tick. The watch must have seen each tick by the time of record().
  void explain_with(std::shared_ptr<debug::Watch> watch) { watch_ = std::move(watch); }
  // For the world, after each tick. False once no more is wanted.
  bool record(const World& world, const TickOutput& output);
  // No more ticks will come.
  void end();

  // True once it has ended.
  bool wait(Duration longest);
  // One map for each tick, as the admin port gives it.
  std::vector<Value> ticks();

 private:
  std::vector<std::string> explain(const World& world) const;

  const AgentId agent_;
  const std::uint64_t most_ticks_;
  std::shared_ptr<debug::Watch> watch_;
  Value last_vars_;
  std::uint64_t bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Value> ticks_;
  bool ended_ = false;
};

}  // namespace brainyard
