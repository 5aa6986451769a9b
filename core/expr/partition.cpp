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

// `left` and `right` give a row's numbers by its place in the block.
template <Quick kOp, class Left, class Right>
Verdicts compare_block(std::size_t count, const Left& left, const Right& right) {
  Verdicts verdicts{0, 0};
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

// One loop, since with so few rows each loop's end is a missed guess. False if a row holds no number.
template <Quick kOp>
bool sort_few_by_comparison(const Value* column, double number, Block rows, RowPartition& out) {
  RowPartition parts = out;
  for (const std::uint16_t row : rows) {
    const double value = column[row].as_number();
    if (__builtin_isnan(value)) return false;
    const bool holds = quick_comparison<kOp>(value, number);
    parts.yes[parts.yes_count] = parts.no[parts.no_count] = row;
    parts.yes_count += holds;
    parts.no_count += !holds;
  }
  out = parts;
  return true;
}

// `otherwise` judges a block that holds more than numbers.
template <Quick kOp, class Judge>
void sort_by_comparison(const Value* column, double number, std::span<const std::uint16_t> rows,
                        RowPartition& out, const Judge& otherwise) {
  if (rows.size() <= kFewRows && sort_few_by_comparison<kOp>(column, number, rows, out)) return;
  sort_rows(rows, out, [&otherwise, column, number](Block block) {
    const Verdicts verdicts = compare_block<kOp>(
        block.size(), [column, block](std::size_t at) { return column[block[at]].as_number(); },
        [number](std::size_t /*at*/) { return number; });
    return verdicts.undecided == 0 ? verdicts : otherwise(block);
  });
}

}  // namespace
}  // namespace expr

void Expression::partition(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                           RowPartition& out) const {
  const auto judge = [&](expr::Block block) {
    return expr::judge_block(code_->condition_steps, environment, block);
  };
  const auto& simple = comparison_;
  const Value* const column = simple ? environment.column(simple->variable) : nullptr;
  if (!column) return expr::sort_rows(rows, out, judge);
  expr::with_operator(simple->op, [&]<expr::Quick kOp>() {
    if constexpr (expr::is_comparison(kOp))
      expr::sort_by_comparison<kOp>(column, simple->number, rows, out, judge);
  });
}

}  // namespace brainyard
