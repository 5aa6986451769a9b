// A numeric argument that is written as an expression, for a node that passes it on to a script or the game.
#pragma once

#include <optional>

#include "core/compile/node_builder.hpp"
#include "core/engine/agent.hpp"

namespace brainyard {

class ComputedNumber {
 public:
  ComputedNumber(NodeBuilder& builder, const ComputedArg& arg);

  // Nothing after a fault, which has been reported. A 64-bit id stays exact.
  std::optional<Value> work_out(const Agent& agent) const;

 private:
  ComputedArg arg_;
  std::optional<Expression> expression_;  // Absent only in a tree that does not load.
};

void report_not_a_number(const Agent& agent, std::string_view name, const Value& value);

}  // namespace brainyard
