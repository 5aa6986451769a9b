// Points in a hashed grid of square cells, which finds those near a place. Adding, moving and removing one
// take constant time. The grid lies over two of the three axes, since most worlds are nearly flat.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "core/value/point.hpp"

namespace brainyard {

class PointGrid {
 public:
  using Handle = std::uint32_t;
  static constexpr Handle kNone = UINT32_MAX;

  // It decides how fast a search is, and never what it finds.
  struct Layout {
    double cell_size = 1;
    std::array<std::size_t, 2> axes{0, 1};
  };
  struct Entry {
    Position3 point{};
    std::uint64_t id = 0;
    double radius = 0;  // For its owner's use.
    Handle handle = kNone;
  };

  explicit PointGrid(Layout layout) { lay_out(layout); }

  std::size_t size() const { return places_.size() - free_.size(); }
  const Layout& layout() const { return layout_; }
  const Entry& operator[](Handle handle) const {
    return cells_[places_[handle].cell].entries[places_[handle].index];
  }
  std::vector<Position3> points() const;

  // The point must be finite.
  Handle add(Entry entry);
  void move(Handle handle, const Position3& to);
  void remove(Handle handle);
  void lay_out(Layout layout);

  // Gives `visit` the entries of each cell that may hold one within the radius, in no fixed order.
  template <class Visit>
  void for_each_cell_near(const Position3& centre, double radius, Visit visit) const {
    // A little wider, for a point whose distance was rounded down.
    const double reach = radius * (1 + 1e-9) + 1e-150;
    const double x = centre[layout_.axes[0]], y = centre[layout_.axes[1]];
    const std::uint64_t left = column_of(x - reach), right = column_of(x + reach);
    const std::uint64_t top = column_of(y - reach), bottom = column_of(y + reach);
    if ((right - left + 1) * (bottom - top + 1) > cells_.size()) {
      for (const Cell& cell : cells_) visit(std::span(cell.entries));
      return;
    }
    for (std::uint64_t across = left; across <= right; ++across) {
      for (std::uint64_t down = top; down <= bottom; ++down) {
        const auto found = numbers_.find(across << 32 | down);
        if (found != numbers_.end()) visit(std::span(cells_[found->second].entries));
      }
    }
  }

 private:
  struct Cell {
    std::uint64_t key;
    std::vector<Entry> entries;  // Never empty.
  };
  struct Place {
    std::uint32_t cell;
    std::uint32_t index;
  };

  // Far places share the outermost cells.
  std::uint64_t column_of(double coordinate) const {
    constexpr double kMiddle = 1 << 30;
    return static_cast<std::int64_t>(
        std::min(std::max(coordinate * cells_a_unit_ + kMiddle, 0.0), 2 * kMiddle));
  }
  std::uint64_t key_of(const Position3& point) const {
    return column_of(point[layout_.axes[0]]) << 32 | column_of(point[layout_.axes[1]]);
  }
  void put(const Entry& entry);
  void take_out(Place place);

  Layout layout_;
  double cells_a_unit_ = 1;
  std::vector<Place> places_;  // By handle.
  std::vector<Handle> free_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Entry>> spare_;                            // Of a few cells that were emptied.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers_;  // Of the cells, by key.
};

// The two axes along which the points spread most, with cells that hold a few points each.
PointGrid::Layout layout_for(const std::vector<Position3>& points);

}  // namespace brainyard
