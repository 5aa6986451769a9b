#include "core/engine/packed_grid.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace brainyard {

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
  for (std::size_t at = 0; at < chosen.size(); ++at) things_[starts_[cells_[at] + 1]++] = all[chosen[at]];
  for (std::size_t cell = 0; fullest > kCrowd && cell < width_ * height_; ++cell) {
    if (starts_[cell + 1] - starts_[cell] > kCrowd) add_box(starts_[cell], starts_[cell + 1]);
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
  std::nth_element(things_.begin() + first, things_.begin() + middle, things_.begin() + end,
                   [axis](const Thing& a, const Thing& b) { return a.point[axis] < b.point[axis]; });
  add_box(first, middle);
  boxes_[own].second_half = static_cast<std::uint32_t>(boxes_.size());
  add_box(middle, end);
}

}  // namespace brainyard
