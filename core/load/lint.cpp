#include "core/load/lint.hpp"

#include <fmt/core.h>

#include "core/expr/expression.hpp"
#include "core/load/fields.hpp"
#include "core/load/outcomes.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

struct UnusedBinder final : VariableBinder {
  VariableHandle bind(std::string_view) override { return 0; }
};

void check_own_expressions(const NodeSource& node, Reporter& reporter) {
  for (const ArgSpec& arg : node.spec->args) {
    if (arg.type != ArgType::kExpression && arg.type != ArgType::kInt && arg.type != ArgType::kFloat)
      continue;
    const Value& value = node.args.field(arg.name);
    for (const Value& text : value.is_list() ? value.as_list() : std::span(&value, 1)) {
      UnusedBinder binder;
      std::string problem;
      if (!text.is_string() || Expression::compile(text.as_string(), binder, problem)) continue;
      // In the compiler's own words, so that one in a subtree that it does see shows once.
      about(node, reporter).error(fmt::format("in '{:.200}': {}", text.as_string(), problem));
    }
  }
}

Outcomes find_outcomes(const NodeSource& node, Reporter& reporter) {
  std::vector<Outcomes> children;
  children.reserve(node.children.size());
  for (const NodeSource& child : node.children) children.push_back(find_outcomes(child, reporter));
  const NodeSpec& spec = *node.spec;
  if (spec.scripted || std::ssize(children) < spec.min_children) return {};
  return spec.outcomes ? spec.outcomes({node, children, reporter})
                       : Outcomes{.runs = spec.category != Category::kCondition};
}

}  // namespace

void warn_of_duplicate_ids(const WrittenTree& tree, Reporter& reporter) {
  // A classic node's id is its key, and repeats only where the node has several parents.
  if (tree.dialect == Dialect::kClassic) return;
  std::unordered_map<std::string, const WrittenNode*> by_id, by_uuid;
  for (std::vector<const WrittenNode*> left{&tree.root}; !left.empty();) {
    const WrittenNode& node = *left.back();
    left.pop_back();
    const auto note = [&](auto& seen, std::string key, std::string_view what) {
      const WrittenNode& first = *seen.emplace(std::move(key), &node).first->second;
      if (&first == &node) return;
      about(node, reporter)
          .warning(fmt::format("duplicate {}: the node at line {} has it too", what, first.position.line));
    };
    if (node.has_id) note(by_id, to_text(node.id), "id");
    if (!node.uuid.empty()) note(by_uuid, node.uuid, "uuid");
    if (!node.path.empty()) continue;
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) left.push_back(&*child);
  }
}

void report_bad_expressions(const NodeSource& root, Reporter& reporter) {
  for (const NodeSource* node : all_nodes_of(root)) {
    if (node->spec && !node->spec->scripted && !node->spec->hidden) check_own_expressions(*node, reporter);
  }
}

Outcomes outcomes_of(const NodeSource& node) {
  Diagnostics unused;
  Reporter reporter(unused);
  return find_outcomes(node, reporter);
}

void warn_of_dead_ends(const NodeSource& root, Reporter& reporter) { find_outcomes(root, reporter); }

}  // namespace brainyard
