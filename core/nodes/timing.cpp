// Nodes that wait, and nodes that limit how long their child may take.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// The classic dialect's times are in milliseconds, and are up only once strictly more has passed.
std::optional<Micros> strictly_after_milliseconds(const NumberArg& milliseconds, Agent agent) {
  const std::optional<double> count = milliseconds.get(agent, 0);
  return count ? std::optional(agent.now() + NumberArg::span_of(*count / 1000) + 1) : std::nullopt;
}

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

struct Runner : Steps<Runner> {
  explicit Runner(NodeBuilder&) {}
  Next enter(Agent agent) const { return agent.waiting(); }
  Next resume(Agent agent) const { return agent.waiting(); }
};

// Timeout, and with `repeats`, RepeatFor.
class TimeLimit : public Steps<TimeLimit> {
 public:
  TimeLimit(NodeBuilder& builder, bool repeats)
      : repeats_(repeats), time_(builder, "time", 0), deadline_(builder.word("deadline", Unit::kTime)) {
    traits.flow = Flow::kOneStrand;
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> span = time_.span(agent);
    if (!span) return agent.give_up();
    agent[deadline_] = agent.now() + *span;
    return agent.enter_child(0);
  }
  Next resume(Agent agent) const {
    if (agent.now() < agent[deadline_]) return agent.enter_or_resume_child(0);
    return agent.abort_child_or(0, [&] { return agent.end(repeats_); });
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    return repeats_ ? agent.running() : agent.end(succeeded);
  }
  Next child_running(Agent agent, std::size_t) const { return agent.waiting_until(agent[deadline_]); }
  Next child_aborted(Agent agent, std::size_t) const { return agent.end(repeats_); }

 private:
  bool repeats_;
  NumberArg time_;
  WordCell deadline_;
};

class MaxTime : public Steps<MaxTime> {
 public:
  explicit MaxTime(NodeBuilder& builder)
      : time_(builder, "maxTime"), deadline_(builder.word("deadline", Unit::kTime)) {
    traits.flow = Flow::kOneStrand;
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> deadline = strictly_after_milliseconds(time_, agent);
    if (!deadline) return agent.give_up();
    agent[deadline_] = *deadline;
    return agent.enter_child(0);
  }
  Next resume(Agent agent) const { return agent.enter_or_resume_child(0); }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    return agent.end(succeeded && agent.now() < agent[deadline_]);
  }
  Next child_running(Agent agent, std::size_t) const {
    return agent.now() < agent[deadline_] ? agent.waiting_until(agent[deadline_]) : agent.abort_child(0);
  }
  Next child_aborted(Agent agent, std::size_t) const { return agent.end(false); }

 private:
  NumberArg time_;
  WordCell deadline_;
};

struct Now : Steps<Now> {
  explicit Now(NodeBuilder&) { traits.writes_outputs = true; }
  Next enter(Agent agent) const { return agent.end(true, Value::number(seconds_from_micros(agent.now()))); }
};

}  // namespace

void add_timing_nodes(std::vector<NodeKind>& kinds) {
  using enum Category;
  declare<Wait>(kinds, kAction, "Wait",
                "Runs on its first tick, and succeeds on the first later one when the time has passed.")
      .arg("time", ArgType::kFloat, "Seconds.")
      .required()
      .or_input(0)
      .arg("random", ArgType::kFloat, "Shifts the time by up to half of this, either way.")
      .input({"time?"});
  declare<WaitMilliseconds>(
      kinds, kAction, "WaitMilliseconds",
      "The classic dialect's Wait. Succeeds once strictly more than the time has passed.")
      .arg("milliseconds", ArgType::kFloat, "Of game time.")
      .fallback(Value::number(0));
  declare<WaitForCount>(kinds, kAction, "WaitForCount",
                        "Succeeds after the agent has ticked this many more times.")
      .arg("tick", ArgType::kInt, "Ticks; at least one is waited.")
      .required();
  declare<Runner>(kinds, kAction, "Runner", "Runs until it is aborted.");
  declare<TimeLimit>(
      kinds, kDecorator, "Timeout",
      "Gives its child's result, unless the time passes first: then it aborts the child, before resuming "
      "it, and fails.",
      false)
      .arg("time", ArgType::kFloat, "Seconds; 0 if not given.")
      .or_input(0)
      .input({"time?"});
  declare<TimeLimit>(
      kinds, kDecorator, "RepeatFor",
      "Runs its child again on each tick until the time has passed, then aborts it and succeeds.", true)
      .arg("time", ArgType::kFloat, "Seconds.")
      .required();
  declare<MaxTime>(
      kinds, kDecorator, "MaxTime",
      "Runs its child, then fails if strictly more than the time has passed, even if the child has just "
      "succeeded.")
      .arg("maxTime", ArgType::kFloat, "Milliseconds of game time.")
      .required();
  declare<Now>(kinds, kAction, "Now", "Outputs the game time in seconds.").output({"time"});
}

}  // namespace brainyard
