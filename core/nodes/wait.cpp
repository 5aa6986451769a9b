// Wait, WaitMilliseconds, WaitForCount, WaitUntil and Runner: leaves that let time pass. Now tells the time.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class Wait : public Steps<Wait> {
 public:
  explicit Wait(NodeBuilder& builder)
      : time_(builder, "time", 0),
        spread_(builder, "random"),
        deadline_(builder.word("deadline", Unit::kTime)) {}

  Next enter(Agent agent) const {
    const std::optional<Micros> span = spread_.given() ? spread_span(agent) : time_.span(agent);
    if (!span) return agent.give_up();
    return agent.waiting_until(agent[deadline_] = agent.now() + *span);
  }
  Next resume(Agent agent) const {
    return agent.now() >= agent[deadline_] ? agent.end(true) : agent.waiting_until(agent[deadline_]);
  }

 private:
  std::optional<Micros> spread_span(Agent agent) const {
    const std::optional<double> time = time_.get(agent, 0);
    const std::optional<double> spread = time ? spread_.get(agent) : std::nullopt;
    if (!spread) return std::nullopt;
    return NumberArg::span_of(*spread == 0 ? *time : *time + (agent.random() - 0.5) * *spread);
  }

  NumberArg time_;
  NumberArg spread_;
  WordCell deadline_;
};

class WaitMilliseconds : public Steps<WaitMilliseconds> {
 public:
  explicit WaitMilliseconds(NodeBuilder& builder)
      : time_(builder, "milliseconds"), deadline_(builder.word("deadline", Unit::kTime)) {}

  Next enter(Agent agent) const {
    const std::optional<Micros> deadline = strictly_after_milliseconds(time_, agent);
    if (!deadline) return agent.give_up();
    agent[deadline_] = *deadline;
    return resume(agent);
  }
  Next resume(Agent agent) const {
    return agent.now() >= agent[deadline_] ? agent.end(true) : agent.waiting_until(agent[deadline_]);
  }

 private:
  NumberArg time_;
  WordCell deadline_;
};

class WaitForCount : public Steps<WaitForCount> {
 public:
  explicit WaitForCount(NodeBuilder& builder) : ticks_(builder, "tick"), left_(builder.word("left")) {}

  Next enter(Agent agent) const {
    const std::optional<double> ticks = ticks_.get(agent);
    if (!ticks) return agent.give_up();
    agent[left_] = to_count(*ticks);
    return agent.running();
  }
  Next resume(Agent agent) const {
    if (agent[left_] <= 1) return agent.end(true);
    --agent[left_];
    return agent.running();
  }

 private:
  NumberArg ticks_;
  WordCell left_;
};

class WaitUntil : public Steps<WaitUntil> {
 public:
  explicit WaitUntil(NodeBuilder& builder)
      : condition_(optional_expression(builder, "value")), can_sleep_(builder.watch_reads(builder.node())) {}

  Next enter(Agent agent) const { return resume(agent); }
  Next resume(Agent agent) const {
    const std::optional<Value> truth = agent.evaluate(*condition_);
    if (!truth) return agent.give_up();
    if (truth->is_true()) return agent.end(true);
    return can_sleep_ ? agent.waiting() : agent.running();
  }

 private:
  std::optional<Expression> condition_;
  bool can_sleep_;
};

struct Runner : Steps<Runner> {
  explicit Runner(NodeBuilder&) {}
  Next enter(Agent agent) const { return agent.waiting(); }
  Next resume(Agent agent) const { return agent.waiting(); }
};

struct Now : Steps<Now> {
  explicit Now(NodeBuilder&) { traits.writes_outputs = true; }
  Next enter(Agent agent) const { return agent.end(true, Value::number(seconds_from_micros(agent.now()))); }
};

}  // namespace

void add_wait_nodes(std::vector<NodeKind>& kinds) {
  declare<Wait>(kinds, Category::kAction, "Wait",
                "Runs on its first tick, and succeeds on the first later one when the time has passed.")
      .arg("time", ArgType::kFloat, "Seconds.")
      .required()
      .or_input(0)
      .arg("random", ArgType::kFloat, "Shifts the time by up to half of this, either way.")
      .input({"time?"}, {Holds::kNumber})
      .outcomes(outcomes::succeeds_later)
      .role(Role::kWait);
  declare<WaitMilliseconds>(
      kinds, Category::kAction, "WaitMilliseconds",
      "The classic dialect's Wait. Succeeds once strictly more than the time has passed.")
      .arg("milliseconds", ArgType::kFloat, "Of game time.")
      .fallback(Value::number(0))
      .outcomes(outcomes::succeeds_later)
      .role(Role::kWait);
  declare<WaitForCount>(kinds, Category::kAction, "WaitForCount",
                        "Succeeds after the agent has ticked this many more times.")
      .arg("tick", ArgType::kInt, "Ticks; at least one is waited.")
      .required()
      .outcomes(outcomes::succeeds_later)
      .role(Role::kWait);
  declare<WaitUntil>(kinds, Category::kAction, "WaitUntil",
                     "Succeeds as soon as an expression is true, in its first tick too.")
      .arg("value", ArgType::kExpression, "The condition.")
      .required()
      .outcomes(outcomes::succeeds_later)
      .role(Role::kWait);
  declare<Runner>(kinds, Category::kAction, "Runner", "Runs until it is aborted.")
      .outcomes(outcomes::never_ends)
      .role(Role::kWait);
  declare<Now>(kinds, Category::kAction, "Now", "Outputs the game time in seconds.")
      .output({"time"}, {Holds::kNumber})
      .outcomes(outcomes::succeeds_at_once);
}

}  // namespace brainyard
