// Nodes that set variables, and the one that logs them.
#include "core/nodes/kit.hpp"
#include "core/value/text.hpp"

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

class Log : public Steps<Log> {
 public:
  explicit Log(NodeBuilder& builder) : message_(builder.arg("message").as_string()) {
    const std::string_view level = builder.arg("level").as_string();
    if (level == "debug") level_ = LogLevel::kDebug;
    if (level == "warn") level_ = LogLevel::kWarn;
    if (level == "error") level_ = LogLevel::kError;
  }

  Next enter(Agent agent) const {
    if (agent.may_log())
      agent.log(level_, agent.input(0).is_null() ? message_ : message_ + " " + to_text(agent.input(0)));
    return agent.end(true);
  }

 private:
  std::string message_;
  LogLevel level_ = LogLevel::kInfo;
};

}  // namespace

void add_variable_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<Calculate>(kinds, kAction, "Calculate", "Outputs the value of an expression.")
      .arg("value", ArgType::kExpression, "The expression.")
      .required()
      .output({"result"});
  declare<Let>(kinds, kAction, "Let", "Outputs a value; with none, it unsets the variable.")
      .arg("value", ArgType::kJson, "The value, when the input is unset.")
      .or_input(0)
      .input({"value?"})
      .output({"variable"});
  declare<Clear>(kinds, kAction, "Clear", "Unsets its outputs.").output({"variables..."});
  declare<Log>(kinds, kAction, "Log", "Writes a line to the server's log, and succeeds.")
      .arg("message", ArgType::kString, "The text. The input's value follows it.")
      .arg("level", ArgType::kString, "`log`, the default, is the same as `info`.")
      .options({"log", "info", "debug", "warn", "error"})
      .input({"value?"});
}

}  // namespace brainyard
