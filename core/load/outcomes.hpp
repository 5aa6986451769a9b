// Which results a node can have. Each declaration names a rule, and `check` uses them to find dead ends.
#pragma once

#include <span>

#include "core/load/reporter.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

// False means never, so whatever is not known is true. Faults are not counted.
struct Outcomes {
  bool succeeds = true;
  bool fails = true;
  bool runs = true;

  Outcomes inverted() const { return {fails, succeeds, runs}; }
};

// What a rule is given. The node has at least as many children as its declaration requires.
struct LintedNode {
  // Warns that `child`, if the node has it, cannot run because the child `cause` never gives that result.
  void warn_unreachable(std::size_t child, std::size_t cause, std::string_view never) const;

  const NodeSource& source;
  std::span<const Outcomes> children;
  Reporter& reporter;
};

// The rules that several nodes share.
namespace outcomes {

inline Outcomes succeeds_at_once(const LintedNode&) { return {true, false, false}; }
inline Outcomes succeeds_later(const LintedNode&) { return {true, false, true}; }
inline Outcomes never_ends(const LintedNode&) { return {false, false, true}; }
inline Outcomes as_child(const LintedNode& node) {
  return node.children.empty() ? Outcomes{} : node.children[0];
}
Outcomes as_child_or_fails(const LintedNode& node);
Outcomes always_succeeds(const LintedNode& node);
inline Outcomes always_fails(const LintedNode& node) { return always_succeeds(node).inverted(); }
Outcomes of_sequence(const LintedNode& node);
Outcomes of_selector(const LintedNode& node);

}  // namespace outcomes
}  // namespace brainyard
