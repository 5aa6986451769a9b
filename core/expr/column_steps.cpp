#include "core/expr/column_steps.hpp"

#include <algorithm>
#include <array>

#include "core/expr/block_maths.hpp"
#include "core/value/point.hpp"

namespace brainyard::expr {
namespace {

using Register = std::uint64_t[kBlockRows];

constexpr Verdicts kAllYes{~RowBits{0}, 0}, kAllNo{0, 0};

Verdicts choose(Verdicts condition, Verdicts if_yes, Verdicts if_no) {
  return {(condition.yes & if_yes.yes) | (condition.no() & if_no.yes),
          condition.undecided | (condition.yes & if_yes.undecided) | (condition.no() & if_no.undecided)};
}

template <class Visit>
void for_each_bit(RowBits bits, Visit visit) {
  for (; bits; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

// `read(key, out)` gives one stored key's values. Longer keys are laid over shorter ones.
template <class Read>
void read_dotted_block(const DottedName& name, std::size_t count, std::uint64_t* out, Read read) {
  if (name.keys.size() == 1) return read(name.keys[0], out);
  Register stored, found;
  std::fill_n(found, count, Value::kNullBits);
  for (std::size_t key = name.keys.size(); key-- > 0;) {
    read(name.keys[key], stored);
    for (std::size_t at = 0; at < count; ++at) {
      if (stored[at] == Value::kNullBits) continue;
      found[at] = stored[at] == kUndecided ? kUndecided : name.within(*Borrowed(stored[at]), key).bits();
    }
  }
  std::copy_n(found, count, out);
}

std::uint64_t item_of(const Value& container, const Value& key) {
  if (key.bits() == kUndecided) return kUndecided;
  if (container.is_null()) return Value::kNullBits;
  if (container.is_map() && key.is_key()) return container.field(key).bits();
  const std::optional<std::uint64_t> index = container.is_list() ? key.to_unsigned() : std::nullopt;
  if (!index) return kUndecided;
  return *index < container.as_list().size() ? container.as_list()[*index].bits() : Value::kNullBits;
}

void calculate_rows(Quick op, std::size_t count, std::uint64_t* left, const std::uint64_t* right) {
  with_operator(op, [&]<Quick kOp>() {
    if constexpr (!is_comparison(kOp)) {
      for (std::size_t at = 0; at < count; ++at) {
        const double result =
            quick_arithmetic<kOp>(std::bit_cast<double>(left[at]), std::bit_cast<double>(right[at]));
        left[at] = select_bits(is_settled(result), std::bit_cast<std::uint64_t>(result), kUndecided);
      }
    }
  });
}

// The squared distances, for as long as both points are views of this shape. Gives where it stopped.
template <std::uint64_t kShape>
std::size_t measure_alike(std::size_t at, std::size_t count, std::uint64_t* left,
                          const std::uint64_t* right) {
  constexpr std::size_t kAxes = kShape & 7, kStep = Value::words_in(kShape) / kAxes;
  const auto point_at = [](std::uint64_t bits) {
    const auto* const words = reinterpret_cast<const std::uint64_t*>(bits - kShape) + kStep - 1;
    return Position3{std::bit_cast<double>(words[0]), std::bit_cast<double>(words[kStep]),
                     kAxes == 3 ? std::bit_cast<double>(words[(kAxes - 1) * kStep]) : 0};
  };
  for (; at < count && (((left[at] ^ kShape) | (right[at] ^ kShape)) & Value::kShapeMask) == 0; ++at)
    left[at] = std::bit_cast<std::uint64_t>(squared_distance(point_at(left[at]), point_at(right[at])));
  return at;
}

[[gnu::noinline]] void measure_rows(std::size_t count, std::uint64_t* left, const std::uint64_t* right) {
  RowBits unset = 0, undecided = 0;
  for (std::size_t at = 0; at < count; ++at) {
    at = measure_alike<Value::list_shape(3)>(at, count, left, right);
    at = measure_alike<Value::list_shape(2)>(at, count, left, right);
    at = measure_alike<Value::map_shape(3)>(at, count, left, right);
    at = measure_alike<Value::map_shape(2)>(at, count, left, right);
    if (at == count) break;
    const Borrowed a(left[at]), b(right[at]);
    Position3 from{}, to{};
    if (a->is_null() || b->is_null()) {
      (left[at] == kUndecided || right[at] == kUndecided ? undecided : unset) |= RowBits{1} << at;
    } else if (!a->is_sendable() || !b->is_sendable() || !read_point(*a, from) || !read_point(*b, to)) {
      undecided |= RowBits{1} << at;
    }
    left[at] = std::bit_cast<std::uint64_t>(squared_distance(from, to));
  }
  take_square_roots(left, count);
  for_each_bit(unset, [left](std::size_t at) { left[at] = Value::kNullBits; });
  for_each_bit(undecided, [left](std::size_t at) { left[at] = kUndecided; });
}

void apply_to_rows(const ColumnStep& step, std::size_t count, Register* registers) {
  std::array<Value, ColumnStep::kRegisters> numbers;
  std::array<const Value*, ColumnStep::kRegisters> operands{};
  NoEnvironment nothing;
  for (std::size_t at = 0; at < count; ++at) {
    bool plain = true;
    for (std::size_t operand = 0; operand < step.operands; ++operand) {
      numbers[operand] = Value::number(std::bit_cast<double>(registers[operand][at]));
      operands[operand] = &numbers[operand];
      plain &= numbers[operand].bits() != kUndecided;
    }
    Call call{{operands.data(), step.operands}, nothing, {}};
    const bool decided = plain && !step.operation->apply(call) && !call.result.is_boxed();
    registers[0][at] = decided ? call.result.bits() : kUndecided;
  }
}

// Of the rows in which a value is no plain number.
Verdicts equal_rows(RowBits rows, std::size_t count, const std::uint64_t* left, const std::uint64_t* right) {
  // Null, booleans and lasting strings are equal only to the same bits.
  const auto needs_a_look = [](std::uint64_t bits) -> unsigned {
    return (bits == kUndecided) |
           (unsigned{Borrowed(bits)->is_boxed()} & ((bits & Value::kShapeMask) != Value::kLastingShape));
  };
  const BitsCompared compared = compare_bits(left, right, count, Value::kShapeMask, Value::kLastingShape);
  const RowBits same = compared.same;
  RowBits unsure = 0;
  for_each_bit(rows & ~compared.both_match, [&](std::size_t at) {
    unsure |= RowBits{needs_a_look(left[at]) | needs_a_look(right[at])} << at;
  });
  Verdicts verdicts{same & rows & ~unsure, 0};
  for_each_bit(unsure & rows, [&](std::size_t at) {
    const bool undecided = left[at] == kUndecided || right[at] == kUndecided;
    verdicts.undecided |= RowBits{undecided} << at;
    verdicts.yes |= RowBits{!undecided && *Borrowed(left[at]) == *Borrowed(right[at])} << at;
  });
  return verdicts;
}

Verdicts compare_rows(Quick op, std::size_t count, const std::uint64_t* left, const std::uint64_t* right) {
  const Order order = order_of(left, right, count);
  const RowBits others = order.unordered & (~RowBits{0} >> (kBlockRows - count));
  const RowBits equal = ~(order.less | order.greater | order.unordered);
  if (op == Quick::kEqual || op == Quick::kNotEqual) {
    Verdicts verdicts = others ? equal_rows(others, count, left, right) : kAllNo;
    verdicts.yes |= equal;
    return op == Quick::kEqual ? verdicts : choose(verdicts, kAllNo, kAllYes);
  }
  Verdicts verdicts{op == Quick::kLess || op == Quick::kLessOrEqual ? order.less : order.greater, 0};
  if (op == Quick::kLessOrEqual || op == Quick::kGreaterOrEqual) verdicts.yes |= equal;
  // Nothing is less or greater than unset.
  for_each_bit(others, [&](std::size_t at) {
    const bool unset = (left[at] == Value::kNullBits && right[at] != kUndecided) ||
                       (right[at] == Value::kNullBits && left[at] != kUndecided);
    verdicts.undecided |= RowBits{!unset} << at;
  });
  return verdicts;
}

Verdicts true_rows(std::size_t count, const std::uint64_t* values) {
  RowBits yes = 0, undecided = 0;
  for (std::size_t at = count; at-- > 0;) {
    yes = 2 * yes + ((values[at] != Value::kNullBits) & (values[at] != Value::kFalseBits));
    undecided = 2 * undecided + (values[at] == kUndecided);
  }
  return {yes & ~undecided, undecided};
}

class BlockRun {
 public:
  BlockRun(std::span<const ColumnStep> steps, ColumnEnvironment& environment, Block rows)
      : environment_(environment), rows_(rows), count_(rows.size()) {
    for (const ColumnStep& step : steps) step.kind < Kind::kCompare ? give_value(step) : give_verdict(step);
  }

  const std::uint64_t* values() const { return values_[0]; }
  Verdicts verdicts() const { return verdicts_[0]; }

 private:
  using Kind = ColumnStep::Kind;

  template <class IfYes, class IfNo>
  void choose_values(Verdicts by, std::uint64_t* out, IfYes if_yes, IfNo if_no) const {
    for (std::size_t at = 0; at < count_; ++at)
      out[at] = select_bits(by.undecided >> at & 1, kUndecided,
                            select_bits(by.yes >> at & 1, if_yes(at), if_no(at)));
  }

  void give_value(const ColumnStep& step) {
    std::uint64_t *const own = values_[step.target], *const next = values_[step.target + 1];
    switch (step.kind) {
      case Kind::kConstant:
        return void(std::fill_n(own, count_, step.constant.bits()));
      case Kind::kVariable:
        return read_dotted_block(step.name, count_, own, [this](const BoundKey& key, std::uint64_t* out) {
          environment_.read_variable(key.handle, rows_, out);
        });
      case Kind::kFact:
        return read_dotted_block(step.name, count_, own,
                                 [this, own](const BoundKey& key, std::uint64_t* out) {
                                   environment_.read_fact(key, rows_, own, out);
                                 });
      case Kind::kIndex:
        for (std::size_t at = 0; at < count_; ++at)
          own[at] = item_of(*Borrowed(own[at]), *Borrowed(next[at]));
        return;
      case Kind::kArithmetic:
        return calculate_rows(step.operation->quick, count_, own, next);
      case Kind::kDistance:
        return measure_rows(count_, own, next);
      case Kind::kApply:
        return apply_to_rows(step, count_, values_ + step.target);
      case Kind::kBoolean:
        return choose_values(
            verdicts_[step.target], own, [](std::size_t) { return Value::kTrueBits; },
            [](std::size_t) { return Value::kFalseBits; });
      default:
        return choose_values(
            verdicts_[step.target + step.operands], own, [own](std::size_t at) { return own[at]; },
            [next](std::size_t at) { return next[at]; });
    }
  }

  void give_verdict(const ColumnStep& step) {
    Verdicts* const own = verdicts_ + step.target;
    switch (step.kind) {
      case Kind::kCompare:
        *own = compare_rows(step.operation->quick, count_, values_[step.target], values_[step.target + 1]);
        break;
      case Kind::kIsTrue:
        *own = true_rows(count_, values_[step.target]);
        break;
      case Kind::kNot:
        *own = choose(own[0], kAllNo, kAllYes);
        break;
      case Kind::kAnd:
        *own = choose(own[0], own[1], kAllNo);
        break;
      case Kind::kOr:
        *own = choose(own[0], kAllYes, own[1]);
        break;
      default:
        *own = choose(own[0], own[1], own[2]);
    }
  }

  ColumnEnvironment& environment_;
  const Block rows_;
  const std::size_t count_;
  alignas(64) Register values_[ColumnStep::kRegisters];
  Verdicts verdicts_[ColumnStep::kRegisters];
};

}  // namespace

Verdicts judge_block(std::span<const ColumnStep> condition, ColumnEnvironment& environment, Block rows) {
  return condition.empty() ? Verdicts{0, ~RowBits{0}} : BlockRun(condition, environment, rows).verdicts();
}

void evaluate_block(std::span<const ColumnStep> value, ColumnEnvironment& environment, Block rows,
                    std::uint64_t* results) {
  if (value.empty()) return void(std::fill_n(results, rows.size(), kUndecided));
  std::copy_n(BlockRun(value, environment, rows).values(), rows.size(), results);
}

}  // namespace brainyard::expr
