#include "core/check/expression_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/expr/lexer.hpp"
#include "core/load/reporter.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

using expr::quote_source;
using expr::Term;

constexpr Shape::Kinds kContainers = Shape::kList | Shape::kMap;
constexpr std::size_t kMostKeysToSuggestFrom = 2000;

bool is_literal(const Term& term) { return term.kind == Term::Kind::kConstant; }

// The most parts at the start of a dotted name that make a known key; all of them if none do.
std::size_t known_parts(const std::vector<std::string>& path, const NameUses& uses) {
  for (std::size_t parts = path.size(); parts > 0; --parts) {
    if (uses.is_provided(expr::join_path(path, parts))) return parts;
  }
  return path.size();
}

}  // namespace

Shape ProjectNames::shape_of(std::string_view variable) const {
  const auto found = shapes.find(variable);
  return found == shapes.end() ? Shape::any() : found->second;
}

void ExpressionChecker::report(Severity severity, std::string message) {
  // A project without a game file loads as it always has.
  if (diagnostics_ && !names_.game.path.empty())
    diagnostics_->push_back(site_.diagnostic(severity, std::move(message)));
}

Shape ExpressionChecker::check(const Term& term) {
  switch (term.kind) {
    case Term::Kind::kConstant:
      return Shape::of(term.value);
    case Term::Kind::kVariable:
      return check_variable(term);
    case Term::Kind::kEntity:
      return check_entity(term);
    case Term::Kind::kIndex:
      return check_index(term);
    case Term::Kind::kApply:
      return check_operation(term);
    case Term::Kind::kEvent:
      if (diagnostics_) names_.events.read(term.value.as_string(), site_);
      return {Shape::kBool};
    case Term::Kind::kNot:
      check(term.operands[0]);
      return {Shape::kBool};
    case Term::Kind::kAnd: {
      // The first operand is the result only when it is false or unset.
      const Shape::Kinds first = check(term.operands[0]).kinds;
      return either({static_cast<Shape::Kinds>(first & Shape::kBool)}, check(term.operands[1]));
    }
    case Term::Kind::kOr:
      return either(check(term.operands[0]), check(term.operands[1]));
    case Term::Kind::kChoice:
      check(term.operands[0]);
      break;
  }
  return either(check(term.operands[1]), check(term.operands[2]));
}

Shape ExpressionChecker::read_variable(std::string_view name) {
  if (diagnostics_) names_.variables.read(name, site_);
  return names_.shape_of(name);
}

Shape ExpressionChecker::check_variable(const Term& term) {
  if (candidate_ && term.path[0] == "it") return check_candidate(term);
  if (const GameTable* table = names_.game.tables.find(term.path[0]))
    return follow_path(Shape::of(*table), term, 1);
  const std::size_t parts = known_parts(term.path, names_.variables);
  const Shape shape = read_variable(expr::join_path(term.path, parts));
  // Where variables are not declared, the game may send the longer key.
  return names_.game.vars || parts == term.path.size() ? follow_path(shape, term, parts) : Shape::any();
}

Shape ExpressionChecker::check_entity(const Term& term) {
  check_operand(term.operands[0], Shape::kNumber, "`entity`");
  return check_fact(term, 0);
}

// The fact that the term's path names from its part `first` on.
Shape ExpressionChecker::check_fact(const Term& term, std::size_t first) {
  const std::vector<std::string> path(term.path.begin() + static_cast<std::ptrdiff_t>(first),
                                      term.path.end());
  const std::size_t parts = known_parts(path, names_.facts);
  const std::string key = expr::join_path(path, parts);
  if (diagnostics_) names_.facts.read(key, site_);
  const GameField* fact = names_.game.entities ? names_.game.entities->find(key) : nullptr;
  return fact ? follow_path(Shape::of(fact->type), term, first + parts) : Shape::any();
}

Shape ExpressionChecker::follow_path(Shape shape, const Term& term, std::size_t first) {
  for (std::size_t part = first; part < term.path.size(); ++part) {
    const std::string source = expr::join_path(term.path, part);
    expect_kinds(shape, source, Shape::kMap, quote_source("." + term.path[part]));
    shape = field_of(shape, source, Value::string(term.path[part]).as_key());
  }
  return shape;
}

