#include <cmath>
#include <limits>

#include "core/expr/operation.hpp"
#include "core/maths/maths.hpp"
#include "core/value/text.hpp"

namespace brainyard::expr {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "comparisons need room for 64-bit integers");

// Each rule gives a result for two doubles, and an exact one for two integers where there is one.
struct Sum {
  static double real(double a, double b) { return a + b; }
  static bool exact(__int128 a, __int128 b, __int128& out) { return !__builtin_add_overflow(a, b, &out); }
};

struct Difference {
  static double real(double a, double b) { return a - b; }
  static bool exact(__int128 a, __int128 b, __int128& out) { return !__builtin_sub_overflow(a, b, &out); }
};

struct Product {
  static double real(double a, double b) { return a * b; }
  static bool exact(__int128 a, __int128 b, __int128& out) {
    if (std::fabs(real(static_cast<double>(a), static_cast<double>(b))) > 0x1p65) return false;
    out = a * b;
    return true;
  }
};

struct Quotient {
  static double real(double a, double b) { return a / b; }
  static bool exact(__int128 a, __int128 b, __int128& out) {
    if (b == 0 || a % b != 0) return false;
    out = a / b;
    return true;
  }
};

struct FlooredQuotient {
  static double real(double a, double b) { return std::floor(a / b); }
  static bool exact(__int128 a, __int128 b, __int128& out) {
    out = a / b - (a % b != 0 && (a < 0) != (b < 0));
    return true;
  }
};

struct Remainder {
  template <class Number>
  static Number with_sign_of(Number divisor, Number rest) {
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
  }
  static double real(double a, double b) { return with_sign_of(b, std::fmod(a, b)); }
  static bool exact(__int128 a, __int128 b, __int128& out) {
    out = with_sign_of(b, a % b);
    return true;
  }
};

struct Power {
  static double real(double a, double b) { return b == 2 ? a * a : maths::pow(a, b); }
  static bool exact(__int128 a, __int128 b, __int128& out) {
    if (b < 0 || b > 64) return false;
    for (out = 1; b > 0; --b) {
      if (!Product::exact(out, a, out)) return false;
    }
    return true;
  }
};

template <class Rule>
Value combine_numbers(const Value& a, const Value& b) {
  __int128 exact = 0;
  if (a.is_integer() && b.is_integer() && Rule::exact(a.as_integer(), b.as_integer(), exact)) {
    return from_integer(exact);
  }
  return from_double(Rule::real(a.to_double(), b.to_double()));
}

template <class Rule, bool kRefusesZero = false>
Misuse arithmetic(Call& call) {
  const Value a = to_numeric(call[0]), b = to_numeric(call[1]);
  if (a.is_null() || b.is_null()) return {a.is_null() ? 0U : 1U, "a number"};
  if (kRefusesZero && b.to_double() == 0) return {1, "a divisor other than 0"};
  return call.give(combine_numbers<Rule>(a, b));
}

Misuse negate(Call& call) {
  const Value number = to_numeric(call[0]);
  if (number.is_null()) return {0, "a number"};
  return call.give(number.is_big_int() ? from_integer(-number.as_integer())
                                       : from_double(-number.as_number()));
}

bool is_numeric(const Value& value) { return value.is_number() || value.is_big_int(); }

template <Quick kOp>
Misuse order(Call& call) {
  const Value &a = call[0], &b = call[1];
  if (a.is_null() || b.is_null()) return call.give(Value::boolean(false));
  if (is_numeric(a) && is_numeric(b)) {
    return call.give(Value::boolean(quick_comparison<kOp>(widen(a), widen(b))));
  }
  if (a.is_string() && b.is_string()) {
    return call.give(Value::boolean(quick_comparison<kOp>(a.as_string().compare(b.as_string()), 0)));
  }
  if (is_numeric(b)) return {0, "a number"};
  if (is_numeric(a)) return {1, "a number"};
  return {a.is_string() ? 1U : 0U, "two numbers or two strings"};
}

template <bool kWanted>
Misuse equality(Call& call) {
  const Value &a = call[0], &b = call[1];
  return call.give(Value::boolean((a == b && a.bits() != Value::kNanBits) == kWanted));
}

// As in Lua: zeros come in at either end, and a negative count shifts the other way.
std::uint64_t shift_left(std::uint64_t bits, __int128 count) {
  if (count <= -64 || count >= 64) return 0;
  return count >= 0 ? bits << static_cast<int>(count) : bits >> static_cast<int>(-count);
}
std::uint64_t shift_right(std::uint64_t bits, __int128 count) { return shift_left(bits, -count); }
// Only JavaScript has >>>, so it keeps JavaScript's 32 bits.
std::uint64_t shift_right_32(std::uint64_t bits, __int128 count) {
  return static_cast<std::uint32_t>(bits) >> static_cast<int>(count & 31);
}
std::uint64_t bits_in_both(std::uint64_t a, __int128 b) { return a & static_cast<std::uint64_t>(b); }
std::uint64_t bits_in_either(std::uint64_t a, __int128 b) { return a | static_cast<std::uint64_t>(b); }
std::uint64_t bits_in_one(std::uint64_t a, __int128 b) { return a ^ static_cast<std::uint64_t>(b); }
std::uint64_t bits_inverted(std::uint64_t a, __int128 /*absent*/) { return ~a; }

