#include <algorithm>
#include <array>

#include "core/expr/code.hpp"
#include "core/expr/row_bits.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace brainyard {
namespace expr {
namespace {

using Block = std::span<const std::uint16_t>;

// No row is in both. Bits beyond the block's end mean nothing.
struct Verdicts {
  RowBits yes;
  RowBits undecided;

  RowBits no() const { return ~(yes | undecided); }
};

constexpr Verdicts kAllYes{~RowBits{0}, 0}, kAllNo{0, 0}, kAllUndecided{0, ~RowBits{0}};

Verdicts choose(Verdicts condition, Verdicts if_yes, Verdicts if_no) {
  return {(condition.yes & if_yes.yes) | (condition.no() & if_no.yes),
          condition.undecided | (condition.yes & if_yes.undecided) | (condition.no() & if_no.undecided)};
}

// `left` and `right` give a row's numbers by its place in the block.
template <Quick kOp, class Left, class Right>
Verdicts compare_block(std::size_t count, const Left& left, const Right& right) {
  Verdicts verdicts = kAllNo;
  std::size_t at = 0;
#ifdef __x86_64__
  for (; at + 4 <= count; at += 4) {
    const __m128d a = _mm_setr_pd(left(at), left(at + 1)), b = _mm_setr_pd(right(at), right(at + 1));
    const __m128d c = _mm_setr_pd(left(at + 2), left(at + 3)), d = _mm_setr_pd(right(at + 2), right(at + 3));
    const auto four_bits = [](auto low, auto high) -> RowBits {
      return _mm_movemask_ps(_mm_shuffle_ps(std::bit_cast<__m128>(low), std::bit_cast<__m128>(high), 0x88));
    };
    verdicts.yes |= four_bits(quick_comparison<kOp>(a, b), quick_comparison<kOp>(c, d)) << at;
    verdicts.undecided |= four_bits(_mm_cmpunord_pd(a, b), _mm_cmpunord_pd(c, d)) << at;
  }
#endif
  for (; at < count; ++at) {
    verdicts.yes |= static_cast<RowBits>(quick_comparison<kOp>(left(at), right(at))) << at;
    verdicts.undecided |= static_cast<RowBits>(__builtin_isunordered(left(at), right(at)) != 0) << at;
  }
  return verdicts;
}

template <class Left, class Right>
Verdicts compare_rows(Quick op, std::size_t count, const Left& left, const Right& right) {
  return with_operator(op, [&]<Quick kOp>() {
    if constexpr (is_comparison(kOp)) return compare_block<kOp>(count, left, right);
    return kAllUndecided;
  });
}

Verdicts rows_that_hold(std::uint64_t bits, const Value* column, Block rows) {
  if (!column) return kAllUndecided;
  RowBits same = 0, unset = 0;
  for (std::size_t at = rows.size(); at-- > 0;) {
    same = same * 2 + (column[rows[at]].bits() == bits);
    unset = unset * 2 + column[rows[at]].is_null();
  }
  return {same & ~unset, unset};
}

// A row's number is NaN from the moment that it needs more than doubles.
void calculate_rows(Quick op, std::size_t count, double* left, const double* right) {
  with_operator(op, [&]<Quick kOp>() {
    if constexpr (!is_comparison(kOp)) {
      for (std::size_t at = 0; at < count; ++at) {
        const double result = quick_arithmetic<kOp>(left[at], right[at]);
        left[at] = std::bit_cast<double>(
            select_bits(is_settled(result), std::bit_cast<std::uint64_t>(result), Value::kNanBits));
      }
    }
  });
}

Verdicts judge_block(std::span<const ColumnStep> steps, ColumnEnvironment& environment, Block rows) {
  double number_registers[ColumnStep::kRegisters][kBlockRows];
  Verdicts verdict_registers[ColumnStep::kRegisters];
  verdict_registers[0] = kAllUndecided;
  for (const ColumnStep& step : steps) {
    auto* const numbers = number_registers + step.target;
    Verdicts* const verdicts = verdict_registers + step.target;
    switch (step.kind) {
      case ColumnStep::Kind::kNumber:
        std::fill_n(numbers[0], kBlockRows, step.constant.as_number());
        break;
      case ColumnStep::Kind::kVariable: {
        const Value* column = environment.column(step.variable);
        for (std::size_t at = 0; at < rows.size(); ++at) {
          numbers[0][at] = column ? column[rows[at]].as_number() : std::bit_cast<double>(Value::kNanBits);
        }
        break;
      }
      case ColumnStep::Kind::kArithmetic:
        calculate_rows(step.quick, rows.size(), numbers[0], numbers[1]);
        break;
      case ColumnStep::Kind::kCompare:
        *verdicts = compare_rows(
            step.quick, rows.size(), [numbers](std::size_t at) { return numbers[0][at]; },
            [numbers](std::size_t at) { return numbers[1][at]; });
        break;
      case ColumnStep::Kind::kCompareVariable: {
        const Value* column = environment.column(step.variable);
        const auto variable = [column, rows](std::size_t at) { return column[rows[at]].as_number(); };
        const auto constant = [number = step.constant.as_number()](std::size_t /*at*/) { return number; };
        *verdicts = column ? compare_rows(step.quick, rows.size(), variable, constant) : kAllUndecided;
        break;
      }
      case ColumnStep::Kind::kVariableIs:
        *verdicts = rows_that_hold(step.constant.bits(), environment.column(step.variable), rows);
        break;
      case ColumnStep::Kind::kVariableIsTrue:
        *verdicts = choose(rows_that_hold(Value::kFalseBits, environment.column(step.variable), rows), kAllNo,
                           kAllYes);
        // Flags are mostly unset, so this is worth deciding here.
        if (!step.dotted && environment.column(step.variable) && !environment.may_fall_back(step.variable))
          verdicts->undecided = 0;
        break;
      case ColumnStep::Kind::kConstantIsTrue:
        *verdicts = step.constant.is_true() ? kAllYes : kAllNo;
        break;
      case ColumnStep::Kind::kNot:
        *verdicts = choose(verdicts[0], kAllNo, kAllYes);
        break;
      case ColumnStep::Kind::kAnd:
        *verdicts = choose(verdicts[0], verdicts[1], kAllNo);
        break;
      case ColumnStep::Kind::kOr:
        *verdicts = choose(verdicts[0], kAllYes, verdicts[1]);
        break;
      case ColumnStep::Kind::kChoice:
        *verdicts = choose(verdicts[0], verdicts[1], verdicts[2]);
        break;
    }
  }
  return verdict_registers[0];
}

template <class Judge>
void sort_rows(std::span<const std::uint16_t> rows, RowPartition& out, const Judge& judge) {
  for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
    const Block block = rows.subspan(first, std::min(kBlockRows, rows.size() - first));
    const Verdicts verdicts = judge(block);
    append_chosen(block, verdicts.yes, out.yes, out.yes_count);
    append_chosen(block, verdicts.no(), out.no, out.no_count);
    if (verdicts.undecided != 0) append_chosen(block, verdicts.undecided, out.undecided, out.undecided_count);
  }
}

// One loop, since with so few rows each loop's end is a missed guess.
template <Quick kOp>
void sort_few_by_comparison(const Value* column, double number, Block rows, RowPartition& out) {
  RowPartition parts = out;
  for (const std::uint16_t row : rows) {
    const double value = column[row].as_number();
    if (__builtin_isnan(value)) {
      parts.undecided[parts.undecided_count++] = row;
      continue;
    }
    const bool holds = quick_comparison<kOp>(value, number);
    parts.yes[parts.yes_count] = parts.no[parts.no_count] = row;
    parts.yes_count += holds;
    parts.no_count += !holds;
  }
  out = parts;
}

template <Quick kOp>
void sort_by_comparison(const Value* column, double number, std::span<const std::uint16_t> rows,
                        RowPartition& out) {
  if (rows.size() <= kFewRows) return sort_few_by_comparison<kOp>(column, number, rows, out);
  sort_rows(rows, out, [column, number](Block block) {
    return compare_block<kOp>(
        block.size(), [column, block](std::size_t at) { return column[block[at]].as_number(); },
        [number](std::size_t /*at*/) { return number; });
  });
}

}  // namespace
}  // namespace expr

void Expression::partition(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                           RowPartition& out) const {
  const auto& simple = comparison_;
  if (const Value* column = simple ? environment.column(simple->variable) : nullptr) {
    expr::with_operator(simple->op, [&]<expr::Quick kOp>() {
      if constexpr (expr::is_comparison(kOp))
        expr::sort_by_comparison<kOp>(column, simple->number, rows, out);
    });
    return;
  }
  expr::sort_rows(rows, out, [&](expr::Block block) {
    return expr::judge_block(code_->column_steps, environment, block);
  });
}

}  // namespace brainyard
