#include "core/engine/packed_grid.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace brainyard {
namespace {

// As std::nth_element, which would move the things themselves many times over.
void split_at_middle(std::span<Thing> things, std::size_t axis) {
  std::vector<double> along(things.size());
  std::ranges::transform(things, along.begin(), [axis](const Thing& thing) { return thing.point[axis]; });
  const auto middle = along.begin() + std::ssize(along) / 2;
  std::nth_element(along.begin(), middle, along.end());
  const auto rest = std::partition(things.begin(), things.end(),
                                   [&](const Thing& thing) { return thing.point[axis] < *middle; });
  std::partition(rest, things.end(), [&](const Thing& thing) { return thing.point[axis] == *middle; });
}

}  // namespace

void PackedGrid::lay_out(const Spread& spread, std::size_t count, double cell_size) {
  const auto things = static_cast<double>(count);
  const auto [longer, shorter] = spread.lengths;
  if (cell_size == 0) cell_size = std::max(std::sqrt(2 * longer * shorter / things), 2 * longer / things);
  layout_ = {std::isnormal(cell_size) ? cell_size : 1, spread.axes};
  const auto cells_for = [&](double length) {
    return std::bit_ceil(static_cast<std::size_t>(std::min(length / layout_.cell_size() + 3, things)));
  };
  width_ = cells_for(longer);
  height_ = cells_for(shorter);
  while (width_ * height_ > 4 * count) (width_ > height_ ? width_ : height_) /= 2;
}

// A counting sort.
void PackedGrid::fill(std::span<const Thing> all, std::span<const std::uint32_t> chosen, double cell_size) {
  if (things_.capacity() > kCrowd + 4 * chosen.size()) *this = {};
  things_.resize(chosen.size());
  boxes_.clear();
  if (chosen.empty()) return;
  lay_out(spread_of(chosen.size(), [&](std::size_t at) { return all[chosen[at]].point; }), chosen.size(),
          cell_size);
  starts_.assign(width_ * height_ + 2, 0);
  cells_.resize(chosen.size());
  std::uint32_t fullest = 0;
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    const auto [across, down] = layout_.cell_of(all[chosen[at]].point);
    cells_[at] = static_cast<std::uint32_t>((down & (height_ - 1)) * width_ + (across & (width_ - 1)));
    fullest = std::max(fullest, ++starts_[cells_[at] + 2]);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t& cell : cells_) cell = starts_[cell + 1]++;
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    constexpr std::size_t kAhead = 16;
    __builtin_prefetch(&things_[cells_[std::min(at + kAhead, chosen.size() - 1)]], 1);
    things_[cells_[at]] = all[chosen[at]];
  }
  for (std::size_t cell = 0; fullest > kCrowd && cell < width_ * height_; ++cell) {
    if (starts_[cell + 1] - starts_[cell] > kCrowd) add_box(starts_[cell], starts_[cell + 1]);
  }
}

void PackedGrid::prefetch_cells(const Position3& centre) const {
  asm volatile("");  // GCC drops a call to a function that does nothing but prefetch.
  const GridLayout::Cell cell = layout_.cell_of(centre);
  for (std::uint32_t row = 0; row < 3; ++row) __builtin_prefetch(start_beside(cell, row));
}

// A fixed number, since a loop of the right length would end in a missed guess.
void PackedGrid::prefetch_things(const Position3& centre) const {
  asm volatile("");
  const GridLayout::Cell cell = layout_.cell_of(centre);
  for (std::uint32_t row = 0; row < 3; ++row) {
    const auto first = reinterpret_cast<std::uintptr_t>(things_.data() + *start_beside(cell, row));
#pragma GCC unroll 4
    for (std::size_t at = 0; at < 4; ++at)
      __builtin_prefetch(reinterpret_cast<const void*>(first + at * sizeof(Thing)));
  }
}

const PackedGrid::Box& PackedGrid::box_from(std::uint32_t first) const {
  return *std::ranges::lower_bound(boxes_, first, {}, &Box::first);
}

void PackedGrid::add_box(std::uint32_t first, std::uint32_t end) {
  Box box{things_[first].point, things_[first].point, first, end};
  for (const Thing& thing : stretch(first, end)) {
    for (std::size_t axis = 0; axis < thing.point.size(); ++axis) {
      box.low[axis] = std::min(box.low[axis], thing.point[axis]);
      box.high[axis] = std::max(box.high[axis], thing.point[axis]);
    }
  }
  const std::size_t own = boxes_.size();
  boxes_.push_back(box);
  if (end - first <= kCrowd / 2 || box.low == box.high) return;
  const Position3 sides{box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]};
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
  const std::uint32_t middle = first + (end - first) / 2;
  split_at_middle(std::span(things_).subspan(first, end - first), axis);
  add_box(first, middle);
  boxes_[own].second_half = static_cast<std::uint32_t>(boxes_.size());
  add_box(middle, end);
}

}  // namespace brainyard
