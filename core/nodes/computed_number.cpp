#include "core/nodes/computed_number.hpp"

#include <fmt/core.h>

#include <cmath>

namespace brainyard {

ComputedNumber::ComputedNumber(NodeBuilder& builder, const ComputedArg& arg)
    : arg_(arg), expression_(builder.expression(builder.arg(arg.name).as_string())) {}

std::optional<Value> ComputedNumber::work_out(const Agent& agent) const {
  std::optional<Value> value = agent.evaluate(*expression_);
  if (!value) return std::nullopt;
  if (std::isnan(value->to_double())) {
    report_not_a_number(agent, arg_.name, *value);
    return std::nullopt;
  }
  return arg_.whole && !value->is_integer() ? Value::number(std::floor(value->to_double())) : value;
}

void report_not_a_number(const Agent& agent, std::string_view name, const Value& value) {
  agent.report(ErrorCode::kScriptError, fmt::format("'{}' must be a number, but is {}", name,
                                                    value.is_number() ? "NaN" : describe_type(value)));
}

}  // namespace brainyard
