#include "core/engine/space_watchers.hpp"

#include <algorithm>
#include <cmath>

namespace brainyard {

bool SpaceWatchers::watch(AgentId agent, const Position3& centre, double radius, TickNumber tick) {
  constexpr std::size_t kMostPlaces = 16;
  constexpr double kSmallestRadius = 0x1p-10, kLargestRadius = 0x1p50;
  if (const auto old = by_agent_.find(agent); old != by_agent_.end() && old->second.tick != tick)
    forget(agent);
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

void SpaceWatchers::take_watchers_of(const Position3& point, std::vector<AgentId>& noticed) {
  const std::size_t first = noticed.size();
  for (const auto& level : levels_) {
    const PointGrid& grid = level.second;
    grid.for_each_cell_near(point, grid.cell_size(), [&](std::span<const PointGrid::Entry> places) {
      for (const PointGrid::Entry& place : places) {
        if (distance_apart(point, place.point) <= place.radius) noticed.push_back(place.id);
      }
    });
  }
  for (std::size_t at = first; at < noticed.size(); ++at) forget(noticed[at]);
}

}  // namespace brainyard
