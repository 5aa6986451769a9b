// An expression as steps that each work on a block of rows, as an Instruction does on one agent.
//
// A register holds the bits of one value for each row, and owns nothing. A row that needs more than the steps
// can do, or would fault, is left undecided, and its caller then evaluates it alone. Both sides of `and`,
// `or` and `?:` are worked out, which is safe because no step has an effect.
#pragma once

#include <optional>
#include <vector>

#include "core/expr/dotted_name.hpp"
#include "core/expr/operation.hpp"
#include "core/expr/row_bits.hpp"

namespace brainyard::expr {

struct Term;

using Block = std::span<const std::uint16_t>;

struct ColumnStep {
  enum class Kind : std::uint8_t {
    // These give a value for each row.
    kConstant,
    kVariable,
    kFact,  // Of the entity whose id is in the register.
    kIndex,
    kArithmetic,
    kDistance,
    kApply,    // A function of plain numbers.
    kBoolean,  // From a verdict.
    kChoose,   // By a verdict, between the register and the next.
    // These give a verdict on each row.
    kCompare,
    kIsTrue,
    kNot,
    kAnd,
    kOr,
    kChoice,
  };
  static constexpr std::size_t kRegisters = 16;

  Kind kind;
  std::size_t target;
  const Operation* operation = nullptr;
  std::size_t operands = 0;
  Value constant;
  DottedName name;
};

// No row is in both. Bits beyond the block's end mean nothing.
struct Verdicts {
  RowBits no() const { return ~(yes | undecided); }

  RowBits yes;
  RowBits undecided;
};

std::optional<SimpleComparison> as_simple_comparison(const Term& term, VariableBinder& binder);

// Both are empty if the term cannot be worked out for a block.
std::vector<ColumnStep> plan_condition(const Term& term, VariableBinder& binder);
std::vector<ColumnStep> plan_value(const Term& term, VariableBinder& binder);

Verdicts judge_block(std::span<const ColumnStep> condition, ColumnEnvironment& environment, Block rows);
void evaluate_block(std::span<const ColumnStep> value, ColumnEnvironment& environment, Block rows,
                    std::uint64_t* results);

}  // namespace brainyard::expr
