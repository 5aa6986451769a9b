// Which variables a node writes, and with what.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/check/expression_checker.hpp"

namespace brainyard {

// Listen takes these from the tree itself.
constexpr std::string_view kTreeEvents[] = {"beforeRunTree",       "afterRunTree",      "afterRunTreeSuccess",
                                            "afterRunTreeFailure", "treeInterrupted",   "treeBeforeTicked",
                                            "treeAfterTicked",     "treeTickedSuccess", "treeTickedFailure"};

struct NodeWrite {
  enum class From : std::uint8_t {
    kShape,       // Whatever has `shape`.
    kConstant,    // `constant`.
    kExpression,  // `text`.
    kVariable,    // The variable `text`.
    kItem,        // An item of the list in the variable `text`.
  };

  const NodeSource* node = nullptr;
  std::string name;
  From from = From::kShape;
  std::string text;
  Value constant;
  Shape shape = Shape::any();
  bool local = false;         // It is a scope's, and may hide a declared variable.
  bool changes_only = false;  // It needs a value there already, so it does not provide the name.
};

void add_node_writes(const NodeSource& node, const GameFile& game, std::vector<NodeWrite>& writes);

// The action that a node sends, or an empty text.
std::string_view action_of(const NodeSource& node);

// True of a leaf that is itself a command, as opposed to a Command node.
bool sends_own_name(const NodeSource& node);

Holds input_holds(const NodeSource& node, std::size_t slot);
Holds output_holds(const NodeSource& node, std::size_t slot);
Shape::Kinds kinds_of(Holds input);

}  // namespace brainyard
