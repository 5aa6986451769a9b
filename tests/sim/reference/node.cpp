#include "tests/sim/reference/node.hpp"

#include "core/value/text.hpp"
#include "tests/sim/reference/kinds.hpp"

namespace brainyard::reference {
namespace {

std::vector<std::string> names_in(const Value& list) {
  std::vector<std::string> names;
  for (const Value& name : list.as_list()) names.emplace_back(name.as_string());
  return names;
}

}  // namespace

const Kinds& all_kinds() {
  static const Kinds kinds = [] {
    Kinds all;
    for (const auto add : {add_composites, add_decorators, add_loops, add_waits, add_data_leaves,
                           add_commands, add_events, add_machines, add_encounters, add_script_twins}) {
      add(all);
    }
    return all;
  }();
  return kinds;
}

std::vector<Node*> Node::subtree() {
  std::vector<Node*> nodes = {this};
  for (Node& child : children) {
    for (Node* below : child.subtree()) nodes.push_back(below);
  }
  return nodes;
}

void build_node(Node& node, const Value& source, const TreeFiles& files) {
  node.name = source.field("name").as_string();
  node.kind = &all_kinds().at(node.name);
  node.id = source.field("id");
  node.args = source.field("args");
  node.input = names_in(source.field("input"));
  node.output = names_in(source.field("output"));

  std::span<const Value> children = source.field("children").as_list();
  if (node.name == "Subtree") {
    const Value& callee = files.at(to_text(node.arg("path")));
    node.callee_input = names_in(callee.field("input"));
    node.callee_output = names_in(callee.field("output"));
    children = {&callee.field("root"), 1};
  }
  for (const MapEntry& entry : node.arg("vars").as_map()) node.locals[to_text(entry.key)] = {};
  for (const std::string& key : node.callee_input) node.locals[key] = {};
  for (const std::string& key : node.callee_output) node.locals[key] = {};

  node.children.resize(children.size());
  for (std::size_t i = 0; i < children.size(); ++i) {
    node.children[i].parent = &node;
    build_node(node.children[i], children[i], files);
  }
}

}  // namespace brainyard::reference
