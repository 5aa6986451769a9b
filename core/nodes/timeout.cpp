// Timeout, RepeatFor and MaxTime: limits on how long a child may take.
#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// With `repeats`, it is a RepeatFor.
class Timeout : public Steps<Timeout> {
 public:
  Timeout(NodeBuilder& builder, bool repeats)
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

}  // namespace

void add_timeout_nodes(std::vector<NodeKind>& kinds) {
  declare<Timeout>(
      kinds, Category::kDecorator, "Timeout",
      "Gives its child's result, unless the time passes first: then it aborts the child, before resuming "
      "it, and fails.",
      false)
      .arg("time", ArgType::kFloat, "Seconds; 0 if not given.")
      .or_input(0)
      .input({"time?"})
      .outcomes(outcomes::as_child_or_fails);
  declare<Timeout>(
      kinds, Category::kDecorator, "RepeatFor",
      "Runs its child again on each tick until the time has passed, then aborts it and succeeds.", true)
      .arg("time", ArgType::kFloat, "Seconds.")
      .required();
  declare<MaxTime>(
      kinds, Category::kDecorator, "MaxTime",
      "Runs its child, then fails if strictly more than the time has passed, even if the child has just "
      "succeeded.")
      .arg("maxTime", ArgType::kFloat, "Milliseconds of game time.")
      .required()
      .outcomes(outcomes::as_child_or_fails);
}

}  // namespace brainyard
