#include "tools/arena/terrain.hpp"

#include <algorithm>
#include <numbers>
#include <queue>

namespace brainyard::arena {
namespace {

// Two cells thick, so that nobody is within arm's length of somebody behind a wall. All open ground is
// joined.
constexpr Wall kTileWalls[] = {{10, 6, 2, 8},   {8, 21, 10, 2}, {24, 4, 12, 2}, {30, 13, 4, 6},
                               {44, 10, 10, 2}, {52, 18, 2, 8}, {28, 26, 12, 2}};

// One axis of a walk along a line, from cell to cell.
struct AxisCrossing {
  AxisCrossing(double from, double to)
      : cell(static_cast<int>(from)), last(static_cast<int>(to)), step(to < from ? -1 : 1) {
    if (cell == last) return;
    gap = 1 / std::abs(to - from);
    next = (step > 0 ? cell + 1 - from : from - cell) * gap;
  }

  void cross() {
    cell += step;
    next = cell == last ? HUGE_VAL : next + gap;
  }

  int cell;
  int last;
  int step;
  double gap = 0;
  double next = HUGE_VAL;  // The share of the line at which it enters the next cell.
};

}  // namespace

Terrain::Terrain(int tiles)
    : width_(tiles * kTileWidth),
      height_(tiles * kTileHeight),
      blocked_(width_ * height_),
      visits_(blocked_.size()) {
  for (int tile = 0; tile < tiles * tiles; ++tile) {
    for (Wall wall : kTileWalls) {
      wall.x += tile % tiles * kTileWidth;
      wall.y += tile / tiles * kTileHeight;
      walls_.push_back(wall);
      for (int y = wall.y; y < wall.y + wall.height; ++y)
        std::fill_n(&blocked_[y * width_ + wall.x], wall.width, 1);
    }
  }
}

bool Terrain::is_open(Point place) const {
  return place.x >= 0 && place.y >= 0 && place.x < width_ && place.y < height_ &&
         blocked_[cell_of(place)] == 0;
}

bool Terrain::is_clear(Point from, Point to) const {
  constexpr double kGraze = 1e-6;
  if (!is_open(from) || !is_open(to)) return false;
  AxisCrossing x(from.x, to.x), y(from.y, to.y);
  while (x.cell != x.last || y.cell != y.last) {
    // A line through a corner touches the cells on both sides of it.
    if (std::abs(x.next - y.next) < kGraze &&
        (is_blocked(x.cell + x.step, y.cell) || is_blocked(x.cell, y.cell + y.step)))
      return false;
    (x.next < y.next ? x : y).cross();
    if (is_blocked(x.cell, y.cell)) return false;
  }
  return true;
}

Point Terrain::centre_of(int cell) const {
  const int row = cell / width_;
  return {cell % width_ + 0.5, row + 0.5};
}

// A*, with diagonal steps that cut no corner.
bool Terrain::search(int start, int goal) {
  constexpr float kDiagonal = std::numbers::sqrt2_v<float>;
  // Overrating what is left spares the search the many routes of equal length over open ground.
  constexpr float kHaste = 1.1F;
  using Candidate = std::pair<float, int>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> frontier;
  visits_[start] = {++search_, 0, start};
  for (frontier.emplace(0, start); !frontier.empty();) {
    const int cell = frontier.top().second, x = cell % width_, y = cell / width_;
    frontier.pop();
    if (cell == goal) return true;
    for (int turn = 0; turn < 9; ++turn) {
      const int to_x = x + turn % 3 - 1, to_y = y + turn / 3 - 1;
      if (is_blocked(to_x, to_y) || is_blocked(to_x, y) || is_blocked(x, to_y)) continue;
      const float cost = visits_[cell].cost + (to_x != x && to_y != y ? kDiagonal : 1);
      Visit& visit = visits_[to_y * width_ + to_x];
      if (visit.search == search_ && visit.cost <= cost + 0.01F) continue;
      visit = {search_, cost, cell};
      const int across = std::abs(to_x - goal % width_), down = std::abs(to_y - goal / width_);
      const float left = std::max(across, down) + (kDiagonal - 1) * std::min(across, down);
      frontier.emplace(cost + kHaste * left, to_y * width_ + to_x);
    }
  }
  return false;
}

std::vector<Point> Terrain::find_route(Point from, Point to) {
  if (!is_open(from) || !is_open(to) || distance_between(from, to) > kLongestWalk) return {};
  if (is_clear(from, to)) return {to};
  const int start = cell_of(from);
  if (!search(start, cell_of(to))) return {};
  // Back from the goal, keeping only the places at which the way turns out of sight.
  std::vector<Point> route{to};
  Point previous = to;
  const auto pass = [&](Point place) {
    if (!is_clear(place, route.back())) route.push_back(previous);
    previous = place;
  };
  for (int cell = cell_of(to); cell != start; cell = visits_[cell].parent) pass(centre_of(cell));
  pass(centre_of(start));
  pass(from);
  return route;
}

}  // namespace brainyard::arena
