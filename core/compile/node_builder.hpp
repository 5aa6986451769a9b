// What a kind of node is given to make its Behavior: the node's source, and a way to claim memory and names.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/program.hpp"
#include "core/engine/tick_output.hpp"
#include "core/expr/expression.hpp"
#include "core/load/project.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard {

struct GameFile;

struct NodeKind {
  NodeSpec spec;
  std::function<std::unique_ptr<Behavior>(NodeBuilder&)> make;
};

// A Behavior is made before its node's children, and linked after them.
class NodeBuilder {
 public:
  virtual const NodeSource& source() const = 0;
  // Its address is final. Its points are filled in last of all; its children, by the time of link().
  virtual const Node& node() const = 0;
  virtual const Program& program() const = 0;
  virtual const ProjectFiles& files() const = 0;
  // Null if the project has no game file.
  virtual const GameFile* game() const = 0;
  virtual int rules() const = 0;
  virtual const NodeSource& source_of(const Node& node) const = 0;
  const Value& arg(std::string_view name) const { return source().args.field(name); }

  virtual void error(std::string message) = 0;
  virtual void warn(std::string message) = 0;

  // Only while the Behavior is made. Cells are matched by name across versions.
  virtual WordCell word(std::string name, Unit unit = Unit::kPlain) = 0;
  virtual ValueCell value(std::string name) = 0;
  // Makes these keys local to the node's descendants; they are unset when it ends.
  virtual std::vector<ValueCell> open_scope(const std::vector<std::string>& keys) = 0;

  // At any time.
  virtual WordCell lasting_word(std::string name, Unit unit = Unit::kPlain, std::int64_t initial = 0) = 0;
  virtual ValueCell lasting_value(std::string name, Unit unit = Unit::kPlain) = 0;
  // The same lasting word for every node of the tree that gives this name.
  virtual WordCell shared_word(std::string name, Unit unit = Unit::kPlain, std::int64_t initial = 0) = 0;

  // These two count as the node's reads, as its inputs do.
  virtual Variable variable(std::string_view key) = 0;
  // Nothing after a syntax error, which is reported.
  virtual std::optional<Expression> expression(std::string_view text) = 0;
  // The same, with `it` for each item of the expression `from`. `found_nearby` says that they come from a
  // search.
  virtual std::optional<Expression> candidate_expression(std::string_view text, std::string_view from,
                                                         bool found_nearby) = 0;

  // For a node that reads entities' facts other than through an expression.
  virtual void reads_entities() = 0;

  virtual Word word_for(std::string_view name) = 0;
  // Gives a column to a key that the node may use by name.
  virtual void expect_key(std::string_view key) = 0;

  // Wakes a sleeping agent when something that `from` reads changes.
  // False if that is not enough to sleep on, since it draws random numbers or reads the time.
  virtual bool watch_reads(const Node& from) = 0;
  // Says that a built child is entered afresh on each tick while a later one runs.
  virtual void reenters(const Node& child) = 0;
  // What a built node and its descendants read.
  virtual std::vector<std::string> keys_read(const Node& from) const = 0;

 protected:
  ~NodeBuilder() = default;
};

}  // namespace brainyard