Shape ExpressionChecker::field_of(const Shape& container, std::string_view source, const Value& key) {
  if (container.table) expect_row(key, *container.table);
  if (container.kinds == Shape::kList && key.is_string() && !parse_number(key.as_string())) {
    report(Severity::kError,
           fmt::format("{} is a list, so it has no field {}", quote_source(source), show_value(key)));
    return Shape::any();
  }
  if (!container.fields) return container.item_shape();
  const std::string name = to_text(key);
  if (const GameField* field = container.fields->find(name)) return Shape::of(field->type);
  if (diagnostics_) {
    report(Severity::kError, fmt::format("{} '{}'{}", container.owner, shortened(name, 200),
                                         did_you_mean(name, container.fields->names(), '\'')));
  }
  return Shape::any();
}

Shape ExpressionChecker::check_index(const Term& term) {
  const Term &container = term.operands[0], &key = term.operands[1];
  const Shape shape = check_operand(container, kContainers, "`[]`");
  if (is_literal(key)) return key.value.is_null() ? Shape() : field_of(shape, container.source, key.value);
  if (!shape.table) {
    check_operand(key, shape.kinds == Shape::kList ? Shape::kNumber : Shape::kNumber | Shape::kString,
                  "`[]`");
    return shape.item_shape();
  }
  const GameType& wanted = shape.table->columns.find(shape.table->key)->type;
  check_operand(key, Shape::of(wanted).kinds, fmt::format("the table '{}'", shape.table->name));
  return shape.item_shape();
}

Shape ExpressionChecker::check_operation(const Term& term) {
  if (std::optional<Shape> shape = check_world_function(term)) return std::move(*shape);
  const std::string_view name = term.operation->name;
  const auto all_need = [&](Shape::Kinds kinds, Shape result) {
    for (const Term& operand : term.operands) check_operand(operand, kinds, quote_source(name));
    return result;
  };
  if (name == "==" || name == "~=") {
    check_equality(term);
    return {Shape::kBool};
  }
  if (name == "<" || name == "<=" || name == ">" || name == ">=") {
    check_order(term);
    return {Shape::kBool};
  }
  if (name == "..") return all_need(Shape::kNumber | Shape::kString, {Shape::kString});
  if (name == "#" || name == "len") return all_need(kContainers | Shape::kString, {Shape::kNumber});
  if (name == "distance") return all_need(kContainers, {Shape::kNumber});
  if (name == "[]" || name == "{}") return all_need(Shape::kAny, {name == "[]" ? Shape::kList : Shape::kMap});
  if (name == "math.type" || name == "math.tointeger") return all_need(Shape::kAny, Shape::any());
  return all_need(Shape::kNumber, {name == "math.ult" ? Shape::kBool : Shape::kNumber});
}

void ExpressionChecker::check_order(const Term& term) {
  constexpr Shape::Kinds kOrdered = Shape::kNumber | Shape::kString;
  const std::string user = quote_source(term.operation->name);
  const Shape a = check_operand(term.operands[0], kOrdered, user);
  const Shape b = check_operand(term.operands[1], kOrdered, user);
  if ((a.kinds & kOrdered) == 0 || (b.kinds & kOrdered) == 0 || (a.kinds & b.kinds & kOrdered) != 0) return;
  report(Severity::kError, fmt::format("{} is {} and {} is {}, but {} needs two numbers or two strings",
                                       quote_source(term.operands[0].source), describe_kinds(a.kinds),
                                       quote_source(term.operands[1].source), describe_kinds(b.kinds), user));
}

void ExpressionChecker::check_equality(const Term& term) {
  const Term &left = term.operands[0], &right = term.operands[1];
  const Shape a = check(left), b = check(right);
  if (b.kinds != 0 && !a.can_be(b.kinds)) {
    return report(Severity::kError,
                  fmt::format("{} is {} and {} is {}, so they are never equal", quote_source(left.source),
                              describe_kinds(a.kinds), quote_source(right.source), describe_kinds(b.kinds)));
  }
  if (a.type && is_literal(right)) expect_member(right.value, *a.type);
  if (b.type && is_literal(left)) expect_member(left.value, *b.type);
}