template <std::uint64_t (*kRule)(std::uint64_t, __int128)>
Misuse bitwise(Call& call) {
  __int128 integers[2] = {};
  for (std::uint32_t at = 0; at < call.size(); ++at) {
    if (!to_integer(call[at], integers[at])) return {at, "a whole number"};
  }
  const std::uint64_t bits = kRule(static_cast<std::uint64_t>(integers[0]), integers[1]);
  // Signed as in Lua, but an id of 2^63 or more must not turn negative.
  if (integers[0] > INT64_MAX || integers[1] > INT64_MAX) return call.give(Value::unsigned_integer(bits));
  return call.give(Value::integer(static_cast<std::int64_t>(bits)));
}

Misuse concatenate(Call& call) {
  std::string text;
  for (std::uint32_t at = 0; at < call.size(); ++at) {
    if (is_numeric(call[at])) {
      append_number(text, call[at]);
    } else if (call[at].is_string()) {
      text += call[at].as_string();
    } else {
      return {at, "a string or a number"};
    }
    if (text.size() > kMostStringBytes) return {at, "its result to fit in 1 MiB"};
  }
  return call.give(Value::string(text));
}

Misuse size_of(Call& call) {
  const Value& value = call[0];
  if (!value.is_list() && !value.is_string() && !value.is_map()) return {0, "a list, a map or a string"};
  return call.give(
      Value::unsigned_integer(value.as_list().size() + value.as_string().size() + value.as_map().size()));
}

Misuse make_list(Call& call) {
  std::vector<Value> items;
  items.reserve(call.size());
  for (const Value* item : call.operands) items.push_back(*item);
  return call.give(Value::list(std::move(items)));
}

Misuse make_map(Call& call) {
  std::vector<MapEntry> entries;
  for (std::uint32_t at = 0; at < call.size(); at += 2) {
    if (!call[at + 1].is_null()) entries.push_back({call[at], call[at + 1]});
  }
  return call.give(Value::map(std::move(entries)));
}

constexpr Operation kOperators[] = {
    {"+", 2, 2, arithmetic<Sum>, Quick::kAdd},
    {"-", 2, 2, arithmetic<Difference>, Quick::kSubtract},
    {"*", 2, 2, arithmetic<Product>, Quick::kMultiply},
    {"/", 2, 2, arithmetic<Quotient>, Quick::kDivide},
    {"//", 2, 2, arithmetic<FlooredQuotient, true>, Quick::kFloorDivide},
    {"%", 2, 2, arithmetic<Remainder, true>, Quick::kModulo},
    {"^", 2, 2, arithmetic<Power>},
    {"<", 2, 2, order<Quick::kLess>, Quick::kLess},
    {"<=", 2, 2, order<Quick::kLessOrEqual>, Quick::kLessOrEqual},
    {">", 2, 2, order<Quick::kGreater>, Quick::kGreater},
    {">=", 2, 2, order<Quick::kGreaterOrEqual>, Quick::kGreaterOrEqual},
    {"==", 2, 2, equality<true>, Quick::kEqual},
    {"~=", 2, 2, equality<false>, Quick::kNotEqual},
    {"&", 2, 2, bitwise<bits_in_both>},
    {"|", 2, 2, bitwise<bits_in_either>},
    {"~", 2, 2, bitwise<bits_in_one>},
    {"<<", 2, 2, bitwise<shift_left>},
    {">>", 2, 2, bitwise<shift_right>},
    {">>>", 2, 2, bitwise<shift_right_32>},
    {"..", 2, 2, concatenate},
    {"-", 1, 1, negate},
    {"~", 1, 1, bitwise<bits_inverted>},
    {"#", 1, 1, size_of},
    {"[]", 0, Operation::kAnyCount, make_list},
    {"{}", 0, Operation::kAnyCount, make_map},
};

}  // namespace

const Operation* find_operator(std::string_view symbol, std::size_t operand_count) {
  for (const Operation& operation : kOperators) {
    if (operation.name == symbol && operand_count >= operation.fewest_operands &&
        operand_count <= operation.most_operands) {
      return &operation;
    }
  }
  return nullptr;
}

Value to_numeric(const Value& value) {
  if (is_numeric(value)) return value;
  return value.is_string() ? parse_number(value.as_string()).value_or(Value()) : Value();
}

long double widen(const Value& numeric) {
  return numeric.is_big_int() ? static_cast<long double>(numeric.as_integer()) : numeric.as_number();
}

Value from_integer(__int128 integer) {
  if (integer < INT64_MIN || integer > UINT64_MAX) return Value::number(static_cast<double>(integer));
  return integer < 0 ? Value::integer(static_cast<std::int64_t>(integer))
                     : Value::unsigned_integer(static_cast<std::uint64_t>(integer));
}

bool to_integer(const Value& value, __int128& integer) {
  const Value numeric = to_numeric(value);
  if (numeric.is_integer()) {
    integer = numeric.as_integer();
    return true;
  }
  const double number = numeric.as_number();
  if (!(number >= -0x1p63 && number < 0x1p64) || std::floor(number) != number) return false;
  integer = static_cast<__int128>(number);
  return true;
}

}  // namespace brainyard::expr
