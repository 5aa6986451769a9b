// The functions that ask about the agent and its world, and those that work on points.
#include <cmath>
#include <numbers>

#include "core/expr/operation.hpp"
#include "core/maths/maths.hpp"
#include "core/value/point.hpp"

namespace brainyard::expr {
namespace {

Misuse keys_of(Call& call) {
  const Value& map = call[0];
  // Lua writes an empty map as an empty list.
  if (!map.is_map() && !map.is_null() && !(map.is_list() && map.as_list().empty())) return {0, "a map"};
  std::vector<Value> keys;
  keys.reserve(map.as_map().size());
  for (const MapEntry& entry : map.as_map()) keys.push_back(entry.key);
  return call.give(Value::list(std::move(keys)));
}

struct PointOperands {
  std::array<Position3, 2> points{};
  std::array<double, 2> numbers{};
  bool has_height = false;

  Value value_of(const Position3& point) const {
    std::vector<Value> parts{from_double(point[0]), from_double(point[1])};
    if (has_height) parts.push_back(from_double(point[2]));
    return Value::list(std::move(parts));
  }
};

// Wraps a function of some points and then some numbers. As with `distance`, an unset point gives unset.
template <std::uint32_t kPoints, Value (*kFunction)(const PointOperands&, Environment&)>
Misuse of_points(Call& call) {
  PointOperands given;
  for (std::uint32_t at = 0; at < kPoints; ++at) {
    if (call[at].is_null()) return call.give(Value());
    if (!read_point(call[at], given.points[at])) return {at, kPointNeeded};
    given.has_height |= call[at].as_list().size() == 3 || !call[at].field("z").is_null();
  }
  for (std::uint32_t at = kPoints; at < call.size(); ++at) {
    const Value number = to_numeric(call[at]);
    if (number.is_null()) return {at, "a number"};
    given.numbers[at - kPoints] = number.to_double();
  }
  return call.give(kFunction(given, call.environment));
}

// From a point to itself, the direction is that of the x axis.
template <int kSign>
Value step_along(const PointOperands& given, Environment& /*environment*/) {
  const auto& [from, to] = given.points;
  const double length = distance_apart(from, to);
  Position3 point = from;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double direction = length == 0 ? (axis == 0 ? 1 : 0) : (to[axis] - from[axis]) / length;
    point[axis] += kSign * given.numbers[0] * direction;
  }
  return given.value_of(point);
}

Value on_circle(const PointOperands& given, double radius, double angle) {
  const Position3& centre = given.points[0];
  return given.value_of(
      {centre[0] + radius * maths::cos(angle), centre[1] + radius * maths::sin(angle), centre[2]});
}

Value point_around(const PointOperands& given, Environment& /*environment*/) {
  return on_circle(given, given.numbers[0], given.numbers[1]);
}

Value random_point(const PointOperands& given, Environment& environment) {
  const double radius = given.numbers[0] * std::sqrt(environment.random());
  return on_circle(given, radius, 2 * std::numbers::pi * environment.random());
}

Value angle_between(const PointOperands& given, Environment& /*environment*/) {
  const auto& [from, to] = given.points;
  return from_double(maths::atan2(to[1] - from[1], to[0] - from[0]));
}

// The numbers are the direction faced and the width of the view. A point sees itself.
Value is_in_view(const PointOperands& given, Environment& /*environment*/) {
  const auto& [from, to] = given.points;
  const auto& [facing, width] = given.numbers;
  if (from[0] == to[0] && from[1] == to[1]) return Value::boolean(true);
  const double turn = maths::atan2(to[1] - from[1], to[0] - from[0]) - facing;
  return Value::boolean(std::abs(std::remainder(turn, 2 * std::numbers::pi)) <= width / 2);
}

template <Value (Environment::*kQuestion)()>
Misuse ask_world(Call& call) {
  return call.give((call.environment.*kQuestion)());
}

}  // namespace

std::span<const Operation> world_functions() {
  using enum Asks;
  static const Operation kFunctions[] = {
      {"near", 1, 2, nullptr, Quick::kNone, false, kNear},
      {"nearest", 1, 2, nullptr, Quick::kNone, false, kNearest},
      {"count_near", 1, 2, nullptr, Quick::kNone, false, kCountNear},
      {"near_point", 2, 3, nullptr, Quick::kNone, false, kNearPoint},
      {"members", 0, 0, ask_world<&Environment::members>, Quick::kNone, false, kMembers},
      {"self", 0, 0, ask_world<&Environment::self>, Quick::kNone, false, kSelf},
      {"now", 0, 0, ask_world<&Environment::now>, Quick::kNone, false, kTime},
      {"keys", 1, 1, keys_of},
      {"toward", 3, 3, of_points<2, step_along<1>>},
      {"away_from", 3, 3, of_points<2, step_along<-1>>},
      {"around", 3, 3, of_points<1, point_around>},
      {"random_point", 2, 2, of_points<1, random_point>, Quick::kNone, true},
      {"angle", 2, 2, of_points<2, angle_between>},
      {"in_view", 4, 4, of_points<2, is_in_view>},
  };
  return kFunctions;
}

}  // namespace brainyard::expr
