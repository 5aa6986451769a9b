// Things in one array, sorted by their cells, so that a search reads one stretch for each row of cells. It is
// filled all at once.
//
// The table of cells wraps round in both directions, so its size follows the number of things and not how far
// apart they are. Things from elsewhere may therefore share a cell. A crowded cell is sorted further, into a
// tree of boxes, so that a search beside a crowd does not look at all of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/engine/grid_layout.hpp"

namespace brainyard {

// One cache line, so that a search which has measured its distance has what most filters ask for.
struct alignas(64) Thing {
  using Facts = std::array<std::uint64_t, 3>;

  Position3 point{};
  std::uint64_t id = 0;
  Facts facts{};             // See bits_to_carry().
  std::uint32_t handle = 0;  // ThingIndex's.
};

class PackedGrid {
 public:
  // No point within the radius has a greater squared distance, however it is rounded.
  static double squared_reach(double radius) { return radius * radius * (1 + 1e-9) + 1e-300; }

  // Takes the things that `chosen` points out. With a cell size of 0, each cell holds a few.
  void fill(std::span<const Thing> all, std::span<const std::uint32_t> chosen, double cell_size);
  // No search finds it after this.
  void strike_out(std::size_t at) { things_[at].point[0] = NAN; }

  std::span<const Thing> things() const { return things_; }
  double cell_size() const { return layout_.cell_size(); }

  // Gives `visit` stretches that between them hold each thing within the radius once. It stops, and gives
  // false, when `visit` does.
  template <class Visit>
  bool for_each_run_near(const Position3& centre, double radius, Visit& visit) const {
    if (things_.empty()) return true;
    const auto [first, last] = layout_.cells_near(centre, radius);
    const std::size_t left = first[0] & (width_ - 1);
    const std::size_t right = left + std::min<std::size_t>(last[0] - first[0] + 1, width_);
    const std::size_t rows = std::min<std::size_t>(last[1] - first[1] + 1, height_);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t* const starts = &starts_[((first[1] + row) & (height_ - 1)) * width_];
      if (!visit_cells(starts + left, starts + std::min(right, width_), centre, radius, visit)) return false;
      if (right > width_ && !visit_cells(starts, starts + (right - width_), centre, radius, visit))
        return false;
    }
    return true;
  }

  // For a search that will come soon. The second reads what the first has fetched.
  void prefetch_cells(const Position3& centre) const;
  void prefetch_things(const Position3& centre) const;

 private:
  static constexpr std::uint32_t kCrowd = 64;  // A cell with more has a tree.

  // Its first half follows it in `boxes_`.
  struct Box {
    double squared_distance_to(const Position3& point) const {
      return squared_distance(point,
                              {std::clamp(point[0], low[0], high[0]), std::clamp(point[1], low[1], high[1]),
                               std::clamp(point[2], low[2], high[2])});
    }

    Position3 low, high;
    std::uint32_t first, end;
    std::uint32_t second_half = 0;  // 0 if it is not split.
  };

  std::span<const Thing> stretch(std::uint32_t first, std::uint32_t end) const {
    return {things_.data() + first, things_.data() + end};
  }

  template <class Visit>
  bool visit_cells(const std::uint32_t* start, const std::uint32_t* end, const Position3& centre,
                   double radius, Visit& visit) const {
    if (*end - *start <= kCrowd || boxes_.empty()) [[likely]]
      return visit(stretch(*start, *end));
    for (; start != end; ++start) {
      const bool goes_on = start[1] - start[0] <= kCrowd
                               ? visit(stretch(start[0], start[1]))
                               : visit_box(box_from(start[0]), centre, squared_reach(radius), visit);
      if (!goes_on) return false;
    }
    return true;
  }

  // The nearer half first, for a visitor that stops early.
  template <class Visit>
  bool visit_box(const Box& box, const Position3& centre, double reach, Visit& visit) const {
    if (box.squared_distance_to(centre) > reach) return true;
    if (box.second_half == 0) {
      for (std::uint32_t first = box.first; first < box.end; first += kCrowd) {
        if (!visit(stretch(first, std::min(first + kCrowd, box.end)))) return false;
      }
      return true;
    }
    const Box *nearer = &box + 1, *farther = &boxes_[box.second_half];
    if (farther->squared_distance_to(centre) < nearer->squared_distance_to(centre))
      std::swap(nearer, farther);
    return visit_box(*nearer, centre, reach, visit) && visit_box(*farther, centre, reach, visit);
  }

  // Where the cell before this one starts, in this row or one of the two beside it.
  const std::uint32_t* start_beside(GridLayout::Cell cell, std::uint32_t row) const {
    return &starts_[((cell[1] + row - 1) & (height_ - 1)) * width_ + ((cell[0] - 1) & (width_ - 1))];
  }
  void lay_out(const Spread& spread, std::size_t count, double cell_size);
  const Box& box_from(std::uint32_t first) const;
  void add_box(std::uint32_t first, std::uint32_t end);

  GridLayout layout_;
  std::size_t width_ = 1, height_ = 1;  // Powers of two.
  std::vector<Thing> things_;
  std::vector<std::uint32_t> starts_;  // Of each cell's things, row by row, and then their end.
  std::vector<Box> boxes_;             // In order of `first`, the larger ahead.
  std::vector<std::uint32_t> cells_;   // Scratch: each thing's cell, and then its place.
};

}  // namespace brainyard
