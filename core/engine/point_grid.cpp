#include "core/engine/point_grid.hpp"

#include <algorithm>
#include <utility>

namespace brainyard {

PointGrid::Handle PointGrid::add(Entry entry) {
  if (free_.empty()) {
    free_.push_back(static_cast<Handle>(places_.size()));
    places_.emplace_back();
  }
  entry.handle = free_.back();
  free_.pop_back();
  put(entry);
  if (size() > 2 * size_when_fitted_) fit_axes();
  return entry.handle;
}

void PointGrid::remove(Handle handle) {
  take_out(places_[handle]);
  free_.push_back(handle);
}

void PointGrid::fit_axes() {
  constexpr std::size_t kFewestToFit = 16;
  size_when_fitted_ = std::max(size(), kFewestToFit);
  if (size() < kFewestToFit) return;
  std::vector<Position3> points;
  points.reserve(size());
  for (const Cell& cell : cells_) {
    for (const Entry& entry : cell.entries) points.push_back(entry.point);
  }
  const GridLayout::Axes axes = spread_of(points.size(), [&](std::size_t at) { return points[at]; }).axes;
  if (std::ranges::is_permutation(axes, layout_.axes())) return;
  layout_ = {cell_size(), axes};
  numbers_.clear();
  for (const Cell& cell : std::exchange(cells_, {})) {
    for (const Entry& entry : cell.entries) put(entry);
  }
}

void PointGrid::put(const Entry& entry) {
  const auto [across, down] = layout_.cell_of(entry.point);
  const std::uint64_t key = std::uint64_t{across} << 32 | down;
  const auto [number, is_new] = numbers_.try_emplace(key, static_cast<std::uint32_t>(cells_.size()));
  if (is_new) cells_.push_back({key});
  std::vector<Entry>& entries = cells_[number->second].entries;
  if (is_new && !spare_.empty()) {
    entries = std::move(spare_.back());
    spare_.pop_back();
  }
  places_[entry.handle] = {number->second, static_cast<std::uint32_t>(entries.size())};
  entries.push_back(entry);
}

// The cell's last entry fills the gap, and the last cell fills that of an emptied one.
void PointGrid::take_out(Place place) {
  constexpr std::size_t kMostSpareCells = 1024, kLargestSpareCell = 16;
  Cell& cell = cells_[place.cell];
  cell.entries[place.index] = cell.entries.back();
  places_[cell.entries.back().handle].index = place.index;
  cell.entries.pop_back();
  if (cell.entries.capacity() > kLargestSpareCell + 8 * cell.entries.size()) cell.entries.shrink_to_fit();
  if (!cell.entries.empty()) return;
  numbers_.erase(cell.key);
  if (spare_.size() < kMostSpareCells) spare_.push_back(std::move(cell.entries));
  if (&cell != &cells_.back()) {
    cell = std::move(cells_.back());
    numbers_[cell.key] = place.cell;
    for (const Entry& entry : cell.entries) places_[entry.handle].cell = place.cell;
  }
  cells_.pop_back();
}

}  // namespace brainyard
