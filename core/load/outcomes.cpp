#include "core/load/outcomes.hpp"

#include <fmt/core.h>

#include "core/value/text.hpp"

namespace brainyard {

void LintedNode::warn_unreachable(std::size_t child, std::size_t cause, std::string_view never) const {
  if (child >= children.size()) return;
  const NodeSource& before = source.children[cause];
  about(source.children[child], reporter)
      .warning(fmt::format("unreachable: node {} ({}) before it never {}", to_text(before.id), before.name,
                           never));
}

namespace outcomes {
namespace {

// A sequence goes on after a success, and a selector after a failure.
Outcomes of_chain(const LintedNode& node, bool is_sequence) {
  if (node.children.empty()) return {};
  Outcomes all{true, false, false};
  for (std::size_t at = 0; at < node.children.size() && all.succeeds; ++at) {
    const Outcomes child = is_sequence ? node.children[at] : node.children[at].inverted();
    all = {child.succeeds, all.fails || child.fails, all.runs || child.runs};
    if (!child.succeeds) node.warn_unreachable(at + 1, at, is_sequence ? "succeeds" : "fails");
  }
  return is_sequence ? all : all.inverted();
}

}  // namespace

Outcomes as_child_or_fails(const LintedNode& node) {
  return {as_child(node).succeeds, true, as_child(node).runs};
}

Outcomes always_succeeds(const LintedNode& node) {
  if (node.children.empty()) return succeeds_at_once(node);
  const Outcomes& child = node.children.front();
  return {child.succeeds || child.fails, false, child.runs};
}

Outcomes of_sequence(const LintedNode& node) { return of_chain(node, true); }
Outcomes of_selector(const LintedNode& node) { return of_chain(node, false); }

}  // namespace outcomes
}  // namespace brainyard
