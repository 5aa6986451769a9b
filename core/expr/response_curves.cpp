// ramp(), logistic() and curve(), which turn a measure into a score. An unset measure gives an unset score.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/expr/operation.hpp"
#include "core/maths/maths.hpp"

namespace brainyard::expr {
namespace {

template <double (*kShape)(double, double, double)>
Misuse shaped_by(Call& call) {
  if (call[0].is_null()) return call.give(Value());
  std::array<double, 3> numbers{};
  for (std::uint32_t at = 0; at < numbers.size(); ++at) {
    const Value number = to_numeric(call[at]);
    if (number.is_null()) return {at, "a number"};
    numbers[at] = number.to_double();
  }
  return call.give(from_double(kShape(numbers[0], numbers[1], numbers[2])));
}

double ramp_shape(double x, double zero_at, double one_at) {
  if (zero_at == one_at) return x >= one_at ? 1 : 0;
  return std::clamp((x - zero_at) / (one_at - zero_at), 0.0, 1.0);
}

double logistic_shape(double x, double middle, double steepness) {
  return 1 / (1 + maths::exp(steepness * (middle - x)));
}

// Operands: the measure, then x and y for each corner.
Misuse through_corners(Call& call) {
  if (call.size() % 2 == 0) return {call.size() - 1, "a y after each x"};
  for (std::uint32_t at = 1; at < call.size(); ++at) {
    if (!std::isfinite(call[at].to_double())) return {at, "a finite number"};
    if (at % 2 == 1 && at > 1 && call[at].to_double() < call[at - 2].to_double())
      return {at, "each x to be at least the one before"};
  }
  if (call[0].is_null()) return call.give(Value());
  const Value measure = to_numeric(call[0]);
  if (measure.is_null()) return {0, "a number"};
  const double x = measure.to_double();
  std::uint32_t right = 1;
  while (right < call.size() && call[right].to_double() <= x) right += 2;
  if (right == 1 || right == call.size()) return call.give(call[right == 1 ? 2 : right - 1]);
  const double share = ramp_shape(x, call[right - 2].to_double(), call[right].to_double());
  return call.give(
      from_double(call[right - 1].to_double() * (1 - share) + call[right + 1].to_double() * share));
}

}  // namespace

std::span<const Operation> response_curves() {
  static const Operation kCurves[] = {
      {"ramp", 3, 3, shaped_by<ramp_shape>},
      {"logistic", 3, 3, shaped_by<logistic_shape>},
      {"curve", 5, Operation::kAnyCount, through_corners},
  };
  return kCurves;
}

}  // namespace brainyard::expr
