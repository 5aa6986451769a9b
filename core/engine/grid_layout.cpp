#include "core/engine/grid_layout.hpp"

#include <functional>
#include <utility>

namespace brainyard {

Spread spread_of_sample(std::span<Position3> sample) {
  std::array<std::pair<double, std::size_t>, 3> lengths;
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    const auto quarter = [&](std::size_t count) {
      const auto at = sample.begin() + static_cast<std::ptrdiff_t>(sample.size() * count / 4);
      std::nth_element(sample.begin(), at, sample.end(),
                       [axis](const Position3& a, const Position3& b) { return a[axis] < b[axis]; });
      return (*at)[axis];
    };
    const double low = quarter(1);
    lengths[axis] = {std::min(2 * (quarter(3) - low), 1e100), axis};
  }
  std::sort(lengths.begin(), lengths.end(), std::greater<>());
  return {{lengths[0].second, lengths[1].second}, {lengths[0].first, lengths[1].first}};
}

}  // namespace brainyard
