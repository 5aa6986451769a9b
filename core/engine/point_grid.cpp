#include "core/engine/point_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brainyard {

std::vector<Position3> PointGrid::points() const {
  std::vector<Position3> points;
  points.reserve(size());
  for (const Cell& cell : cells_) {
    for (const Entry& entry : cell.entries) points.push_back(entry.point);
  }
  return points;
}

PointGrid::Handle PointGrid::add(Entry entry) {
  if (free_.empty()) {
    free_.push_back(static_cast<Handle>(places_.size()));
    places_.emplace_back();
  }
  entry.handle = free_.back();
  free_.pop_back();
  put(entry);
  return entry.handle;
}

void PointGrid::move(Handle handle, const Position3& to) {
  const Place place = places_[handle];
  Entry& entry = cells_[place.cell].entries[place.index];
  entry.point = to;
  if (key_of(to) == cells_[place.cell].key) return;
  const Entry moved = entry;
  take_out(place);
  put(moved);
}

void PointGrid::remove(Handle handle) {
  take_out(places_[handle]);
  free_.push_back(handle);
}

void PointGrid::lay_out(Layout layout) {
  layout_ = layout;
  cells_a_unit_ = 1 / layout.cell_size;
  numbers_.clear();
  for (const Cell& cell : std::exchange(cells_, {})) {
    for (const Entry& entry : cell.entries) put(entry);
  }
}

void PointGrid::put(const Entry& entry) {
  const std::uint64_t key = key_of(entry.point);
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

PointGrid::Layout layout_for(const std::vector<Position3>& points) {
  if (points.empty()) return {};
  // The spread of the middle half, which a few far points do not change.
  std::array<std::pair<double, std::size_t>, 3> spreads;
  std::vector<double> values(points.size());
  for (std::size_t axis = 0; axis < spreads.size(); ++axis) {
    std::transform(points.begin(), points.end(), values.begin(),
                   [axis](const Position3& point) { return point[axis]; });
    const auto quarter = [&](std::size_t count) {
      const auto at = values.begin() + static_cast<std::ptrdiff_t>(values.size() * count / 4);
      std::nth_element(values.begin(), at, values.end());
      return *at;
    };
    spreads[axis] = {quarter(3) - quarter(1), axis};
  }
  std::stable_sort(spreads.begin(), spreads.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  const auto count = static_cast<double>(points.size());
  const double size =
      std::max(std::sqrt(16 * spreads[0].first * spreads[1].first / count), 8 * spreads[0].first / count);
  return {std::isnormal(size) ? size : 1, {spreads[0].second, spreads[1].second}};
}

}  // namespace brainyard
