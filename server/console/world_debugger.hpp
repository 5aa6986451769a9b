// All that is being watched in one world. Whoever has the world may use it between ticks.
#pragma once

#include <map>
#include <stdexcept>

#include "server/console/pass_probe.hpp"
#include "server/console/watch.hpp"

namespace brainyard::console {

// A world has as many watches, breakpoints or crowd counts as it takes.
class DebuggerFull : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class WorldDebugger final : public WorldProbe {
 public:
  static constexpr Duration kPatience = std::chrono::seconds(30);
  static constexpr std::size_t kMostWatches = 32;
  static constexpr std::size_t kMostBreakpoints = 16;
  static constexpr std::size_t kMostCrowds = 32;

  // Every Worker that ticks the world must have an index below `workers`.
  WorldDebugger(const WorldState& world, std::size_t workers) : world_(world), passes_(workers) {}

  // Each starts one, or finds it and keeps it from lapsing.
  Watch& watch(AgentId agent, Instant now);
  Crowd& crowd(const std::string& tree, Instant now);
  // The world's version must have the node, unless has_breakpoint().
  Breakpoint& breakpoint(const BreakpointPlace& place, Instant now);
  bool has_watch(AgentId agent) const { return watches_.contains(agent); }
  bool has_breakpoint(const BreakpointPlace& place) const { return breakpoints_.contains(place); }

  ChunkProbe* begin(ChunkRun& run) override;
  // False once everything has lapsed.
  bool after_tick(const TickReport& report, Instant now);

 private:
  template <class Thing>
  struct Lease {
    std::unique_ptr<Thing> thing;
    Instant ends;
  };

  void drop_lapsed(Instant now);
  void make_room_for_breakpoint();

  const WorldState& world_;
  std::vector<std::unique_ptr<PassProbe>> passes_;  // By worker.
  std::map<AgentId, Lease<Watch>> watches_;
  std::map<std::string, Lease<Crowd>> crowds_;
  std::map<BreakpointPlace, Lease<Breakpoint>> breakpoints_;
};

}  // namespace brainyard::console
