// The operators and functions of the expression language, for values of every type.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/expr/expression.hpp"
#include "core/expr/quick.hpp"

namespace brainyard::expr {

// A string that doubles every tick must not take the server's memory.
constexpr std::size_t kMostStringBytes = 1 << 20;

// Why an operation refused: "<operand> is ..., but <operation> needs <need>".
struct Misuse {
  std::uint32_t operand = 0;
  const char* need = nullptr;

  explicit operator bool() const { return need != nullptr; }
};

struct Call {
  std::span<const Value* const> operands;
  Environment& environment;
  Value result;

  const Value& operator[](std::size_t index) const { return *operands[index]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(operands.size()); }
  Misuse give(Value value) {
    result = std::move(value);
    return {};
  }
};

constexpr const char* kPointNeeded = "a point: [x, y], [x, y, z] or a map of those";

// What a function asks of the agent's world.
enum class Asks : std::uint8_t { kNothing, kSelf, kTime, kMembers, kNear, kNearest, kCountNear, kNearPoint };

struct Operation {
  // A search has no `apply`. Its optional last operand is a filter, which is run for each thing found.
  bool is_search() const { return asks >= Asks::kNear; }

  static constexpr std::uint32_t kAnyCount = UINT32_MAX;

  std::string_view name;
  std::uint32_t fewest_operands;
  std::uint32_t most_operands;
  Misuse (*apply)(Call& call);
  Quick quick = Quick::kNone;
  bool draws_random = false;
  Asks asks = Asks::kNothing;
};

// By Lua's spelling; "[]" makes a list and "{}" a map from keys and values in turn.
const Operation* find_operator(std::string_view symbol, std::size_t operand_count);

// By full name, such as "math.floor".
const Operation* find_function(std::string_view name);
std::vector<std::string_view> function_names();
// Some of those.
std::span<const Operation> world_functions();
std::span<const Operation> response_curves();

// A number, or as in Lua the number that a string spells. Anything else gives null.
Value to_numeric(const Value& value);
// Holds every double and every 64-bit integer exactly.
long double widen(const Value& numeric);
// Exact from -2^63 to 2^64 - 1, and the nearest double beyond.
Value from_integer(__int128 integer);
// There is no integer -0, so a result of zero never carries a sign.
inline Value from_double(double number) { return Value::number(number + 0.0); }
// Also true of a whole double beyond 2^53 that fits 64 bits.
bool to_integer(const Value& value, __int128& integer);

}  // namespace brainyard::expr
