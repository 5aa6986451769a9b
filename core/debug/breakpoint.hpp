// Catches the first tick in which any agent enters a node, or ends it in a given way.
#pragma once

#include <compare>
#include <unordered_map>

#include "core/debug/frame.hpp"

namespace brainyard::debug {

struct BreakpointPlace {
  std::string tree;
  NodeIndex node = 0;
  Happening on = Happening::kEntered;
  std::string key;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the comparison with 0 for a pointer's.
  auto operator<=>(const BreakpointPlace&) const = default;
};

class Breakpoint {
 public:
  enum class State : std::uint8_t { kWaiting, kHit, kStale };
  // What sets it off at a point: a bit for each Happening, where kEntered is arriving there.
  using Triggers = std::uint8_t;

  // Nobody knows who will be caught, so what every agent reads must be noted. That would slow a larger tree's
  // ticks too much, and its captures have no values for the nodes before the breakpoint.
  static constexpr std::size_t kMostAgentsHeard = 2048;

  Breakpoint(const WorldState& world, const BreakpointPlace& place, std::size_t threads);

  State state() const { return state_; }
  const std::string& version() const { return version_; }
  const std::shared_ptr<const Frame>& hit() const { return hit_.frame; }
  // The hit, with its conditions as they read at the end of that tick.
  const Present& capture() const { return hit_; }

  // While a tick runs. Each thread may catch one agent.
  bool waits_in(const Program& program, std::size_t thread) const {
    return plan_ && &plan_->program() == &program && !caught_[thread];
  }
  const TreePlan& plan() const { return *plan_; }
  bool hears_everybody() const { return hears_everybody_; }
  bool has_triggers(PointIndex point) const { return triggers_[point] != 0; }
  bool triggers(PointIndex point, Happening what) const { return triggers_[point] & bit_of(what); }
  AgentPath& catch_agent(std::size_t thread, AgentId agent);

  // After each tick. True if this one hit it.
  bool settle(const WorldState& world, const TickInput& input, const TickReport& report);

 private:
  struct Caught {
    AgentId agent;
    AgentPath path;
  };

  static Triggers bit_of(Happening what) { return 1U << static_cast<unsigned>(what); }

  void note_variables(const WorldState& world);

  std::shared_ptr<const TreePlan> plan_;  // Only while it waits.
  const std::string version_;
  std::vector<Triggers> triggers_;
  std::vector<std::unique_ptr<Caught>> caught_;  // By thread.
  State state_ = State::kWaiting;
  bool hears_everybody_ = false;
  std::unordered_map<AgentId, Value> last_vars_;  // Only while it hears everybody.
  Present hit_;
};

}  // namespace brainyard::debug
