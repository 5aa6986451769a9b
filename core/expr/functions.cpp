#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/expr/operation.hpp"
#include "core/maths/maths.hpp"
#include "core/value/point.hpp"

namespace brainyard::expr {
namespace {

Misuse require_numbers(const Call& call) {
  for (std::uint32_t at = 0; at < call.size(); ++at) {
    if (!call[at].is_number() && to_numeric(call[at]).is_null()) return {at, "a number"};
  }
  return {};
}

double real_operand(const Call& call, std::size_t at) {
  return call[at].is_number() ? call[at].as_number() : to_numeric(call[at]).to_double();
}

// Wraps a function whose operands must all be numbers.
template <Value (*kFunction)(const Call&)>
Misuse numeric(Call& call) {
  if (const Misuse misuse = require_numbers(call)) return misuse;
  return call.give(kFunction(call));
}

template <double (*kFunction)(double)>
Value real(const Call& call) {
  return from_double(kFunction(real_operand(call, 0)));
}

template <double (*kFunction)(double)>
Value rounded(const Call& call) {
  const Value number = to_numeric(call[0]);
  return number.is_big_int() ? number : from_double(kFunction(number.as_number()));
}

double to_degrees(double radians) { return radians * (180 / std::numbers::pi); }
double to_radians(double degrees) { return degrees * (std::numbers::pi / 180); }

Value absolute(const Call& call) {
  const Value number = to_numeric(call[0]);
  if (!number.is_big_int()) return from_double(std::fabs(number.as_number()));
  return number.as_integer() < 0 ? from_integer(-number.as_integer()) : number;
}

Value arc_tangent(const Call& call) {
  return from_double(maths::atan2(real_operand(call, 0), call.size() > 1 ? real_operand(call, 1) : 1));
}

Value logarithm(const Call& call) {
  const double x = real_operand(call, 0);
  if (call.size() == 1) return from_double(maths::log(x));
  const double base = real_operand(call, 1);
  return from_double(base == 2    ? maths::log2(x)
                     : base == 10 ? maths::log10(x)
                                  : maths::log(x) / maths::log(base));
}

bool is_below(const Value& a, const Value& b) {
  return a.is_number() && b.is_number() ? a.as_number() < b.as_number() : widen(a) < widen(b);
}

template <bool kLargest>
Value extreme(const Call& call) {
  Value best = to_numeric(call[0]);
  for (std::uint32_t at = 1; at < call.size(); ++at) {
    Value other = to_numeric(call[at]);
    if (kLargest ? is_below(best, other) : is_below(other, best)) best = std::move(other);
  }
  return best;
}

Value clamped(const Call& call) {
  const Value number = to_numeric(call[0]), lowest = to_numeric(call[1]), highest = to_numeric(call[2]);
  return is_below(number, lowest) ? lowest : is_below(highest, number) ? highest : number;
}

Misuse truncated_remainder(Call& call) {
  if (const Misuse misuse = require_numbers(call)) return misuse;
  const Value a = to_numeric(call[0]), b = to_numeric(call[1]);
  if (b.to_double() == 0) return {1, "a divisor other than 0"};
  if (a.is_integer() && b.is_integer()) return call.give(from_integer(a.as_integer() % b.as_integer()));
  return call.give(from_double(std::fmod(a.to_double(), b.to_double())));
}

Misuse exact_integer(Call& call) {
  __int128 integer = 0;
  return call.give(to_integer(call[0], integer) ? from_integer(integer) : Value());
}

Misuse number_type(Call& call) {
  static const Value kInteger = Value::string("integer"), kFloat = Value::string("float");
  return call.give(call[0].is_integer() ? kInteger : call[0].is_number() ? kFloat : Value());
}

Misuse unsigned_less(Call& call) {
  __int128 a = 0, b = 0;
  if (!to_integer(call[0], a)) return {0, "a whole number"};
  if (!to_integer(call[1], b)) return {1, "a whole number"};
  return call.give(Value::boolean(static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b)));
}

Misuse draw(Call& call) {
  if (call.size() == 0) return call.give(Value::number(call.environment.random()));
  const std::uint32_t last = call.size() - 1;
  __int128 lowest = 1, highest = 0;
  if (last > 0 && !to_integer(call[0], lowest)) return {0, "a whole number"};
  if (!to_integer(call[last], highest)) return {last, "a whole number"};
  if (highest < lowest) return {last, "a range that is not empty"};
  const double offset = call.environment.random() * static_cast<double>(highest - lowest + 1);
  return call.give(from_integer(std::min(lowest + static_cast<__int128>(offset), highest)));
}

Misuse distance_between(Call& call) {
  // The distance to something that is gone is unset, so `distance(a, b) < 5` is false, like `unset < 5`.
  if (call[0].is_null() || call[1].is_null()) return call.give(Value());
  std::array<double, 3> points[2] = {};
  for (std::uint32_t at = 0; at < 2; ++at) {
    if (!read_point(call[at], points[at])) return {at, kPointNeeded};
  }
  return call.give(Value::number(distance_apart(points[0], points[1])));
}

std::span<const Operation> all_functions() {
  static const Operation kFunctions[] = {
      {"distance", 2, 2, distance_between},
      {"len", 1, 1, find_operator("#", 1)->apply},
      {"math.abs", 1, 1, numeric<absolute>},
      {"math.acos", 1, 1, numeric<real<maths::acos>>},
      {"math.asin", 1, 1, numeric<real<maths::asin>>},
      {"math.atan", 1, 2, numeric<arc_tangent>},
      {"math.atan2", 2, 2, numeric<arc_tangent>},
      {"math.ceil", 1, 1, numeric<rounded<std::ceil>>},
      {"math.clamp", 3, 3, numeric<clamped>},
      {"math.cos", 1, 1, numeric<real<maths::cos>>},
      {"math.deg", 1, 1, numeric<real<to_degrees>>},
      {"math.exp", 1, 1, numeric<real<maths::exp>>},
      {"math.floor", 1, 1, numeric<rounded<std::floor>>},
      {"math.fmod", 2, 2, truncated_remainder},
      {"math.log", 1, 2, numeric<logarithm>},
      {"math.log10", 1, 1, numeric<real<maths::log10>>},
      {"math.max", 1, Operation::kAnyCount, numeric<extreme<true>>},
      {"math.min", 1, Operation::kAnyCount, numeric<extreme<false>>},
      {"math.modf", 1, 1, numeric<rounded<std::trunc>>},
      {"math.pow", 2, 2, find_operator("^", 2)->apply},
      {"math.rad", 1, 1, numeric<real<to_radians>>},
      {"math.random", 0, 2, draw, Quick::kNone, true},
      {"math.round", 1, 1, numeric<rounded<maths::round>>},
      {"math.sign", 1, 1, numeric<real<maths::sign>>},
      {"math.sin", 1, 1, numeric<real<maths::sin>>},
      {"math.sqrt", 1, 1, numeric<real<std::sqrt>>},
      {"math.tan", 1, 1, numeric<real<maths::tan>>},
      {"math.tointeger", 1, 1, exact_integer},
      {"math.type", 1, 1, number_type},
      {"math.ult", 2, 2, unsigned_less},
  };
  return kFunctions;
}

}  // namespace

const Operation* find_function(std::string_view name) {
  for (const std::span<const Operation> some : {all_functions(), world_functions(), response_curves()}) {
    for (const Operation& function : some) {
      if (function.name == name) return &function;
    }
  }
  return nullptr;
}

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names;
  for (const std::span<const Operation> some : {all_functions(), world_functions(), response_curves()}) {
    for (const Operation& function : some) names.push_back(function.name);
  }
  return names;
}

}  // namespace brainyard::expr
