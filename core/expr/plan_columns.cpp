#include "core/expr/code.hpp"
#include "core/expr/parser.hpp"

namespace brainyard::expr {
namespace {

Quick mirrored(Quick op) {
  if (op == Quick::kLess) return Quick::kGreater;
  if (op == Quick::kGreater) return Quick::kLess;
  if (op == Quick::kLessOrEqual) return Quick::kGreaterOrEqual;
  return op == Quick::kGreaterOrEqual ? Quick::kLessOrEqual : op;
}

Quick quick_of(const Term& term) { return term.operation ? term.operation->quick : Quick::kNone; }

// A dotted name's longest key wins wherever it is set, and the other rows are left undecided.
VariableHandle bind_whole_name(const Term& variable, VariableBinder& binder) {
  return binder.bind(join_path(variable.path, variable.path.size()));
}

// A comparison between a variable and a constant, turned so that the variable comes first.
struct VariableTest {
  const Term& variable;
  Quick op;
  const Value& constant;
};

std::optional<VariableTest> as_variable_test(const Term& term) {
  const Quick op = quick_of(term);
  if (!is_comparison(op)) return std::nullopt;
  const bool turned = term.operands[0].kind == Term::Kind::kConstant;
  const Term &variable = term.operands[turned], &constant = term.operands[!turned];
  if (variable.kind != Term::Kind::kVariable || constant.kind != Term::Kind::kConstant) return std::nullopt;
  return VariableTest{variable, turned ? mirrored(op) : op, constant.value};
}

// Each method adds the steps that leave a term's result in `target`, or says that there are none.
class ColumnPlanner {
 public:
  using Kind = ColumnStep::Kind;

  explicit ColumnPlanner(VariableBinder& binder) : binder_(binder) {}

  bool condition(const Term& term, std::size_t target) {
    switch (term.kind) {
      case Term::Kind::kConstant:
        return add({.kind = Kind::kConstantIsTrue, .target = target, .constant = term.value});
      case Term::Kind::kVariable:
        return add({Kind::kVariableIsTrue,
                    target,
                    Quick::kNone,
                    bind_whole_name(term, binder_),
                    {},
                    term.path.size() > 1});
      case Term::Kind::kNot:
        return logic(Kind::kNot, term, target);
      case Term::Kind::kAnd:
        return logic(Kind::kAnd, term, target);
      case Term::Kind::kOr:
        return logic(Kind::kOr, term, target);
      case Term::Kind::kChoice:
        return logic(Kind::kChoice, term, target);
      default:
        return is_comparison(quick_of(term)) && comparison(term, target);
    }
  }

  std::vector<ColumnStep> steps;

 private:
  bool add(ColumnStep step) {
    steps.push_back(std::move(step));
    return steps.back().target < ColumnStep::kRegisters;
  }

  bool logic(Kind kind, const Term& term, std::size_t target) {
    for (std::size_t at = 0; at < term.operands.size(); ++at) {
      if (!condition(term.operands[at], target + at)) return false;
    }
    return add({kind, target});
  }

  bool comparison(const Term& term, std::size_t target) {
    if (const auto simple = as_simple_comparison(term, binder_)) {
      return add(
          {Kind::kCompareVariable, target, simple->op, simple->variable, Value::number(simple->number)});
    }
    const auto test = as_variable_test(term);
    if (test && test->op >= Quick::kEqual && (test->constant.is_null() || test->constant.is_bool())) {
      return add({Kind::kVariableIs, target, test->op, bind_whole_name(test->variable, binder_),
                  test->constant}) &&
             (test->op == Quick::kEqual || add({Kind::kNot, target}));
    }
    return pair(Kind::kCompare, term, target);
  }

  bool pair(Kind kind, const Term& term, std::size_t target) {
    return number(term.operands[0], target) && number(term.operands[1], target + 1) &&
           add({kind, target, quick_of(term)});
  }

  bool number(const Term& term, std::size_t target) {
    if (term.kind == Term::Kind::kConstant) {
      return term.value.is_number() && add({.kind = Kind::kNumber, .target = target, .constant = term.value});
    }
    if (term.kind == Term::Kind::kVariable) {
      return add({Kind::kVariable, target, Quick::kNone, bind_whole_name(term, binder_)});
    }
    if (term.operation == find_operator("-", 1)) {
      return add({.kind = Kind::kNumber, .target = target, .constant = Value::number(0)}) &&
             number(term.operands[0], target + 1) && add({Kind::kArithmetic, target, Quick::kSubtract});
    }
    return quick_of(term) != Quick::kNone && !is_comparison(quick_of(term)) &&
           pair(Kind::kArithmetic, term, target);
  }

  VariableBinder& binder_;
};

}  // namespace

std::optional<SimpleComparison> as_simple_comparison(const Term& term, VariableBinder& binder) {
  const auto test = as_variable_test(term);
  if (!test || __builtin_isnan(test->constant.as_number())) return std::nullopt;
  return SimpleComparison{bind_whole_name(test->variable, binder), test->op, test->constant.as_number()};
}

std::vector<ColumnStep> plan_columns(const Term& term, VariableBinder& binder) {
  ColumnPlanner planner(binder);
  if (!planner.condition(term, 0)) return {};
  return std::move(planner.steps);
}

}  // namespace brainyard::expr
