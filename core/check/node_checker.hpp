// Checks one node's inputs, expressions, events and command against what is known of the project.
#pragma once

#include <string>
#include <unordered_map>

#include "core/check/expression_checker.hpp"
#include "core/compile/node_uses.hpp"

namespace brainyard {

// Each text is parsed once, however many copies of a subtree hold it.
class ParsedExpressions {
 public:
  // The text must have compiled.
  const expr::Term& operator[](const std::string& text);

 private:
  std::unordered_map<std::string, expr::Term> terms_;
};

void check_node(const NodeSource& node, const NodeUses& uses, ProjectNames& names, ParsedExpressions& parsed,
                Diagnostics& diagnostics);

// That the names given to a declared command are its own, and include each required one.
void check_argument_names(const GameCommand& command, const std::vector<std::string>& given,
                          ExpressionChecker& checker);

}  // namespace brainyard
