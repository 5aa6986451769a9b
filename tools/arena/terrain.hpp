// The arena's ground: walls on a grid of unit cells, lines of sight, and routes around the walls.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace brainyard::arena {

struct Point {
  double x = 0;
  double y = 0;
};

inline double distance_between(Point a, Point b) {
  return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

struct Wall {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

class Terrain {
 public:
  static constexpr int kTileWidth = 64;
  static constexpr int kTileHeight = 32;
  static constexpr double kLongestWalk = 128;

  // `tiles` by `tiles` copies of one pattern of walls.
  explicit Terrain(int tiles);

  int width() const { return width_; }
  int height() const { return height_; }
  const std::vector<Wall>& walls() const { return walls_; }

  // On the map, and not in a wall.
  bool is_open(Point place) const;
  // Whether one can see, or walk straight, from one place to the other.
  bool is_clear(Point from, Point to) const;
  // The places to walk straight to, last first. Empty if `to` is not open, or is too far.
  std::vector<Point> find_route(Point from, Point to);

 private:
  struct Visit {
    std::uint32_t search = 0;  // The rest is stale unless this is `search_`.
    float cost = 0;
    int parent = 0;
  };

  bool is_blocked(int x, int y) const {
    return x < 0 || y < 0 || x >= width_ || y >= height_ || blocked_[y * width_ + x] != 0;
  }
  int cell_of(Point place) const { return static_cast<int>(place.y) * width_ + static_cast<int>(place.x); }
  Point centre_of(int cell) const;
  bool search(int start, int goal);

  int width_;
  int height_;
  std::vector<Wall> walls_;
  std::vector<std::uint8_t> blocked_;
  std::vector<Visit> visits_;
  std::uint32_t search_ = 0;
};

}  // namespace brainyard::arena
