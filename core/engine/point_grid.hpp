// Points in a hashed grid of square cells, which finds those near a place. Adding, moving and removing one
// take constant time. The grid lies over two of the three axes, since most worlds are nearly flat.
#pragma once

#include <cstdint>
#include <unordered_map>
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
  };

  explicit PointGrid(Layout layout) : layout_(layout) {}

  std::size_t size() const { return links_.size() - free_.size(); }
  const Layout& layout() const { return layout_; }
  const Entry& operator[](Handle handle) const { return links_[handle].entry; }

  // The point must be finite.
  Handle add(const Entry& entry);
  void move(Handle handle, const Position3& to);
  void remove(Handle handle);
  void lay_out(Layout layout);

  // Calls visit(entry, distance) for each entry at most `radius` away, in no fixed order.
  template <class Visit>
  void for_each_within(const Position3& centre, double radius, Visit visit) const {
    const auto visit_cell = [&](Handle first) {
      for (Handle at = first; at != kNone; at = links_[at].next) {
        const double distance = distance_apart(centre, links_[at].entry.point);
        if (distance <= radius) visit(links_[at].entry, distance);
      }
    };
    const Range across = range_of(centre[layout_.axes[0]], radius),
                down = range_of(centre[layout_.axes[1]], radius);
    if (across.count() * down.count() > cells_.size()) {
      for (const auto& cell : cells_) visit_cell(cell.second);
      return;
    }
    for (std::uint64_t x = across.first; x <= across.last; ++x) {
      for (std::uint64_t y = down.first; y <= down.last; ++y) {
        if (const auto cell = cells_.find(x << 32 | y); cell != cells_.end()) visit_cell(cell->second);
      }
    }
  }

 private:
  struct Link {
    Entry entry;
    Handle previous = kNone;
    Handle next = kNone;
  };
  struct Range {
    std::uint64_t count() const { return last - first + 1; }

    std::uint64_t first;
    std::uint64_t last;
  };

  std::uint64_t column_of(double coordinate) const;
  Range range_of(double centre, double radius) const;
  std::uint64_t cell_of(const Position3& point) const;
  void link(Handle handle);
  void unlink(Handle handle);

  Layout layout_;
  std::vector<Link> links_;
  std::vector<Handle> free_;
  std::unordered_map<std::uint64_t, Handle> cells_;  // The first of each cell's entries.
};

// The two axes along which the points spread most, with cells that hold a few points each.
PointGrid::Layout layout_for(const std::vector<Position3>& points);

}  // namespace brainyard
