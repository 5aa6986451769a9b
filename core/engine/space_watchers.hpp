// The places that sleeping agents have asked about, so that a change wakes only those who could notice it.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <span>
#include <vector>

#include "core/engine/point_grid.hpp"
#include "core/value/ids.hpp"

namespace brainyard {

class SpaceWatchers {
 public:
  // Replaces the places that the agent watched in earlier ticks. False if this one is too large or is one too
  // many: the agent must then stay awake.
  bool watch(AgentId agent, const Position3& centre, double radius, TickNumber tick);
  // Starts to fetch what watch() will read for these agents, so that their cache misses overlap.
  void prefetch(std::span<const AgentId> agents);
  void forget(AgentId agent);
  bool empty() const { return levels_.empty(); }
  // Adds the agents that watch the point to `noticed`. They then no longer watch that place.
  void take_watchers_of(const Position3& point, TickNumber tick, std::vector<AgentId>& noticed);

 private:
  struct Watched {
    TickNumber tick = 0;
    // Each one's level, and where it is there.
    boost::container::small_vector<std::pair<int, PointGrid::Handle>, 1> places;
  };

  // A level's radii are at most 2 to its power. Apart, one huge radius does not slow the search of the rest.
  std::map<int, PointGrid> levels_;
  boost::unordered_flat_map<AgentId, Watched> by_agent_;
  std::vector<AgentId> to_forget_;  // Scratch, as is the next.
  std::vector<const Watched*> found_;
};

}  // namespace brainyard
