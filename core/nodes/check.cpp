// Check, Cmp, IsNull and NotNull: tests of variables.
#include <fmt/core.h>

#include "core/load/fields.hpp"
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Check : public Behavior {
 public:
  explicit Check(NodeBuilder& builder) : condition_(optional_expression(builder, "value")) {
    traits.repeatable = true;
  }

  void run(const Point& point, std::span<const Row> rows, ChunkRun& run) const override {
    if (condition_->partitions())
      return route_by_condition(*condition_, *point.node, rows, run, point.node->on_success,
                                point.node->on_failure);
    for_each_agent_until_paused(point, rows, run,
                                [this](Agent agent) { return agent.end(is_met(agent, *condition_)); });
  }

 private:
  std::optional<Expression> condition_;
};

Outcomes check_outcomes(const LintedNode& node) {
  const std::string_view test = trim_spaces(node.source.args.field("value").as_string());
  return {test != "false", test != "true", false};
}

constexpr const char* kBounds[] = {"gt", "ge", "eq", "lt", "le"};

class Cmp : public Steps<Cmp> {
 public:
  explicit Cmp(NodeBuilder& builder) : value_(builder, "value", 0) {
    traits.repeatable = true;
    if (!value_.given()) builder.error("it needs an input or 'value' to compare");
    for (std::size_t index = 0; index < std::size(kBounds); ++index) {
      if (builder.arg(kBounds[index]).is_null()) continue;
      if (bound_) {
        builder.warn(fmt::format("only its first bound is tested, so '{}' does nothing", kBounds[index]));
      } else {
        bound_.emplace(builder, kBounds[index]);
        test_ = index;
      }
    }
    if (!bound_) builder.error("it needs one of 'gt', 'ge', 'eq', 'lt' and 'le'");
  }

  Next enter(Agent agent) const {
    const std::optional<double> value = value_.get(agent);
    const std::optional<double> bound = value ? bound_->get(agent) : std::nullopt;
    if (!bound) return agent.give_up();
    const bool results[] = {*value > *bound, *value >= *bound, *value == *bound, *value < *bound,
                            *value <= *bound};
    return agent.end(results[test_]);
  }

 private:
  NumberArg value_;
  std::optional<NumberArg> bound_;
  std::size_t test_ = 0;
};

struct IsNull : Steps<IsNull> {
  IsNull(NodeBuilder&, bool wanted) : wanted(wanted) { traits.repeatable = true; }
  Next enter(Agent agent) const { return agent.end(agent.input(0).is_null() != wanted); }

  bool wanted;
};

struct GameCondition : Steps<GameCondition> {
  explicit GameCondition(NodeBuilder& builder) : variable(builder.variable(builder.source().name)) {
    traits.repeatable = true;
  }
  Next enter(Agent agent) const { return agent.end(agent.get(variable).is_true()); }

  Variable variable;
};

}  // namespace

void add_check_nodes(std::vector<NodeKind>& kinds) {
  declare<Check>(kinds, Category::kCondition, "Check",
                 "Succeeds if an expression is true: anything but null and false.")
      .arg("value", ArgType::kExpression, "The condition.")
      .required()
      .outcomes(check_outcomes)
      .role(Role::kTest);
  declare<Cmp>(kinds, Category::kCondition, "Cmp",
               "Compares a number with the first bound that is given, in the order listed. Anything but a "
               "number is a fault.")
      .arg("value", ArgType::kExpression, "The number, when the input is unset.")
      .or_input(0)
      .arg("gt", ArgType::kFloat, "Greater than.")
      .arg("ge", ArgType::kFloat, "Greater than or equal to.")
      .arg("eq", ArgType::kFloat, "Equal to.")
      .arg("lt", ArgType::kFloat, "Less than.")
      .arg("le", ArgType::kFloat, "Less than or equal to.")
      .input({"number?"}, {Holds::kNumber});
  declare<IsNull>(kinds, Category::kCondition, "IsNull", "Succeeds if the variable is unset.", false)
      .input({"value"})
      .role(Role::kIsNull);
  declare<IsNull>(kinds, Category::kCondition, "NotNull", "Succeeds if the variable is set.", true)
      .input({"value"})
      .role(Role::kNotNull);
  declare<GameCondition>(kinds, Category::kCondition, "GameCondition", "")
      .hidden()
      .input({"arguments..."})
      .role(Role::kGameCondition);
}

}  // namespace brainyard
