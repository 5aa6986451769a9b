// Arithmetic and comparison on plain doubles, with no branch. One agent's evaluation and a whole queue's
// both go through here, which is why they agree.
#pragma once

#include <bit>
#include <cstdint>

#include "core/value/value.hpp"

namespace brainyard::expr {

enum class Quick : std::uint8_t {
  kNone,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kEqual,
  kNotEqual,
};

constexpr bool is_comparison(Quick op) { return op >= Quick::kLess; }

inline std::uint64_t select_bits(bool first, std::uint64_t a, std::uint64_t b) {
  return b ^ ((a ^ b) & -static_cast<std::uint64_t>(first));
}

// Whether a result of quick_arithmetic() stands. It is NaN if an operand was no plain number, and from
// 2^53 on it may have lost an integer's last digits.
inline bool is_settled(double result) { return __builtin_fabs(result) < 0x1p53; }

// Needs a size under 2^51: adding 1.5 * 2^52 then leaves no room for a fraction.
inline double small_floor(double number) {
  const double nearest = (number + 0x1.8p52) - 0x1.8p52;
  return nearest - std::bit_cast<double>(select_bits(nearest > number, std::bit_cast<std::uint64_t>(1.0), 0));
}

template <Quick kOp>
double quick_arithmetic(double a, double b) {
  if constexpr (kOp == Quick::kAdd) return a + b + 0.0;
  if constexpr (kOp == Quick::kSubtract) return a - b + 0.0;
  if constexpr (kOp == Quick::kMultiply) return a * b + 0.0;
  if constexpr (kOp == Quick::kDivide) return a / b + 0.0;
  const auto is_small = [](double number) -> unsigned { return __builtin_fabs(number) < 0x1p51; };
  [[maybe_unused]] const auto is_whole = [](double number) -> unsigned {
    return small_floor(number) == number;
  };
  const double quotient = small_floor(a / b);
  unsigned exact = is_small(a) & is_small(b) & is_small(a / b);
  if constexpr (kOp == Quick::kModulo) exact &= is_whole(a) & is_whole(b);
  const double result = (kOp == Quick::kModulo ? a - quotient * b : quotient) + 0.0;
  return std::bit_cast<double>(select_bits(exact, std::bit_cast<std::uint64_t>(result), Value::kNanBits));
}

// False, even for kNotEqual, unless both are plain numbers. Vectors of numbers give a mask.
template <Quick kOp, class Number>
auto quick_comparison(Number a, Number b) -> decltype(a < b) {
  if constexpr (kOp == Quick::kLess) return a < b;
  if constexpr (kOp == Quick::kLessOrEqual) return a <= b;
  if constexpr (kOp == Quick::kGreater) return a > b;
  if constexpr (kOp == Quick::kGreaterOrEqual) return a >= b;
  if constexpr (kOp == Quick::kEqual) return (a <= b) & (a >= b);
  return (a < b) | (a > b);
}

// Calls `visit.template operator()<op>()`, to choose the operator once outside a loop. Needs an operator.
template <class Visitor>
[[gnu::always_inline]] inline auto with_operator(Quick op, const Visitor& visit) {
  // clang-format off
  switch (op) {
    case Quick::kAdd: return visit.template operator()<Quick::kAdd>();
    case Quick::kSubtract: return visit.template operator()<Quick::kSubtract>();
    case Quick::kMultiply: return visit.template operator()<Quick::kMultiply>();
    case Quick::kDivide: return visit.template operator()<Quick::kDivide>();
    case Quick::kFloorDivide: return visit.template operator()<Quick::kFloorDivide>();
    case Quick::kModulo: return visit.template operator()<Quick::kModulo>();
    case Quick::kLess: return visit.template operator()<Quick::kLess>();
    case Quick::kLessOrEqual: return visit.template operator()<Quick::kLessOrEqual>();
    case Quick::kGreater: return visit.template operator()<Quick::kGreater>();
    case Quick::kGreaterOrEqual: return visit.template operator()<Quick::kGreaterOrEqual>();
    case Quick::kEqual: return visit.template operator()<Quick::kEqual>();
    default: return visit.template operator()<Quick::kNotEqual>();
  }
  // clang-format on
}

}  // namespace brainyard::expr
