// A compiled tree beside what it was compiled from. It keeps its version in memory.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/engine/library.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard::debug {

class TreePlan {
 public:
  // The program must be one of the library's.
  TreePlan(std::shared_ptr<const Library> library, const Program& program);

  const Library& library() const { return *library_; }
  const Value& version() const { return version_; }
  const Program& program() const { return program_; }
  // Without the background nodes that scripts add to every tree.
  NodeIndex size() const { return program_.root().end; }
  const NodeSource& source(const Node& node) const { return *sources_[node.index]; }
  bool is(const Node& node, Role role) const { return source(node).spec->role == role; }
  bool is(const Node& node, std::string_view kind) const { return source(node).spec->is_built_in(kind); }
  std::span<const Node> nodes() const { return std::span(program_.nodes).first(size()); }
  // See entrances_of().
  const Node* entrance(PointIndex point) const { return entrances_[point]; }
  // What a designer would call it: its subject, such as a command's action, else its name.
  std::string_view label(const Node& node) const;

 private:
  std::shared_ptr<const Library> library_;
  Value version_;
  const Program& program_;
  std::vector<const NodeSource*> sources_;
  std::vector<const Node*> entrances_;
};

const NodeSource& root_source(const Library& library, const Program& program);

// The path from the trees folder of a file that a position names. Empty for a script.
std::string_view tree_file_of(std::string_view shown, std::string_view trees_folder);

}  // namespace brainyard::debug
