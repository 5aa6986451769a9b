// Points in a hashed grid. Adding and removing one take constant time.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "core/engine/grid_layout.hpp"

namespace brainyard {

class PointGrid {
 public:
  using Handle = std::uint32_t;

  struct Entry {
    Position3 point{};
    std::uint64_t id = 0;
    // These two are for its owner's use.
    double radius = 0;
    std::uint64_t taken_at = 0;
    Handle handle = 0;
  };

  explicit PointGrid(double cell_size) : layout_(cell_size, {0, 1}) {}

  std::size_t size() const { return places_.size() - free_.size(); }
  double cell_size() const { return layout_.cell_size(); }
  // Its point must not be changed.
  Entry& operator[](Handle handle) { return cells_[places_[handle].cell].entries[places_[handle].index]; }

  // The point must be finite.
  Handle add(Entry entry);
  void remove(Handle handle);

  // Gives `visit` the entries of each cell that may hold one within the radius, in no fixed order.
  template <class Visit>
  void for_each_cell_near(const Position3& centre, double radius, Visit visit) {
    const auto [first, last] = layout_.cells_near(centre, radius);
    const std::uint64_t left = first[0], right = last[0], top = first[1], bottom = last[1];
    if ((right - left + 1) * (bottom - top + 1) > cells_.size()) {
      for (Cell& cell : cells_) visit(std::span(cell.entries));
      return;
    }
    // All are found before any is visited, so that their cache misses overlap.
    boost::container::small_vector<std::span<Entry>, 9> near;
    for (std::uint64_t across = left; across <= right; ++across) {
      for (std::uint64_t down = top; down <= bottom; ++down) {
        const auto found = numbers_.find(across << 32 | down);
        if (found != numbers_.end()) near.emplace_back(cells_[found->second].entries);
      }
    }
    for (const std::span<Entry> entries : near) {
      for (const Entry& entry : entries) __builtin_prefetch(&entry.radius);
    }
    for (const std::span<Entry> entries : near) visit(entries);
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

  void put(const Entry& entry);
  void take_out(Place place);
  void fit_axes();

  GridLayout layout_;
  std::size_t size_when_fitted_ = 0;
  std::vector<Place> places_;  // By handle.
  std::vector<Handle> free_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Entry>> spare_;                            // Of a few cells that were emptied.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers_;  // Of the cells, by key.
};

}  // namespace brainyard
