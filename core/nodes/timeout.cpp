// Timeout, RepeatFor and MaxTime: limits on how long a child may take.
#include <utility>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

// With `repeats`, it is a RepeatFor.
class Timeout : public Steps<Timeout> {
 public:
  Timeout(NodeBuilder& builder, bool repeats)
      : repeats_(repeats), time_(builder, "time", 0), deadline_(builder.word("deadline", Unit::kTime)) {
    traits.flow = Flow::kOneStrand;
    if (!repeats && builder.rules() >= 2) answered_ = builder.lasting_word("answered in time");
  }

  Next enter(Agent agent) const {
    const std::optional<Micros> span = time_.span(agent);
    if (!span) return agent.give_up();
    agent[deadline_] = agent.now() + *span;
    if (answered_) agent[*answered_] = 0;
    return agent.enter_child(0);
  }
  Next resume(Agent agent) const {
    if (agent.now() < agent[deadline_] || (answered_ && agent[*answered_]))
      return agent.enter_or_resume_child(0);
    return agent.abort_child_or(0, [&] { return agent.end(repeats_); });
  }
  Next child_ended(Agent agent, std::size_t, bool succeeded) const {
    return repeats_ ? agent.running() : agent.end(succeeded);
  }
  Next child_running(Agent agent, std::size_t) const {
    const bool had_its_last_turn =
        answered_ && std::exchange(agent[*answered_], 0) && agent.now() >= agent[deadline_];
    return had_its_last_turn ? agent.abort_child(0) : agent.waiting_until(agent[deadline_]);
  }
  Next child_aborted(Agent agent, std::size_t) const { return agent.end(repeats_); }

  void note_result(Chunk& chunk, Row row, Micros arrived) const override {
    if (answered_ && arrived < chunk.words(deadline_)[row]) chunk.words(*answered_)[row] = 1;
  }

 private:
  bool repeats_;
  NumberArg time_;
  WordCell deadline_;
  std::optional<WordCell> answered_;  // Rules 2: a result has come in time, and the child has yet to see it.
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
  declare<Timeout>(kinds, Category::kDecorator, "Timeout",
                   "Gives its child's result, unless the time passes first: then it aborts the child and "
                   "fails. A child whose command was answered in time is first resumed.",
                   false)
      .arg("time", ArgType::kFloat, "Seconds; 0 if not given.")
      .or_input(0)
      .input({"time?"}, {Holds::kNumber})
      .outcomes(outcomes::as_child_or_fails)
      .role(Role::kTimeout);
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
