// A tree as the loader hands it to the compiler: one form for all dialects, with subtrees in place.
#pragma once

#include <string>
#include <vector>

#include "core/load/diagnostic.hpp"
#include "core/load/node_spec.hpp"
#include "core/value/value.hpp"

namespace brainyard {

// A number of a task's or declared command's, whose text in `args` is an expression.
struct ComputedArg {
  std::string name;
  bool whole = false;
};

struct NodeSource {
  const NodeSpec* spec = nullptr;  // What the node is, once its name is resolved.
  std::string name;                // As written.
  Value id;                        // As written, a number or a string; else its place, counted depth first.
  std::string uuid;                // Empty if the file has none.
  std::string desc;
  Value args;  // A map without nulls, checked against `spec`, with defaults filled in.
  std::vector<ComputedArg> computed_args;
  std::vector<std::string> input;  // "" is an unused slot.
  std::vector<std::string> output;
  std::vector<NodeSource> children;  // Without disabled ones. A Subtree's only child is the callee's root.
  bool debug = false;
  Position position;

  // A Subtree's callee: the names of its parameters and results.
  std::vector<std::string> callee_input;
  std::vector<std::string> callee_output;
};

struct TreeSource {
  std::string name;  // "monsters/wolf"
  NodeSource root;
  // Its parameters and results, for when it is called.
  std::vector<std::string> input;
  std::vector<std::string> output;
};

// A NodeSource or a WrittenNode, and then all below it, depth first.
template <class Node>
std::vector<const Node*> all_nodes_of(const Node& root) {
  std::vector<const Node*> nodes;
  for (std::vector<const Node*> left{&root}; !left.empty();) {
    const Node& node = *nodes.emplace_back(left.back());
    left.pop_back();
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) left.push_back(&*child);
  }
  return nodes;
}

}  // namespace brainyard
