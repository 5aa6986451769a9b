#include "core/engine/point_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace brainyard {

PointGrid::Handle PointGrid::add(const Entry& entry) {
  if (free_.empty()) {
    free_.push_back(static_cast<Handle>(links_.size()));
    links_.emplace_back();
  }
  const Handle handle = free_.back();
  free_.pop_back();
  links_[handle].entry = entry;
  link(handle);
  return handle;
}

void PointGrid::move(Handle handle, const Position3& to) {
  const bool leaves_cell = cell_of(to) != cell_of(links_[handle].entry.point);
  if (leaves_cell) unlink(handle);
  links_[handle].entry.point = to;
  if (leaves_cell) link(handle);
}

void PointGrid::remove(Handle handle) {
  unlink(handle);
  free_.push_back(handle);
}

void PointGrid::lay_out(Layout layout) {
  layout_ = layout;
  for (const auto& cell : std::exchange(cells_, {})) {
    for (Handle at = cell.second; at != kNone;) link(std::exchange(at, links_[at].next));
  }
}

// Far places share the outermost cells.
std::uint64_t PointGrid::column_of(double coordinate) const {
  constexpr double kMiddle = 1 << 30;
  return static_cast<std::uint64_t>(std::clamp(coordinate / layout_.cell_size + kMiddle, 0.0, 2 * kMiddle));
}

PointGrid::Range PointGrid::range_of(double centre, double radius) const {
  // A little wider, for a point whose distance was rounded down.
  const double reach = radius * (1 + 1e-9) + 1e-150;
  return {column_of(centre - reach), column_of(centre + reach)};
}

std::uint64_t PointGrid::cell_of(const Position3& point) const {
  return column_of(point[layout_.axes[0]]) << 32 | column_of(point[layout_.axes[1]]);
}

void PointGrid::link(Handle handle) {
  Handle& first = cells_.try_emplace(cell_of(links_[handle].entry.point), kNone).first->second;
  links_[handle].previous = kNone;
  links_[handle].next = first;
  if (first != kNone) links_[first].previous = handle;
  first = handle;
}

void PointGrid::unlink(Handle handle) {
  const Link& gone = links_[handle];
  if (gone.next != kNone) links_[gone.next].previous = gone.previous;
  if (gone.previous != kNone) {
    links_[gone.previous].next = gone.next;
  } else if (gone.next != kNone) {
    cells_[cell_of(gone.entry.point)] = gone.next;
  } else {
    cells_.erase(cell_of(gone.entry.point));
  }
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