Shape ExpressionChecker::check_operand(const Term& operand, Shape::Kinds kinds, std::string_view user) {
  Shape shape = check(operand);
  if (kinds == Shape::kNumber && is_literal(operand) && !expr::to_numeric(operand.value).is_null())
    return {Shape::kNumber};
  // Arithmetic takes a string that spells a number, so free text there is unlikely but not impossible.
  const bool free_text = shape.kinds == Shape::kString && !is_literal(operand) &&
                         !(shape.type && shape.type->kind == GameType::Kind::kChoice);
  if (kinds == Shape::kNumber && free_text) {
    report(Severity::kWarning,
           fmt::format("{} is a string, but {} needs a number", quote_source(operand.source), user));
  } else {
    expect_kinds(shape, operand.source, kinds, user);
  }
  return shape;
}

void ExpressionChecker::expect_kinds(const Shape& shape, std::string_view source, Shape::Kinds kinds,
                                     std::string_view user) {
  if (shape.can_be(kinds)) return;
  report(Severity::kError, fmt::format("{} is {}, but {} needs {}", quote_source(source),
                                       describe_kinds(shape.kinds), user, describe_kinds(kinds)));
}

void ExpressionChecker::expect(const Term& term, const GameType& type, std::string_view what) {
  if (is_literal(term)) return expect(term.value, type, what);
  if (term.kind != Term::Kind::kChoice && term.kind != Term::Kind::kOr)
    return expect(check(term), type, what);
  // In `a and b or c`, a false `a` is never the result.
  const Term& first = term.operands[0];
  if (term.kind == Term::Kind::kChoice) {
    check(first);
  } else if (first.kind == Term::Kind::kAnd) {
    check(first.operands[0]);
    expect(first.operands[1], type, what);
  } else {
    expect(first, type, what);
  }
  for (const Term& result : std::span(term.operands).subspan(1)) expect(result, type, what);
}

void ExpressionChecker::expect(const Value& constant, const GameType& type, std::string_view what) {
  const bool wrong_choice =
      type.kind == GameType::Kind::kChoice && type.list_depth == 0 && constant.is_string();
  if (wrong_choice || fits(constant, type)) return expect_member(constant, type);
  report(Severity::kError, fmt::format("{} must be {}, not {}", what, to_string(type), show_value(constant)));
}

void ExpressionChecker::expect(const Shape& shape, const GameType& type, std::string_view what) {
  if (shape.can_be(Shape::of(type).kinds)) return;
  report(Severity::kError,
         fmt::format("{} must be {}, not {}", what, to_string(type), describe_kinds(shape.kinds)));
}

// That a constant is one of a type's choices, or of its table's keys.
void ExpressionChecker::expect_member(const Value& constant, const GameType& type) {
  for (const Value& item : constant.as_list()) expect_member(item, type);
  if (const GameTable* table = names_.game.tables.find(type.table)) return expect_row(constant, *table);
  const std::vector<std::string_view> choices(type.choices.begin(), type.choices.end());
  const std::string_view text = constant.as_string();
  if (choices.empty() || !constant.is_string() ||
      std::find(choices.begin(), choices.end(), text) != choices.end())
    return;
  report(Severity::kError, fmt::format("{} is not {}{}", show_value(constant), to_string(type),
                                       did_you_mean(text, choices, '"')));
}

void ExpressionChecker::expect_row(const Value& key, const GameTable& table) {
  if (!diagnostics_ || !key.is_key() || !table.rows.field(key).is_null()) return;
  // A key may have no rows in a grouped table, if it is a key of the table that the group refers to.
  const GameType& type = table.columns.find(table.key)->type;
  if (table.grouped && (!type.table.empty() || !type.choices.empty())) return expect_member(key, type);
  std::vector<std::string_view> keys;
  if (key.is_string() && table.rows.as_map().size() <= kMostKeysToSuggestFrom) {
    for (const MapEntry& row : table.rows.as_map()) keys.push_back(row.key.as_string());
  }
  report(Severity::kError, fmt::format("the table '{}' has no row {}{}", table.name, show_value(key),
                                       did_you_mean(key.as_string(), keys, '"')));
}

}  // namespace brainyard
