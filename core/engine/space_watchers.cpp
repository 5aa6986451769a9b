#include "core/engine/space_watchers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brainyard {

bool SpaceWatchers::watch(AgentId agent, const Position3& centre, double radius, TickNumber tick) {
  constexpr std::size_t kMostPlaces = 16;
  constexpr double kSmallestRadius = 0x1p-10, kLargestRadius = 0x1p50;
  const auto old = by_agent_.find(agent);
  if (old != by_agent_.end() && std::exchange(old->second.tick, tick) != tick) {
    // Most agents that are woken go back to sleep where they were.
    const auto& places = old->second.places;
    PointGrid* const grid = places.size() == 1 ? &levels_.at(places.front().first) : nullptr;
    if (grid && radius <= grid->cell_size() && (*grid)[places.front().second].point == centre) {
      (*grid)[places.front().second].radius = radius;
      return true;
    }
    forget(agent);
  }
  Watched& watched = by_agent_[agent];
  watched.tick = tick;
  for (const auto& [level, handle] : watched.places) {
    const PointGrid::Entry& known = levels_.at(level)[handle];
    if (known.point == centre && known.radius >= radius) return true;
  }
  if (radius > kLargestRadius || watched.places.size() == kMostPlaces) return false;
  const int level = std::ilogb(std::max(radius, kSmallestRadius)) + 1;
  PointGrid& grid = levels_.try_emplace(level, std::ldexp(1.0, level)).first->second;
  watched.places.emplace_back(level, grid.add({centre, agent, radius}));
  return true;
}

void SpaceWatchers::prefetch(std::span<const AgentId> agents) {
  found_.clear();
  for (const AgentId agent : agents) {
    if (const auto watched = by_agent_.find(agent); watched != by_agent_.end())
      found_.push_back(&watched->second);
  }
  for (const Watched* watched : found_) {
    for (const auto& [level, handle] : watched->places) __builtin_prefetch(&levels_.at(level)[handle]);
  }
}

void SpaceWatchers::forget(AgentId agent) {
  const auto watched = by_agent_.find(agent);
  if (watched == by_agent_.end()) return;
  for (const auto& [level, handle] : watched->second.places) {
    const auto grid = levels_.find(level);
    grid->second.remove(handle);
    if (grid->second.size() == 0) levels_.erase(grid);
  }
  by_agent_.erase(watched);
}

// A taken place stays, with a negative radius, for its agent to watch again at the tick's end. It goes if it
// is met in a later tick, or at once from a crowded cell, which every thing that moves there must look
// through.
void SpaceWatchers::take_watchers_of(const Position3& point, TickNumber tick, std::vector<AgentId>& noticed) {
  constexpr std::size_t kCrowd = 64;
  for (auto& level : levels_) {
    PointGrid& grid = level.second;
    grid.for_each_cell_near(point, grid.cell_size(), [&](std::span<PointGrid::Entry> places) {
      for (PointGrid::Entry& place : places) {
        if (place.radius < 0) {
          if (place.taken_at != tick) to_forget_.push_back(place.id);
        } else if (distance_apart(point, place.point) <= place.radius) {
          noticed.push_back(place.id);
          place.radius = -1;
          place.taken_at = tick;
          if (places.size() > kCrowd) to_forget_.push_back(place.id);
        }
      }
    });
  }
  for (const AgentId agent : to_forget_) forget(agent);
  to_forget_.clear();
}

}  // namespace brainyard
