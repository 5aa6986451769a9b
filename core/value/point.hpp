// A position, as games send one.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "core/value/value.hpp"

namespace brainyard {

using Position3 = std::array<double, 3>;

// From [x, y], [x, y, z], or a map of those. `point` must start as zeros.
inline bool read_point(const Value& value, Position3& point) {
  if (value.is_view() && !value.is_big_int() && value.shape() != Value::list_shape(4)) {
    // A map's words are its keys and numbers in turn.
    const std::size_t step = value.is_map() ? 2 : 1;
    const std::uint64_t* const words = value.view_words() + step - 1;
    point = {std::bit_cast<double>(words[0]), std::bit_cast<double>(words[step]),
             (value.shape() & 1) != 0 ? std::bit_cast<double>(words[2 * step]) : 0};
    return true;
  }
  constexpr std::string_view kAxes[] = {"x", "y", "z"};
  const std::span<const Value> items = value.as_list();
  if (items.size() > point.size()) return false;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const Value& part = axis < items.size() ? items[axis]
                        : value.is_map()    ? value.field(kAxes[axis])
                                            : Value::null();
    if (axis == 2 && part.is_null()) break;
    if (!part.is_number() && !part.is_big_int()) return false;
    point[axis] = part.to_double();
  }
  return true;
}

// Nothing unless it is a point with finite coordinates.
inline std::optional<Position3> finite_point(const Value& value) {
  Position3 point{};
  const bool read = read_point(value, point);
  return read && std::isfinite(point[0]) && std::isfinite(point[1]) && std::isfinite(point[2])
             ? std::optional(point)
             : std::nullopt;
}

inline double squared_distance(const Position3& a, const Position3& b) {
  const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return x * x + y * y + z * z;
}

inline double distance_apart(const Position3& a, const Position3& b) {
  return std::sqrt(squared_distance(a, b));
}

}  // namespace brainyard
