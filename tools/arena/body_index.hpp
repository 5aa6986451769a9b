// Finds bodies by place: a grid of squares, filled afresh after each tick's movement.
#pragma once

#include <algorithm>
#include <span>

#include "tools/arena/body.hpp"

namespace brainyard::arena {

class BodyIndex {
 public:
  explicit BodyIndex(const Terrain& terrain)
      : columns_(terrain.width() / kSide), rows_(terrain.height() / kSide), starts_(columns_ * rows_ + 2) {}

  void fill(std::span<Body* const> bodies);

  // Calls visit(body, distance) for each living body within `reach`.
  template <class Visit>
  void for_each_near(Point place, double reach, const Visit& visit) const {
    const int left = square(place.x - reach, columns_), right = square(place.x + reach, columns_);
    for (int row = square(place.y - reach, rows_); row <= square(place.y + reach, rows_); ++row) {
      for (std::size_t at = starts_[row * columns_ + left]; at < starts_[row * columns_ + right + 1]; ++at) {
        const double distance = distance_between(place, entries_[at].at);
        if (distance <= reach && entries_[at].body->is_alive()) visit(*entries_[at].body, distance);
      }
    }
  }

  // Null if nobody is within `reach`.
  Body* nearest(Point place, double reach) const;

 private:
  static constexpr int kSide = 8;

  struct Entry {
    Point at;
    Body* body = nullptr;
  };

  static int square(double along, int count) {
    return std::clamp(static_cast<int>(along / kSide), 0, count - 1);
  }
  int square_of(Point place) const { return square(place.y, rows_) * columns_ + square(place.x, columns_); }

  int columns_;
  int rows_;
  std::vector<std::uint32_t> starts_;  // Of each square's entries.
  std::vector<Entry> entries_;
};

}  // namespace brainyard::arena
