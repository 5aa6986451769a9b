#include <algorithm>

#include "core/expr/code.hpp"
#include "core/expr/parser.hpp"

namespace brainyard {
namespace expr {
namespace {

// A lane is one row's value, as the bits of a Value. A boxed one is never opened: it is true, and no number.
using Lane = std::uint64_t;
constexpr Lane kUndecided = Value::kNanBits;
constexpr std::size_t kLanes = 128;  // All the registers then fit the first-level cache.

double lane_number(Lane lane) { return std::bit_cast<double>(lane); }
Lane boolean_lane(bool truth) { return select_bits(truth, Value::kTrueBits, Value::kFalseBits); }
bool is_false_lane(Lane lane) { return (lane == Value::kNullBits) | (lane == Value::kFalseBits); }
// Null, false and true are neighbours, and each equals only itself.
unsigned is_singleton_lane(Lane lane) {
  return lane - Value::kNullBits <= Value::kTrueBits - Value::kNullBits;
}
Lane unless_undecided(Lane operand, Lane result) {
  return select_bits(operand == kUndecided, kUndecided, result);
}

template <Quick kOp>
Lane combine_lanes(Lane a, Lane b) {
  const double x = lane_number(a), y = lane_number(b);
  if constexpr (is_comparison(kOp)) {
    const Lane by_number =
        select_bits(__builtin_isunordered(x, y), kUndecided, boolean_lane(quick_comparison<kOp>(x, y)));
    if constexpr (kOp != Quick::kEqual && kOp != Quick::kNotEqual) return by_number;
    const Lane by_bits =
        unless_undecided(a, unless_undecided(b, boolean_lane((a == b) == (kOp == Quick::kEqual))));
    return select_bits(is_singleton_lane(a) | is_singleton_lane(b), by_bits, by_number);
  } else {
    const double result = quick_arithmetic<kOp>(x, y);
    return select_bits(is_settled(result), std::bit_cast<Lane>(result), kUndecided);
  }
}

// Writes every row to all three lists and advances just one, so nothing waits on a prediction.
class RowSorter {
 public:
  explicit RowSorter(const RowPartition& out) : out_(out) {}

  void add(std::uint16_t row, bool yes, bool undecided) {
    out_.yes[out_.yes_count] = row;
    out_.no[out_.no_count] = row;
    out_.undecided[out_.undecided_count] = row;
    out_.yes_count += yes;
    out_.undecided_count += undecided;
    out_.no_count += std::size_t{1} - yes - undecided;
  }
  const RowPartition& sorted() const { return out_; }

