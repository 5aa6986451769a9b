// ThinkEvery: gives its child fewer ticks while nothing calls for more.
#include <algorithm>

#include "core/nodes/kit.hpp"

namespace brainyard {
namespace {

class ThinkEvery : public Steps<ThinkEvery> {
 public:
  explicit ThinkEvery(NodeBuilder& builder)
      : while_(optional_expression(builder, "while")),
        can_sleep_(builder.watch_reads(builder.node())),
        time_(builder, "time"),
        due_(builder.lasting_word("due", Unit::kTime, kNotYet)),
        last_tick_(builder.lasting_word("last tick", Unit::kTick)) {
    traits.flow = Flow::kOneStrand;
  }

  Next enter(Agent agent) const { return resume(agent); }

  Next resume(Agent agent) const {
    if (!can_sleep_) agent.stay_awake();
    if (while_ && !is_met(agent, *while_)) {
      agent[due_] = kNotYet;
      return agent.enter_or_resume_child(0);
    }
    if (agent.now() < agent[due_] && !has_new_event(agent)) return agent.waiting_until(agent[due_]);
    agent[due_] = agent.now() + time_.span(agent).value_or(0);
    agent[last_tick_] = agent.tick();
    // Even if the child only waits, so that its turns do not depend on whether the agent slept.
    agent.wake_at(agent[due_]);
    return agent.enter_or_resume_child(0);
  }

  Next child_ended(Agent agent, std::size_t, bool succeeded) const { return agent.end(succeeded); }

 private:
  // Rules 1 also queues events that the tree cannot notice, and those wake nobody.
  bool has_new_event(const Agent& agent) const {
    const Program& program = agent.run().program;
    const std::span<const QueuedEvent> events = agent.events();
    return std::any_of(events.begin(), events.end(), [&](const QueuedEvent& event) {
      const std::string_view name = event.name.as_string();
      return event.tick > agent[last_tick_] &&
             (program.events_taken.has(name) || program.events_read.has(name));
    });
  }

  std::optional<Expression> while_;
  bool can_sleep_;  // Asked before `time_` is read, whose variables need not wake the agent.
  NumberArg time_;
  WordCell due_;
  WordCell last_tick_;
};

}  // namespace

void add_think_every_nodes(std::vector<NodeKind>& kinds) {
  declare<ThinkEvery>(kinds, Category::kDecorator, "ThinkEvery",
                      "Gives its child a tick only once in `time`, or when an event has been queued, and "
                      "runs in between. It gives the child's result.")
      .arg("time", ArgType::kFloat, "Seconds from one of the child's ticks to the next.")
      .required()
      .arg("while", ArgType::kExpression, "While this is false, the child gets every tick.");
}

}  // namespace brainyard
