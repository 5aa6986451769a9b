// The part of ExpressionChecker that knows searches, `it`, and the functions on points.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/check/expression_checker.hpp"
#include "core/expr/lexer.hpp"

namespace brainyard {

Shape ExpressionChecker::check_for(const expr::Term& term, Shape candidate) {
  std::optional<Shape> outer = std::exchange(candidate_, std::move(candidate));
  Shape shape = check(term);
  candidate_ = std::move(outer);
  return shape;
}

Shape ExpressionChecker::check_candidate(const expr::Term& term) {
  if (term.path.size() == 1 || candidate_->kinds == Shape::kMap) return follow_path(*candidate_, term, 1);
  const std::string& key = term.path[1];
  if (key == "id" || key == "distance") return follow_path({Shape::kNumber}, term, 2);
  const std::optional<GameSpace>& space = names_.game.space;
  if (space && space->agent_keys && key != space->position_key) {
    const auto is_listed = [&](const std::string& listed) {
      return listed == key || listed.starts_with(key + ".");
    };
    if (std::none_of(space->agent_keys->begin(), space->agent_keys->end(), is_listed))
      report(Severity::kWarning,
             fmt::format("`it.{}` is unset for agents, as the game file's 'agents' does not list it", key));
  }
  return check_fact(term, 1);
}

Shape ExpressionChecker::check_search(const expr::Term& term) {
  const expr::Operation& function = *term.operation;
  const std::string user = expr::quote_source(function.name);
  const bool at_point = function.asks == expr::Asks::kNearPoint;
  if (at_point) check_operand(term.operands[0], Shape::kList | Shape::kMap, user);
  check_operand(term.operands[at_point], Shape::kNumber, user);
  if (term.operands.size() == function.most_operands) check_for(term.operands.back(), {Shape::kNumber});
  if (!at_point && names_.game.space) read_variable(names_.game.space->position_key);
  return at_point || function.asks == expr::Asks::kNear ? Shape::list_of({Shape::kNumber})
                                                        : Shape{Shape::kNumber};
}

std::optional<Shape> ExpressionChecker::check_world_function(const expr::Term& term) {
  const expr::Operation& function = *term.operation;
  const std::string_view name = function.name;
  if (function.is_search()) return check_search(term);
  if (function.asks == expr::Asks::kMembers) return Shape::list_of({Shape::kNumber});
  if (name == "keys") {
    check_operand(term.operands[0], Shape::kMap, "`keys`");
    return Shape::list_of({Shape::kNumber | Shape::kString});
  }
  const bool takes_two = name == "toward" || name == "away_from" || name == "angle" || name == "in_view";
  if (!takes_two && name != "around" && name != "random_point") return std::nullopt;
  for (std::size_t at = 0; at < term.operands.size(); ++at) {
    const bool is_point = at == 0 || (at == 1 && takes_two);
    check_operand(term.operands[at], is_point ? Shape::kList | Shape::kMap : Shape::kNumber,
                  expr::quote_source(name));
  }
  if (name == "in_view") return Shape{Shape::kBool};
  return name == "angle" ? Shape{Shape::kNumber} : Shape::list_of({Shape::kNumber});
}

}  // namespace brainyard
