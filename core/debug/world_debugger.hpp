// The watches, breakpoints and crowd counts of one world. Use it between ticks, on the thread that has the
// world.
#pragma once

#include <map>
#include <stdexcept>

#include "core/debug/pass_probe.hpp"
#include "core/debug/watch.hpp"

namespace brainyard::debug {

// A world has as many watches, breakpoints or crowd counts as it takes.
class DebuggerFull : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class WorldDebugger final : public WorldProbe {
 public:
  static constexpr std::chrono::seconds kPatience{30};
  static constexpr std::size_t kMostWatches = 32;
  static constexpr std::size_t kMostBreakpoints = 16;
  static constexpr std::size_t kMostCrowds = 32;

  // Every Workspace that ticks the world must have an index below `threads`.
  WorldDebugger(const WorldState& world, std::size_t threads, HostClock clock)
      : world_(world), clock_(clock), passes_(threads) {}

  // Each starts one, or finds it and keeps it from lapsing.
  Watch& watch(AgentId agent, HostTime now);
  Crowd& crowd(const std::string& tree, HostTime now);
  // The world's version must have the node, unless has_breakpoint().
  Breakpoint& breakpoint(const BreakpointPlace& place, HostTime now);
  bool has_watch(AgentId agent) const { return watches_.contains(agent); }
  bool has_breakpoint(const BreakpointPlace& place) const { return breakpoints_.contains(place); }

  // Serves this watch too, beyond the limit, for as long as somebody else holds it.
  void serve(std::shared_ptr<Watch> watch) { served_.push_back(std::move(watch)); }

  ChunkProbe* begin(ChunkRun& run) override;
  void took(const Agent& at_transition) override;
  // False once everything has lapsed.
  bool after_tick(const TickInput& input, const TickReport& report, HostTime now);

 private:
  template <class Thing>
  struct Lease {
    std::unique_ptr<Thing> thing;
    HostTime ends;
  };

  void drop_lapsed(HostTime now);
  void make_room_for_breakpoint();

  const WorldState& world_;
  const HostClock clock_;
  std::vector<std::unique_ptr<PassProbe>> passes_;  // By thread.
  std::map<AgentId, Lease<Watch>> watches_;
  std::vector<std::shared_ptr<Watch>> served_;
  std::map<std::string, Lease<Crowd>> crowds_;
  std::map<BreakpointPlace, Lease<Breakpoint>> breakpoints_;
};

}  // namespace brainyard::debug
