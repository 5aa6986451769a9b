// Nodes that compute or draw a number.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/maths/maths.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class RandomNumber : public Steps<RandomNumber> {
 public:
  explicit RandomNumber(NodeBuilder& builder)
      : min_(builder, "min", 0), max_(builder, "max", 1), floors_(builder.arg("floor").is_true()) {
    traits.writes_outputs = true;
  }

  Next enter(Agent agent) const {
    const std::optional<double> min = min_.get(agent);
    const std::optional<double> max = min ? max_.get(agent) : std::nullopt;
    if (!max) return agent.give_up();
    const double drawn = *min + agent.random() * (*max - *min);
    return agent.end(true, Value::number(floors_ ? std::floor(drawn) : drawn));
  }

 private:
  NumberArg min_;
  NumberArg max_;
  bool floors_;
};

using Operands = std::span<const double>;

struct MathOperation {
  static constexpr int kOneOrMore = -1, kIgnored = -2;

  const char* name;
  int operands;
  double (*apply)(Operands, Agent);
  bool (*is_empty_range)(Operands) = nullptr;
};

template <double (*kFunction)(double)>
double of_one(Operands x, Agent) {
  return kFunction(x[0]);
}

double sum_of(Operands x) { return std::accumulate(x.begin(), x.end(), 0.0); }

const MathOperation kMathOperations[] = {
    {"abs", 1, of_one<std::fabs>},
    {"ceil", 1, of_one<std::ceil>},
    {"floor", 1, of_one<std::floor>},
    {"round", 1, of_one<maths::round>},
    {"sign", 1, of_one<maths::sign>},
    {"sin", 1, of_one<maths::sin>},
    {"cos", 1, of_one<maths::cos>},
    {"tan", 1, of_one<maths::tan>},
    {"sqrt", 1, of_one<std::sqrt>},
    {"log", 1, of_one<maths::log>},
    {"pow", 2, [](Operands x, Agent) { return maths::pow(x[0], x[1]); }},
    {"atan2", 2, [](Operands x, Agent) { return maths::atan2(x[0], x[1]); }},
    {"randFloat", 2, [](Operands x, Agent agent) { return x[0] + agent.random() * (x[1] - x[0]); },
     [](Operands x) { return x[0] > x[1]; }},
    {"randInt", 2,
     [](Operands x, Agent agent) {
       return std::ceil(x[0]) + std::floor(agent.random() * (std::floor(x[1]) - std::ceil(x[0]) + 1));
     },
     [](Operands x) { return std::ceil(x[0]) > std::floor(x[1]); }},
    {"min", MathOperation::kOneOrMore,
     [](Operands x, Agent) { return *std::min_element(x.begin(), x.end()); }},
    {"max", MathOperation::kOneOrMore,
     [](Operands x, Agent) { return *std::max_element(x.begin(), x.end()); }},
    {"sum", MathOperation::kOneOrMore, [](Operands x, Agent) { return sum_of(x); }},
    {"average", MathOperation::kOneOrMore,
     [](Operands x, Agent) { return sum_of(x) / static_cast<double>(x.size()); }},
    {"product", MathOperation::kOneOrMore,
     [](Operands x, Agent) { return std::accumulate(x.begin(), x.end(), 1.0, std::multiplies<>()); }},
    {"random", MathOperation::kIgnored, [](Operands, Agent agent) { return agent.random(); }},
};

class MathNode : public Steps<MathNode> {
 public:
  explicit MathNode(NodeBuilder& builder) : constants_{{builder, "value1"}, {builder, "value2"}} {
    traits.writes_outputs = true;
    for (const MathOperation& operation : kMathOperations) {
      if (builder.arg("op").as_string() == operation.name) operation_ = &operation;
    }
  }

  Next enter(Agent agent) const {
    std::vector<double>& operands = agent.run().workspace.numbers;
    operands.clear();
    for (const Variable& input : agent.node().inputs) {
      if (const Value& value = agent.get(input); !value.is_null()) operands.push_back(value.to_double());
    }
    for (std::size_t index = 0; index < std::size(constants_); ++index) {
      if (!constants_[index].given()) continue;
      const std::optional<double> constant = constants_[index].get(agent);
      if (!constant) return agent.give_up();
      operands.resize(std::max(operands.size(), index + 1), NAN);
      operands[index] = *constant;
    }
    const int wanted = operation_->operands;
    const bool right_count =
        wanted == MathOperation::kIgnored ||
        (wanted == MathOperation::kOneOrMore ? !operands.empty() : std::ssize(operands) == wanted);
    if (!right_count || (operation_->is_empty_range && operation_->is_empty_range(operands)))
      return agent.give_up();
    const bool numbers =
        wanted == MathOperation::kIgnored ||
        std::none_of(operands.begin(), operands.end(), [](double x) { return std::isnan(x); });
    const double result = numbers ? operation_->apply(operands, agent) : NAN;
    if (std::isnan(result))
      return agent.fault(fmt::format("'{}' of these operands is not a number", operation_->name));
    return agent.end(true, Value::number(result + 0.0));  // Adding 0 turns -0 into 0.
  }

 private:
  NumberArg constants_[2];
  const MathOperation* operation_ = kMathOperations;
};

}  // namespace

void add_math_nodes(std::vector<NodeKind>& kinds) {
  declare<RandomNumber>(
      kinds, Category::kAction, "Random",
      "Outputs a number from `min` up to, but not including, `max`, from the agent's random stream.")
      .arg("min", ArgType::kFloat, "The lowest.")
      .required()
      .or_input(0)
      .arg("max", ArgType::kFloat, "The bound.")
      .required()
      .or_input(1)
      .arg("floor", ArgType::kBool, "Round down.")
      .input({"min?", "max?"}, {Holds::kNumber, Holds::kNumber})
      .output({"number"}, {Holds::kNumber});
  declare<MathNode>(
      kinds, Category::kAction, "Math",
      "Applies an operation to the inputs that are set. Fails on the wrong number of operands or a "
      "reversed range, and faults if the result is not a number.")
      .arg("value1", ArgType::kFloat, "Replaces the first operand.")
      .arg("value2", ArgType::kFloat, "Replaces the second operand.")
      .arg("op", ArgType::kString, "The operation. `randInt` includes both its ends.")
      .required()
      .input({"operands..."}, {Holds::kNumber})
      .output({"result"}, {Holds::kNumber});
  for (const MathOperation& operation : kMathOperations)
    kinds.back().spec.args.back().options.emplace_back(operation.name);
}

}  // namespace brainyard
