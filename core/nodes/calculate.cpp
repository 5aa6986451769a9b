// Calculate, Let and Clear: setting variables.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

constexpr Behavior::Traits kComputes{.repeatable = true, .writes_outputs = true};

struct Calculate : Steps<Calculate> {
  explicit Calculate(NodeBuilder& builder) : expression(optional_expression(builder, "value")) {
    traits = kComputes;
  }
  Next enter(Agent agent) const {
    const std::optional<Value> value = agent.evaluate(*expression);
    if (!value) return agent.give_up();
    const std::vector<Variable>& outputs = agent.node().outputs;
    return outputs.size() == 1 ? agent.end(agent.set(outputs.front(), *value)) : agent.end(true, *value);
  }

  std::optional<Expression> expression;
};

struct Let : Steps<Let> {
  explicit Let(NodeBuilder& builder) : value(builder.arg("value")) { traits = kComputes; }
  Next enter(Agent agent) const { return agent.end(true, Value(input_or(agent, 0, value))); }

  Value value;
};

struct Clear : Steps<Clear> {
  explicit Clear(NodeBuilder&) { traits = kComputes; }
  Next enter(Agent agent) const { return agent.end(true, std::span<const Value>()); }
};

}  // namespace

void add_calculate_nodes(std::vector<NodeKind>& kinds) {
  declare<Calculate>(kinds, Category::kAction, "Calculate", "Outputs the value of an expression.")
      .arg("value", ArgType::kExpression, "The expression.")
      .required()
      .output({"result"}, {Holds::kExpression})
      .outcomes(outcomes::succeeds_at_once);
  declare<Let>(kinds, Category::kAction, "Let", "Outputs a value; with none, it unsets the variable.")
      .arg("value", ArgType::kJson, "The value, when the input is unset.")
      .or_input(0)
      .input({"value?"})
      .output({"variable"}, {Holds::kValue})
      .outcomes(outcomes::succeeds_at_once);
  declare<Clear>(kinds, Category::kAction, "Clear", "Unsets its outputs.")
      .output({"variables..."}, {Holds::kNothing})
      .outcomes(outcomes::succeeds_at_once);
}

}  // namespace brainyard
