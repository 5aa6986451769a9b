// How a grid of square cells lies over space. It covers two of the three axes, since most worlds are nearly
// flat. A layout decides how fast a search is, and never what it finds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/value/point.hpp"

namespace brainyard {

class GridLayout {
 public:
  using Axes = std::array<std::size_t, 2>;
  using Cell = std::array<std::uint32_t, 2>;

  GridLayout() = default;
  GridLayout(double cell_size, Axes axes)
      : cell_size_(cell_size), cells_a_unit_(1 / cell_size), axes_(axes) {}

  double cell_size() const { return cell_size_; }
  Axes axes() const { return axes_; }
  Cell cell_of(const Position3& point) const { return {step_of(point[axes_[0]]), step_of(point[axes_[1]])}; }
  // The first and last corners of the cells that may hold a point within the radius.
  std::array<Cell, 2> cells_near(const Position3& centre, double radius) const {
    // A little wider, for a point whose distance was rounded down.
    const double reach = radius * (1 + 1e-9) + 1e-150;
    const double x = centre[axes_[0]], y = centre[axes_[1]];
    return {Cell{step_of(x - reach), step_of(y - reach)}, Cell{step_of(x + reach), step_of(y + reach)}};
  }

 private:
  // Far places share the outermost cells.
  std::uint32_t step_of(double coordinate) const {
    constexpr double kMiddle = 1 << 30;
    return static_cast<std::uint32_t>(
        std::min(std::max(coordinate * cells_a_unit_ + kMiddle, 0.0), 2 * kMiddle));
  }

  double cell_size_ = 1;
  double cells_a_unit_ = 1;
  Axes axes_{0, 1};
};

// The two axes along which some points spread most. A few far points do not change it.
struct Spread {
  GridLayout::Axes axes{0, 1};
  std::array<double, 2> lengths{};  // The longer first.
};

// It sorts the sample, which must not be empty.
Spread spread_of_sample(std::span<Position3> sample);

template <class PointAt>
Spread spread_of(std::size_t count, PointAt point_at) {
  std::array<Position3, 64> sample;
  const std::size_t taken = std::min(count, sample.size());
  // Uneven steps, since points often come in rows.
  for (std::size_t at = 0; at < taken; ++at)
    sample[at] = point_at(count == taken ? at : (at * 0x9E3779B97F4A7C15 >> 32) * count >> 32);
  return taken == 0 ? Spread() : spread_of_sample({sample.data(), taken});
}

}  // namespace brainyard
