// Increase: adds to a number. All the members of a group can add to one of its variables in the same tick.
#include <cmath>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Increase : public Steps<Increase> {
 public:
  explicit Increase(NodeBuilder& builder)
      : by_(builder, "by"),
        counter_(builder.variable(builder.source().output.empty() ? "" : builder.source().output.front())) {
    traits.writes_outputs = true;
  }

  // A fault leaves the counter as it was, since others may be counting on it.
  Next enter(Agent agent) const {
    const std::optional<double> by = by_.get(agent);
    if (!by) return agent.end(false);
    const Value& before = agent.get(counter_);
    const double sum = (before.is_null() ? 0 : before.to_double()) + *by;
    if (!std::isfinite(sum)) {
      agent.report(ErrorCode::kScriptError, "the counter and 'by' must be finite numbers");
      return agent.end(false);
    }
    std::vector<Mail::GroupWrite>& group_writes = agent.run().mail.group_writes;
    const std::size_t earlier = group_writes.size();
    const bool written = agent.set(counter_, Value::number(sum));
    if (group_writes.size() > earlier) {
      group_writes.back().value = Value::number(*by);
      group_writes.back().adds = true;
    }
    return agent.end(written);
  }

 private:
  NumberArg by_;
  Variable counter_;
};

}  // namespace

void add_increase_nodes(std::vector<NodeKind>& kinds) {
  declare<Increase>(kinds, Category::kAction, "Increase",
                    "Adds to the number in its output, which counts as 0 if it is unset. What a group's "
                    "members add to a `group.` variable in one tick is all counted when the tick ends.")
      .arg("by", ArgType::kFloat, "How much. It may be negative.")
      .fallback(Value::number(1))
      .output({"counter"}, {Holds::kNumber});
}

}  // namespace brainyard