 private:
  RowPartition out_;  // A copy, which the compiler can keep in registers.
};

template <Quick kOp>
void sort_by_comparison(const Value* column, double number, std::span<const std::uint16_t> rows,
                        RowPartition& out) {
  RowSorter sorter(out);
  for (const std::uint16_t row : rows) {
    const double value = column[row].as_number();
    sorter.add(row, quick_comparison<kOp>(value, number), __builtin_isnan(value));
  }
  out = sorter.sorted();
}

void load_lanes(const Value* column, std::span<const std::uint16_t> rows, Lane* lanes) {
  if (!column) {
    std::fill_n(lanes, rows.size(), kUndecided);
    return;
  }
  for (const std::uint16_t row : rows) {
    const Lane lane = column[row].bits();
    *lanes++ = select_bits(lane == Value::kNullBits, kUndecided, lane);
  }
}

void sort_by_steps(std::span<const ColumnStep> steps, ColumnEnvironment& environment,
                   std::span<const std::uint16_t> rows, RowPartition& out) {
  Lane registers[ColumnStep::kRegisters * kLanes];
  const std::size_t count = rows.size();
  for (const ColumnStep& step : steps) {
    Lane* const a = registers + step.target * kLanes;
    const auto each = [a, count](const auto& compute) {
      for (std::size_t at = 0; at < count; ++at) a[at] = compute(a + at);
    };
    const auto choose = [](Lane condition, Lane if_true, Lane if_false) {
      return unless_undecided(condition, select_bits(is_false_lane(condition), if_false, if_true));
    };
    switch (step.kind) {
      case ColumnStep::Kind::kConstant:
        std::fill_n(a, count, step.argument);
        break;
      case ColumnStep::Kind::kVariable:
        load_lanes(environment.column(static_cast<VariableHandle>(step.argument)), rows, a);
        break;
      case ColumnStep::Kind::kQuick:
        with_operator(step.quick, [&]<Quick kOp>() {
          each([](const Lane* lane) { return combine_lanes<kOp>(*lane, lane[kLanes]); });
        });
        break;
      case ColumnStep::Kind::kNot:
        each([&](const Lane* lane) { return choose(*lane, Value::kFalseBits, Value::kTrueBits); });
        break;
      case ColumnStep::Kind::kAnd:
        each([&](const Lane* lane) { return choose(*lane, lane[kLanes], *lane); });
        break;
      case ColumnStep::Kind::kOr:
        each([&](const Lane* lane) { return choose(*lane, *lane, lane[kLanes]); });
        break;
      case ColumnStep::Kind::kChoice:
        each([&](const Lane* lane) { return choose(*lane, lane[kLanes], lane[2 * kLanes]); });
        break;
    }
  }
  RowSorter sorter(out);
  for (std::size_t at = 0; at < count; ++at) {
    const bool undecided = registers[at] == kUndecided;
    sorter.add(rows[at], undecided == is_false_lane(registers[at]), undecided);
  }
  out = sorter.sorted();
}

bool add_column_steps(const Term& term, std::size_t target, VariableBinder& binder,
                      std::vector<ColumnStep>& steps) {
  if (target >= ColumnStep::kRegisters) return false;
  const auto add = [&](ColumnStep::Kind kind, std::uint64_t argument = 0, Quick quick = Quick::kNone) {
    steps.push_back({kind, quick, static_cast<std::uint16_t>(target), argument});
    return true;
  };
  // -x is 0 - x.
  if (term.operation == find_operator("-", 1)) {
    return add(ColumnStep::Kind::kConstant, Value::number(0).bits()) &&
           add_column_steps(term.operands[0], target + 1, binder, steps) &&
           add(ColumnStep::Kind::kQuick, 0, Quick::kSubtract);
  }
  for (std::size_t at = 0; at < term.operands.size(); ++at) {
    if (!add_column_steps(term.operands[at], target + at, binder, steps)) return false;
  }
  switch (term.kind) {
    case Term::Kind::kConstant:
      return !term.value.is_boxed() && add(ColumnStep::Kind::kConstant, term.value.bits());
    case Term::Kind::kVariable:
      return add(ColumnStep::Kind::kVariable, binder.bind(join_path(term.path, term.path.size())));
    case Term::Kind::kApply:
      return term.operation->quick != Quick::kNone && add(ColumnStep::Kind::kQuick, 0, term.operation->quick);
    case Term::Kind::kNot:
      return add(ColumnStep::Kind::kNot);
    case Term::Kind::kAnd:
      return add(ColumnStep::Kind::kAnd);
    case Term::Kind::kOr:
      return add(ColumnStep::Kind::kOr);
    case Term::Kind::kChoice:
      return add(ColumnStep::Kind::kChoice);
    default:
      return false;
  }
}

}  // namespace

std::vector<ColumnStep> plan_columns(const Term& term, VariableBinder& binder) {
  std::vector<ColumnStep> steps;
  if (!add_column_steps(term, 0, binder, steps)) steps.clear();
  return steps;
}

}  // namespace expr

void Expression::partition(ColumnEnvironment& environment, std::span<const std::uint16_t> rows,
                           RowPartition& out) const {
  const auto& simple = code_->comparison;
  if (const Value* column = simple ? environment.column(simple->variable) : nullptr) {
    expr::with_operator(simple->op, [&]<expr::Quick kOp>() {
      if constexpr (expr::is_comparison(kOp))
        expr::sort_by_comparison<kOp>(column, simple->number, rows, out);
    });
  } else if (simple || !partitions()) {
    for (const std::uint16_t row : rows) out.undecided[out.undecided_count++] = row;
  } else {
    for (std::size_t first = 0; first < rows.size(); first += expr::kLanes) {
      const auto block = rows.subspan(first, std::min(expr::kLanes, rows.size() - first));
      expr::sort_by_steps(code_->column_steps, environment, block, out);
    }
  }
}

}  // namespace brainyard
