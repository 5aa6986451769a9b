// Works out the shape of an expression, and reports its names and the operands that can never be right.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/check/name_uses.hpp"
#include "core/check/shape.hpp"
#include "core/expr/parser.hpp"

namespace brainyard {

// What is known of a whole project's names.
struct ProjectNames {
  const GameFile& game;  // Empty if the project has no game file.
  NameUses variables{"variable", "vars", "writes"};
  NameUses facts{"entity fact", "entities"};
  NameUses events{"event", "events", "sends"};
  NameUses actions{"action", "commands"};
  std::map<std::string, Shape, std::less<>> shapes;  // Of variables. One that is not here may be anything.

  Shape shape_of(std::string_view variable) const;
};

class ExpressionChecker {
 public:
  // Without `diagnostics` it only works out shapes, and notes no names.
  ExpressionChecker(ProjectNames& names, UseSite site, Diagnostics* diagnostics)
      : names_(names), site_(site), diagnostics_(diagnostics) {}

  Shape check(const expr::Term& term);
  // With `it` as a candidate of that shape.
  Shape check_for(const expr::Term& term, Shape candidate);
  Shape read_variable(std::string_view name);

  // `what` is the subject of the message: "the argument 'spell' of Cast".
  void expect(const expr::Term& term, const GameType& type, std::string_view what);
  void expect(const Value& constant, const GameType& type, std::string_view what);
  void expect(const Shape& shape, const GameType& type, std::string_view what);
  // `user` is what needs them: "`+`".
  void expect_kinds(const Shape& shape, std::string_view source, Shape::Kinds kinds, std::string_view user);

  Shape field_of(const Shape& container, std::string_view source, const Value& key);
  void report(Severity severity, std::string message);

 private:
  Shape check_variable(const expr::Term& term);
  Shape check_entity(const expr::Term& term);
  Shape check_fact(const expr::Term& term, std::size_t first);
  Shape check_candidate(const expr::Term& term);
  Shape check_search(const expr::Term& term);
  std::optional<Shape> check_world_function(const expr::Term& term);
  Shape check_index(const expr::Term& term);
  Shape check_operation(const expr::Term& term);
  void check_order(const expr::Term& term);
  void check_equality(const expr::Term& term);
  Shape check_operand(const expr::Term& operand, Shape::Kinds kinds, std::string_view user);
  Shape follow_path(Shape shape, const expr::Term& term, std::size_t first);
  void expect_member(const Value& constant, const GameType& type);
  void expect_row(const Value& key, const GameTable& table);

  ProjectNames& names_;
  UseSite site_;
  Diagnostics* diagnostics_;
  std::optional<Shape> candidate_;
};

}  // namespace brainyard
