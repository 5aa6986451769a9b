#include <algorithm>

#include "core/expr/column_steps.hpp"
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

// It is cheap, depends on its operands alone, and gives no string, list or map for numbers.
bool is_calculation(const Operation& operation) {
  return !operation.draws_random && (operation.name.starts_with("math.") || operation.name == "^" ||
                                     operation.name == "&" || operation.name == "-");
}

// Each method adds the steps that leave a term's result in `target`, or says that there are none.
class ColumnPlanner {
 public:
  using Kind = ColumnStep::Kind;

  explicit ColumnPlanner(VariableBinder& binder) : binder_(binder) {}

  bool condition(const Term& term, std::size_t target) {
    switch (term.kind) {
      case Term::Kind::kNot:
        return logic(Kind::kNot, term, target);
      case Term::Kind::kAnd:
        return logic(Kind::kAnd, term, target);
      case Term::Kind::kOr:
        return logic(Kind::kOr, term, target);
      case Term::Kind::kChoice:
        return logic(Kind::kChoice, term, target);
      default:
        if (is_comparison(quick_of(term))) return of_operands(Kind::kCompare, term, target);
        return value(term, target) && add({Kind::kIsTrue, target});
    }
  }

  bool value(const Term& term, std::size_t target) {
    switch (term.kind) {
      case Term::Kind::kConstant:
        return add({.kind = Kind::kConstant, .target = target, .constant = lasting(term.value)});
      case Term::Kind::kVariable:
        return add(
            {.kind = Kind::kVariable, .target = target, .name = DottedName::bind(term.path, true, binder_)});
      case Term::Kind::kEntity:
        return value(term.operands[0], target) && add({.kind = Kind::kFact,
                                                       .target = target,
                                                       .name = DottedName::bind(term.path, false, binder_)});
      case Term::Kind::kIndex:
        return of_operands(Kind::kIndex, term, target);
      case Term::Kind::kApply:
        return application(term, target);
      case Term::Kind::kNot:
        return condition(term, target) && add({Kind::kBoolean, target});
      case Term::Kind::kAnd:
      case Term::Kind::kOr:
        return value(term.operands[0], target) && add({Kind::kIsTrue, target}) &&
               (term.kind == Term::Kind::kOr || add({Kind::kNot, target})) &&
               value(term.operands[1], target + 1) && add({Kind::kChoose, target});
      case Term::Kind::kChoice:
        // The first result's own steps may use the register's verdict, so the condition comes after them.
        return value(term.operands[1], target) && value(term.operands[2], target + 1) &&
               condition(term.operands[0], target + 2) &&
               add({.kind = Kind::kChoose, .target = target, .operands = 2});
      default:
        return false;
    }
  }

  std::vector<ColumnStep> steps;

 private:
  // A step may use the register after its operands'.
  bool add(ColumnStep step) {
    steps.push_back(std::move(step));
    return steps.back().target + 2 < ColumnStep::kRegisters;
  }

  bool logic(Kind kind, const Term& term, std::size_t target) {
    for (std::size_t at = 0; at < term.operands.size(); ++at) {
      if (!condition(term.operands[at], target + at)) return false;
    }
    return add({kind, target});
  }

  bool of_operands(Kind kind, const Term& term, std::size_t target) {
    for (std::size_t at = 0; at < term.operands.size(); ++at) {
      if (!value(term.operands[at], target + at)) return false;
    }
    return add({kind, target, term.operation, term.operands.size()});
  }

  bool application(const Term& term, std::size_t target) {
    if (is_comparison(quick_of(term))) return condition(term, target) && add({Kind::kBoolean, target});
    if (quick_of(term) != Quick::kNone) return of_operands(Kind::kArithmetic, term, target);
    if (term.operation == find_function("distance")) return of_operands(Kind::kDistance, term, target);
    return is_calculation(*term.operation) && of_operands(Kind::kApply, term, target);
  }

  VariableBinder& binder_;
};

}  // namespace

std::optional<SimpleComparison> as_simple_comparison(const Term& term, VariableBinder& binder) {
  const Quick op = quick_of(term);
  if (!is_comparison(op)) return std::nullopt;
  const bool turned = term.operands[0].kind == Term::Kind::kConstant;
  const Term &variable = term.operands[turned], &constant = term.operands[!turned];
  if (variable.kind != Term::Kind::kVariable || constant.kind != Term::Kind::kConstant ||
      __builtin_isnan(constant.value.as_number()))
    return std::nullopt;
  // A dotted name's longest key wins wherever it is set, and the other rows take the general way.
  return SimpleComparison{binder.bind(join_path(variable.path, variable.path.size())),
                          turned ? mirrored(op) : op, constant.value.as_number()};
}

std::vector<ColumnStep> plan_condition(const Term& term, VariableBinder& binder) {
  ColumnPlanner planner(binder);
  return planner.condition(term, 0) ? std::move(planner.steps) : std::vector<ColumnStep>();
}

std::vector<ColumnStep> plan_value(const Term& term, VariableBinder& binder) {
  ColumnPlanner planner(binder);
  return planner.value(term, 0) ? std::move(planner.steps) : std::vector<ColumnStep>();
}

}  // namespace brainyard::expr
